"""A difference in mean polarity, split among the words that make it."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from lexfuse.analysis.groups import DECIMALS, Tally, natural_key
from lexfuse.analysis.scored import group_labels
from lexfuse.corpus.read import place
from lexfuse.errors import LexfuseError
from lexfuse.scoring.scorer import Scorer

note = logging.getLogger("lexfuse").info

_WORD = ["word", "negated"]
_LISTED_VALUES = 10


@dataclass(frozen=True)
class Part:
    """What one batch adds."""

    sides: pl.DataFrame  # Each side's `rows`, its `texts` that are not blank, and the `first` row's index.
    words: pl.DataFrame
    places: pl.DataFrame


@dataclass(frozen=True)
class Side:
    name: str
    texts: int
    polarity: float


def part_of(frame: pl.DataFrame, scorer: Scorer, side: str, between: Sequence[str] | None, is_field: bool) -> Part:
    """`side` names the whole batch's side, or else the field that holds each row's. The scorer must explain."""
    frame = frame.with_columns(_side=group_labels(frame, side) if is_field else pl.lit(side))
    wanted = frame["_side"].is_in(between) if between else frame["_side"].is_not_null()
    scores = scorer(frame["text"].set(~wanted.fill_null(False), None)).with_columns(side=frame["_side"])
    sides = (
        scores.with_row_index("first")
        .group_by("side", maintain_order=True)
        .agg(pl.col("first").first(), rows=pl.len(), texts=pl.col("polarity").count())
    )
    matches = scores.filter(pl.col("matched") > 0).select("side", "matches", divisor=scorer.settings.average)
    words = (matches.explode("matches").unnest("matches").group_by("side", "negated", word="term")).agg(
        count=pl.len().cast(pl.Int64),
        value=pl.col("value").sum(),
        part=(pl.col("value") / pl.col("divisor").clip(lower_bound=1)).sum(),
    )
    return Part(sides.drop("first"), words, frame.select("_file", "_line")[sides["first"]])


def word_shift(
    parts: Iterable[Part], names: Sequence[str] | None, origin: str, field: str | None
) -> tuple[pl.DataFrame, Side, Side]:
    """From the first named side to the second. Without names, the rows must have exactly two."""
    tally = Tally(lambda words: words.group_by("side", *_WORD).sum())
    texts, left_out, blank = Counter[str](), 0, 0
    for part in parts:
        tally.add(part.words)
        for index, (side, rows, written) in enumerate(part.sides.iter_rows()):
            chosen = side in names if names else side is not None
            if chosen or (side is not None and len(texts) < _LISTED_VALUES):
                texts[side] += written
            if not names and len(texts) > 2:
                raise LexfuseError(
                    f"{place(part.places, index)}: {field!r} has a third value ({_listed(texts)});"
                    " choose two with --between A B"
                )
            left_out, blank = left_out + rows * (not chosen), blank + (rows - written) * chosen
    names = names or sorted(texts, key=natural_key)
    if len(names) < 2:
        raise LexfuseError(f"{origin}: {field!r} needs two values to compare (found: {_listed(texts)}); name another")
    for name in names:
        if not texts[name]:
            where = f"{origin}: has no text where {field!r} is {name!r} (found: {_listed(texts)})"
            raise LexfuseError(f"{where if field else f'{name}: has no text'}; both sides need some")
    if left_out:
        note(f"Rows left out because {field!r} is neither {names[0]!r} nor {names[1]!r}: {left_out:,}")
    if blank:
        note(f"Blank texts left out: {blank:,}")
    words = _contributions(tally.total(), {name: texts[name] for name in names})
    a, b = (Side(name, texts[name], float(words[f"part_{end}"].sum())) for name, end in zip(names, "ab", strict=True))
    return words, a, b


def _contributions(words: pl.DataFrame, texts: dict[str, int]) -> pl.DataFrame:
    count_a, count_b = (pl.col("count").filter(pl.col("side") == name).sum() for name in texts)
    part_a, part_b = (pl.col("part").filter(pl.col("side") == name).sum() / texts[name] for name in texts)
    table = words.group_by(_WORD).agg(
        contribution=(part_b - part_a).round(DECIMALS),
        value=(pl.col("value").sum() / pl.col("count").sum()).round(DECIMALS),
        count_a=count_a,
        count_b=count_b,
        part_a=part_a.round(DECIMALS),
        part_b=part_b.round(DECIMALS),
    )
    return table.sort(-pl.col("contribution").abs(), *_WORD)


def _listed(values: Iterable[str]) -> str:
    return ", ".join(repr(value[:60]) for value in sorted(values, key=natural_key)) or "none"
