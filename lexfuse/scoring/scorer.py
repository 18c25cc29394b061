"""The one scorer: lexica and text rules, compiled once, for one text or for many."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any, overload

import numpy as np
import polars as pl

from lexfuse import __version__
from lexfuse.corpus.memory import as_text, as_texts, is_table, with_index_of
from lexfuse.lexicon.calibration import CLASSES
from lexfuse.lexicon.loaded import Lexicon
from lexfuse.scoring import loop
from lexfuse.scoring.batches import map_batches, utf8_of
from lexfuse.scoring.layers import Layer, looper_for
from lexfuse.scoring.loop import COUNTS, MATCH_COLUMNS, SHARES, Results
from lexfuse.text.rules import Rules

# A lexicon's columns, in the order in which they are written.
COLUMNS = (
    "polarity",
    "positive",
    "negative",
    "tokens",
    "matched",
    "polarity_class",
    *(f"p_{name}" for name in CLASSES),
)
_CLASSES = (*CLASSES, None)
_EXPLAINED = ("value", "negated", "intensified", "rules", "start", "end")


@dataclass(frozen=True)
class Settings:
    rules: Rules | tuple[Rules, ...] = field(default_factory=Rules)  # For all the lexica, or for each.
    average: str = "tokens"
    numbers: bool = False  # Let entries such as `187` and `8)` match.
    explain: bool = False
    override: Lexicon | None = None


class Scorer:
    """Call it on one text for a dict of scores, or on many for a polars frame. Threads may share it, and it pickles.

    The first lexicon's columns have the plain names, and each other's start with its name.
    """

    def __init__(self, lexica: Lexicon | Sequence[Lexicon], settings: Settings) -> None:
        self.lexica, self.settings = [lexica] if isinstance(lexica, Lexicon) else list(lexica), settings
        rules = settings.rules if isinstance(settings.rules, tuple) else (settings.rules,) * len(self.lexica)
        changed = (each.overridden(settings.override) if settings.override else each for each in self.lexica)
        self.layers = list(map(Layer, changed, rules))
        self.language = rules[0].language or self.lexica[0].language
        self._looper = looper_for(self.layers, settings.numbers, settings.average == "matched")
        self._prefixes = ["", *(f"{each.name}_" for each in self.lexica[1:])]

    def __reduce__(self) -> tuple[Any, ...]:
        return Scorer, ([replace(each, table=None) for each in self.lexica], self.settings)

    def __repr__(self) -> str:
        return f"<lexfuse scorer {self.signature}>"

    @property
    def lexicon(self) -> Lexicon:
        """The first lexicon, with its overrides: what `entry` points into."""
        return self.layers[0].lexicon

    @cached_property
    def signature(self) -> str:
        """What a paper should cite to name these very settings."""
        lexica = zip(self.lexica, self.layers, strict=True)
        parts = [f"lexicon:{each.name}@{digest(each)}|rules:{layer.rules.name}" for each, layer in lexica]
        parts += [f"average:{self.settings.average}", *["numbers:on"] * self.settings.numbers]
        parts += [f"override:{digest(self.settings.override)}"] if self.settings.override else []
        return "|".join([f"lexfuse:{__version__}", *parts])

    @overload
    def __call__(self, texts: str | float | None) -> dict[str, Any]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, texts: Iterable[str | None]) -> pl.DataFrame: ...
    def __call__(self, texts: Any) -> dict[str, Any] | pl.DataFrame:
        if not isinstance(texts, str):
            if (isinstance(texts, Iterable) and not isinstance(texts, bytes)) or is_table(texts):
                scores = pl.concat(map_batches(lambda _, batch: self.score_batch(batch), as_texts(texts)))
                return with_index_of(texts, scores)
            texts = as_text(texts) or ""
        if self.settings.explain:
            return self.score_batch(as_texts([texts])).row(0, named=True)
        return self._score_one(texts)

    def _score_one(self, text: str) -> dict[str, Any]:
        return self._as_record(*self._looper.one(text))

    def _as_record(self, shares: list[float], counts: list[int]) -> dict[str, Any]:
        scores = _record(shares, counts)
        if len(self._prefixes) > 1:
            for layer, prefix in enumerate(self._prefixes[1:], 1):
                record = _record(shares[layer * len(SHARES) :], counts[layer * len(COUNTS) :])
                scores |= {prefix + name: value for name, value in record.items()}
        scores["scored_as"] = scores["polarity_class"] and self.language
        return scores

    def score_batch(self, texts: pl.Series) -> pl.DataFrame:
        """On this thread alone."""
        return self._as_frame(self._looper.run(utf8_of(texts), matches=self.settings.explain))

    def _as_frame(self, results: Results) -> pl.DataFrame:
        columns: list[pl.Series] = []
        for layer, prefix in enumerate(self._prefixes):
            scores = _columns(results.shares[layer], results.counts[layer])
            scores += [self._explanations(results, layer, len(scores[0]))] if self.settings.explain else []
            columns += [column.alias(prefix + column.name) for column in scores]
        language = pl.Series("scored_as", [self.language] * len(CLASSES) + [None], pl.String)
        return pl.DataFrame([*columns, language.gather(results.counts[0, loop.CLASS])])

    def matches(self, texts: Iterable[str | None], layer: int = 0) -> pl.DataFrame:
        """A row for each match of one lexicon: the loop's columns, `value`, `factor`, `negated` and `intensified`."""

        def of_batch(first_row: int, batch: pl.Series) -> pl.DataFrame:
            return self.match_batch(batch, layer)[0].with_columns(pl.col("row") + first_row)

        return pl.concat(map_batches(of_batch, as_texts(texts)))

    def match_batch(self, texts: pl.Series, layer: int = 0) -> tuple[pl.DataFrame, np.ndarray]:
        """The matches, and each text's count of tokens."""
        results = self._looper.run(utf8_of(texts), matches=True)
        return self._matches(results, layer), results.counts[layer, loop.TOKENS]

    def _matches(self, results: Results, layer: int) -> pl.DataFrame:
        found = pl.DataFrame(dict(zip(MATCH_COLUMNS, results.matches.T, strict=True)) | {"factor": results.factors})
        rules = self.layers[layer].rules.rules

        def acted(family: str) -> pl.Expr:
            return pl.col("rules") & sum(1 << bit for bit, rule in enumerate(rules) if rule.family == family) != 0

        return (found.filter(layer=layer) if len(self.layers) > 1 else found).select(
            pl.exclude("layer", "units"),
            value=(pl.col("units") / self.layers[layer].units).round_sig_figs(12),
            negated=acted("negation") & (pl.col("factor") < 0),
            intensified=acted("intensity"),
        )

    def _explanations(self, results: Results, layer: int, rows: int) -> pl.Series:
        found, rules = self._matches(results, layer), self.layers[layer].rules.rules
        sets, which = np.unique(found["rules"].to_numpy(), return_inverse=True)
        names = [[rule.name for bit, rule in enumerate(rules) if each >> bit & 1] for each in sets.tolist()]
        found = found.with_columns(rules=pl.Series(names, dtype=pl.List(pl.String)).gather(which))
        match = pl.struct(self._words[layer].gather(found["entry"]).alias("term"), *_EXPLAINED)
        listed = found.select("row", matches=match).set_sorted("row").group_by("row").agg("matches")
        every_row = pl.select(row=pl.int_range(rows))
        return every_row.join(listed, "row", "left", maintain_order="left")["matches"].fill_null([])

    @cached_property
    def _words(self) -> list[pl.Series]:
        return [pl.Series(layer.lexicon.words, dtype=pl.String) for layer in self.layers]


