"""Which of several overlapping phrases count: the longest, and of equally long ones the leftmost."""

import polars as pl

_START, _STOP = pl.col("start"), pl.col("stop")


def longest_first(spans: pl.DataFrame) -> pl.DataFrame:
    """Spans that do not overlap, in order."""
    spans = spans.sort("start")
    contested = ((_STOP.cum_max().shift() > _START) | (_START.shift(-1) < _STOP)).fill_null(False)
    if not spans.select(contested.any()).item():
        return spans
    rivals = spans.filter(contested).with_columns(length=_STOP - _START)
    winners = rivals.clear()
    for equals in rivals.sort("length", "start", descending=[True, False]).partition_by("length"):
        # A shorter span is free if no winner starts before its end and stops after its start.
        begun = winners["start"].search_sorted(equals["stop"], side="left")
        ended = winners["stop"].search_sorted(equals["start"], side="right")
        winners = winners.merge_sorted(_leftmost(equals.filter(begun == ended)), "start")
    return spans.filter(~contested).merge_sorted(winners.drop("length"), "start")


def _leftmost(spans: pl.DataFrame) -> pl.DataFrame:
    """Take a span, skip those that it overlaps, take the next, and so on.

    The jumps double in each round, so a million overlapping "ha ha" take twenty rounds.
    """
    end = pl.Series([len(spans)], dtype=pl.UInt32)
    jump = pl.concat([spans["start"].search_sorted(spans["stop"], side="left"), end])
    taken = spans.select((_STOP.shift() <= _START).fill_null(True).arg_true()).to_series().append(end)
    while len(reached := pl.concat([taken, jump[taken]]).unique()) > len(taken):
        taken, jump = reached, jump[jump]
    return spans[taken.sort()[:-1]]
