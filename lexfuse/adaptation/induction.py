"""A lexicon of a domain's own words and bigrams, weighted by their shrunk log-count ratio."""

from collections.abc import Callable, Iterable, Iterator

import polars as pl

from lexfuse.adaptation.ratios import rating_sides
from lexfuse.adaptation.terms import terms
from lexfuse.scoring.panel import slices
from lexfuse.scoring.scorer import Scorer, Settings
from lexfuse.text.rules import Rules

# The ends of the scale: a term seven times as common on one side as on the other.
MAX_RATIO = 2.0
# Every term is taken to have been seen in this many more texts, on both sides alike,
PRIOR_TEXTS = 10.0
# and in this many more for each middling text that it was seen in.
PER_MIDDLING_TEXT = 2.0
# A term of one text says nothing about others, and may be somebody's name.
MIN_TEXTS = 2
# A bigram hides its words from the scorer, so it must differ from their sum by this many standard errors.
BIGRAM_ERRORS = 2.0
# Past this many distinct terms, the rarer half is forgotten. Only the choice of terms is affected, not their counts.
MAX_COUNTED = 3_000_000
MAX_ENTRIES = 100_000

Batches = Callable[[], Iterable[pl.DataFrame]]  # Of `text` and `label`; called once for each pass.

_POSITIVE, _NEGATIVE, _TEXTS, _RATIO = map(pl.col, ("positive", "negative", "texts", "ratio"))


def induced_ratios(batches: Batches, lowest: float, highest: float, rules: Rules) -> pl.DataFrame:
    """`word` and `value`, sorted by word. One pass chooses the terms, and a second counts them as they are scored."""

    def uses(find: Callable[[pl.Series], pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for batch in batches():
            for start, texts in slices(batch["text"]):
                found = find(texts).unique()
                label = pl.lit(batch["label"].gather(found["row"] + start))
                mirrored = pl.when("negated").then(lowest + highest - label).otherwise(label)
                yield found.select("term", *rating_sides(mirrored, lowest, highest), texts=pl.lit(1, pl.Int64))

    chosen = _chosen(_summed(uses(lambda texts: terms(texts).select("row", "term", negated=False))), rules)
    scorer = Scorer(chosen.to_frame("word").with_columns(wildcard=False, value=1.0), Settings(rules))

    def matches(texts: pl.Series) -> pl.DataFrame:
        found, _ = scorer.match(texts)
        return found.select("row", "negated", term=chosen.gather(found["entry"]))

    ratios = _with_ratios(_summed(uses(matches)))
    return ratios.select(word="term", value=_RATIO.clip(-MAX_RATIO, MAX_RATIO).round(2) + 0.0).sort("word")


def _summed(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    def total(frames: list[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(frames).group_by("term").sum()

    held: list[pl.DataFrame] = []
    for part in parts:
        held.append(total([part]))
        if sum(map(len, held)) > MAX_COUNTED:
            held = [_commonest(total(held), MAX_COUNTED // 2)]
    return total(held)


def _commonest(counts: pl.DataFrame, most: int) -> pl.DataFrame:
    return counts.top_k(most, by=["texts", "term"]) if len(counts) > most else counts


def _with_ratios(counts: pl.DataFrame) -> pl.DataFrame:
    """The paper's ratio, with smoothing that is dealt to the two sides in their own proportion."""
    share = (_POSITIVE.sum() + 1) / (_POSITIVE.sum() + _NEGATIVE.sum() + 2)
    smoothing = PRIOR_TEXTS + PER_MIDDLING_TEXT * (_TEXTS - _POSITIVE - _NEGATIVE)
    p, q = _POSITIVE + share * smoothing, _NEGATIVE + (1 - share) * smoothing
    ratios = counts.with_columns(ratio=((p / share) / (q / (1 - share))).log(), error=(1 / p + 1 / q).sqrt())
    return ratios.filter(_TEXTS >= MIN_TEXTS)


def _chosen(counts: pl.DataFrame, rules: Rules) -> pl.Series:
    ratios = _with_ratios(counts)
    is_bigram = pl.col("term").str.contains(" ", literal=True)
    words = ratios.filter(~is_bigram)
    first, second = (pl.col("term").str.split(" ").list.get(place) for place in (0, 1))
    literal = sum(each.replace_strict(words["term"], words["ratio"], default=0.0) for each in (first, second))
    telling = pl.min_horizontal(_RATIO.abs(), (_RATIO - literal).abs()) > BIGRAM_ERRORS * pl.col("error")
    # As an entry, "is not" would keep "not" from negating what follows.
    ruled = [*rules.negators, *rules.intensifiers, *rules.contrasts, *rules.clause_ends]
    bigrams = ratios.filter(is_bigram).filter(telling, ~first.is_in(ruled), ~second.is_in(ruled))
    return _commonest(pl.concat([words, bigrams]), MAX_ENTRIES)["term"]