def _record(shares: list[float], counts: list[int]) -> dict[str, Any]:
    name = _CLASSES[counts[loop.CLASS]]
    if name is None:
        return dict.fromkeys(COLUMNS) | {"tokens": 0, "matched": 0}
    return {
        "polarity": shares[loop.POLARITY],
        "positive": shares[loop.POSITIVE],
        "negative": shares[loop.NEGATIVE],
        "tokens": counts[loop.TOKENS],
        "matched": counts[loop.MATCHED],
        "polarity_class": name,
        "p_negative": shares[loop.P_NEGATIVE],
        "p_neutral": shares[loop.P_NEUTRAL],
        "p_positive": shares[loop.P_POSITIVE],
    }


def _columns(shares: np.ndarray, counts: np.ndarray) -> list[pl.Series]:
    classes = pl.Series(_CLASSES).gather(counts[loop.CLASS])
    numbers = [
        *shares[: loop.P_NEGATIVE],
        counts[loop.TOKENS],
        counts[loop.MATCHED],
        classes,
        *shares[loop.P_NEGATIVE :],
    ]
    return [pl.Series(name, each, nan_to_null=classes.has_nulls()) for name, each in zip(COLUMNS, numbers, strict=True)]


def digest(lexicon: Lexicon) -> str:
    """Of the words, their values and the calibration alone, so that it is the same whichever format they came in."""
    entries = pl.DataFrame({"word": lexicon.words, "wildcard": lexicon.wildcard, "value": lexicon.values})
    millionths = (pl.col("value") * 1e6).round().cast(pl.Int64, strict=False)
    lines = entries.sort("word", "wildcard").select("word", "wildcard", millionths).write_csv(quote_style="never")
    calibration = repr(astuple(lexicon.calibration)) if lexicon.calibration else ""
    return hashlib.sha256((lines + calibration).encode()).hexdigest()[:8]
