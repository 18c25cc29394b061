"""The one scorer: a lexicon and text rules, compiled once and applied to batches of texts."""

import math
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from lexfuse.scoring.arrays import bounds_of
from lexfuse.scoring.context import Context
from lexfuse.scoring.terms import Terms
from lexfuse.scoring.tokens import Tokens
from lexfuse.scoring.wildcards import Prefixes
from lexfuse.text import patterns
from lexfuse.text.rules import Rules

# The decimal places of a float32 label that mean something.
_DIGITS = 7


@dataclass(frozen=True)
class Settings:
    rules: Rules = field(default_factory=Rules)
    average: str = "tokens"
    numbers: bool = False  # Let entries such as `187` and `8)` match.
    explain: bool = False


class Scorer:
    """Call it on a series of texts to get a frame of scores. It can be shared by threads, and pickled."""

    def __init__(self, entries: pl.DataFrame, settings: Settings) -> None:
        """`entries` has `word`, `wildcard` and `value`. An entry whose value is null hides what it matches."""
        self.entries, self.settings = entries.select("word", "wildcard", "value"), settings
        self._context = Context(settings.rules)
        unmatched = [patterns.NEVER_MATCHED] + ([] if settings.numbers else [patterns.NUMBER_OR_BRACKET])
        usable = entries.with_row_index("entry").remove(pl.col("word").str.contains("|".join(unmatched)))
        self._terms = Terms(
            usable.select("entry", "word", "wildcard"), self._context.words["word"], settings.rules.negators
        )
        self.tokenise = self._terms.tokenise
        # Values are summed as whole numbers of a small unit, so that no order of addition can change a result.
        largest = entries.select(pl.col("value").abs().max()).item() or 1.0
        self._units = 10.0 ** (_DIGITS - math.ceil(math.log10(largest)))
        self._values = (entries["value"].cast(pl.Float64) * self._units).round()

    def __reduce__(self) -> tuple[Any, ...]:
        # The compiled tables hold hashes, which another polars release computes differently.
        return Scorer, (self.entries, self.settings)

    def match(self, texts: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
        """Every match (`row`, `entry`, `factor`, `negated`, `intensified`), and each text's count of tokens."""
        tokens = self.tokenise(texts)
        matches = self._matches(tokens)
        return matches.with_columns(tokens.rows_at(matches["start"])), tokens.counts

    def _matches(self, tokens: Tokens) -> pl.DataFrame:
        found = self._terms.find(tokens)
        if self._values.has_nulls():
            found = found.with_columns(pl.when(self._values[found["entry"]].is_not_null()).then("entry"))
        return self._context.weigh(tokens, found)

    def __call__(self, texts: pl.Series) -> pl.DataFrame:
        texts = texts.cast(pl.String)
        tokens = self.tokenise(texts)
        matches = self._matches(tokens)
        values = (self._values[matches["entry"]] * matches["factor"]).round().cast(pl.Int64)
        bounds = matches["start"].search_sorted(tokens.bounds, side="left")
        totals = pl.DataFrame(
            {
                "positive": _row_sums(values.clip(lower_bound=0), bounds),
                "negative": _row_sums((-values).clip(lower_bound=0), bounds),
                "tokens": tokens.counts,
                "matched": bounds.diff(null_behavior="drop"),
                "written": texts.str.contains(r"\S"),
            }
        )
        divisor = pl.when("written").then(pl.col(self.settings.average).clip(lower_bound=1) * self._units)
        scores = totals.select(
            polarity=(pl.col("positive") - pl.col("negative")) / divisor,
            positive=pl.col("positive") / divisor,
            negative=pl.col("negative") / divisor,
            tokens="tokens",
            matched="matched",
        )
        if not self.settings.explain:
            return scores
        matches = matches.with_columns(tokens.rows_at(matches["start"]))
        return scores.with_columns(self._explanations(matches, values, len(texts)))

    def _explanations(self, matches: pl.DataFrame, values: pl.Series, rows: int) -> pl.Series:
        match = pl.struct(
            self.entries["word"][matches["entry"]].alias("term"),
            (values / self._units).round_sig_figs(12).alias("value"),
            "negated",
            "intensified",
        )
        listed = matches.select("row", matches=match).group_by("row").agg("matches")
        every_row = pl.select(row=pl.int_range(rows, dtype=pl.UInt32))
        return every_row.join(listed, "row", "left", maintain_order="left")["matches"].fill_null([])


def with_overrides(entries: pl.DataFrame, overrides: pl.DataFrame) -> pl.DataFrame:
    """An override replaces the entry of its spelling, and a wildcard among them every word that it would match."""
    if overrides.is_empty():
        return entries
    kept = entries.join(overrides, on=["word", "wildcard"], how="anti", maintain_order="left")
    stems = Prefixes((word[:-1], 0) for word in overrides.filter("wildcard")["word"])
    kept = kept.filter(stems.find(kept["word"]).is_null())
    return pl.concat([overrides, kept], how="diagonal")


def _row_sums(values: pl.Series, bounds: pl.Series) -> pl.Series:
    return bounds_of(values)[bounds].diff(null_behavior="drop")
