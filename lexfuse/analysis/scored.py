"""Scores read back from a file or a pipe, and summarised by group."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import polars as pl

from lexfuse.analysis.dates import ORDERS
from lexfuse.analysis.groups import Tally, merged, moments, sorted_naturally, summary
from lexfuse.analysis.periods import Periods
from lexfuse.corpus.batch import Column, JsonText, Request, Rows
from lexfuse.corpus.columns import as_series
from lexfuse.corpus.fields import renames
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.read import Reading, place
from lexfuse.errors import LexfuseError
from lexfuse.progress import Progress

note = logging.getLogger("lexfuse").info

_COUNTS = ("tokens", "matched")
# How R, pandas, databases and spreadsheets save a missing number.
_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none"]
_THOUSANDS = r"^[0-9]{1,3}(?:[,.'’\s][0-9]{3})+$"
_NO_DATE = "is no date that can be read; write it like 2024-01-31 or 2024-01-31T09:30+01:00"


class ScoredRows:
    """One pass over scores. Inside, fields are named `key 0`, `key 1` and `cluster`, clear of our own columns."""

    def __init__(
        self, sources: Sequence[Any], by: Sequence[str], cluster: str | None, options: CorpusOptions, progress: Progress
    ) -> None:
        self.by = {f"key {number}": name for number, name in enumerate(by)}
        self.labels = self.by | ({"cluster": cluster} if cluster else {})
        request = Request(None, tuple(dict.fromkeys(["polarity", *self.labels.values()])), _COUNTS, tuple(by))
        self.reading = Reading(sources, request, options, self._load, progress)
        self.date: str | None = None  # The key that was cut into periods.
        self._textual: set[str] = set()
        self._skipped = 0

    def summarised(self, periods: Periods | None) -> pl.DataFrame:
        keys = ["all", *self.labels, *(ORDERS if periods else ())]
        tally = Tally(partial(merged, keys=keys))
        for rows in self._batches():
            tally.add(moments(self._dated(rows, periods) if periods else rows, keys))
        parts = tally.total()
        parts = parts.with_columns(_typed(parts[key]) for key in self.by if key not in self._textual)
        if periods:
            self.date = self.date or next(iter(self.by))
            parts = parts.with_columns(pl.col(periods.settled()).alias(self.date))
        self._report(parts)
        groups = summary(parts, ["all", *self.by], "cluster" in self.labels)
        groups = sorted_naturally(groups, ["all", *self.by]).drop("all")
        moves = renames(self.by.values(), [name for name in groups.columns if name not in self.by])
        return groups.rename({key: moves.get(name, name) for key, name in self.by.items()})

    def _load(self, frame: pl.DataFrame, rows: Rows) -> pl.DataFrame:
        self._textual.update(key for key, name in self.by.items() if _holds_text(rows.carried.get(name)))
        labels = {key: group_labels(frame, name) for key, name in self.labels.items()}
        return frame.select("polarity", *_COUNTS, "_file", "_line").with_columns(all=True, **labels)

    def _batches(self) -> Iterator[pl.DataFrame]:
        try:
            for rows in self.reading:
                for name in ("polarity", *_COUNTS):
                    rows = self._with_number(rows, name)
                yield rows
        except LexfuseError as error:
            if "has no field 'polarity'" not in str(error):
                raise
            remedy = "score it first, as in: lexfuse score CORPUS | lexfuse summarize - --by FIELD"
            raise LexfuseError(f"{str(error).rpartition('; ')[0]}; {remedy}") from error

    def _with_number(self, rows: pl.DataFrame, name: str) -> pl.DataFrame:
        text, is_count = rows[name], name in _COUNTS
        number = text.cast(pl.Int64 if is_count else pl.Float64, strict=False).cast(pl.Float64)
        if number.null_count() > text.null_count() or not number.is_finite().all():
            text = text.str.strip_chars().str.to_lowercase().replace(_MISSING, None)
            if is_count:
                text = text.str.replace_all("[^0-9]", "").zip_with(text.str.contains(_THOUSANDS), text)
            number = text.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64, strict=False)
        bad = text.is_not_null() & ~number.is_finite().fill_null(False)
        rows = self._without(rows.with_columns(number=number), bad, name, "is no number; mend it")
        return rows.drop(name).rename({"number": name})

    def _dated(self, rows: pl.DataFrame, periods: Periods) -> pl.DataFrame:
        if self.date is None and any(rows[key].count() for key in self.by):
            self.date = periods.date_key(rows, list(self.by))
        key = self.date or next(iter(self.by))
        rows = periods.with_starts(rows, key)
        bad = rows[key].is_not_null() & rows[ORDERS[0]].is_null() & rows[ORDERS[1]].is_null()
        problem = _NO_DATE.replace("read;", f"read {periods.order.replace('_', ' ')};") if periods.order else _NO_DATE
        return self._without(rows, bad, key, problem).with_columns(pl.lit(None, pl.String).alias(key))

    def _without(self, rows: pl.DataFrame, bad: pl.Series, key: str, problem: str) -> pl.DataFrame:
        for index in bad.arg_true():
            message = f"{place(rows, index)}: the {self.by.get(key, key)} {rows[key][index][:60]!r} {problem}"
            if not self.reading.options.skip_bad:
                raise LexfuseError(f"{message}, or leave such rows out with --skip-bad")
            note(f"Skipped {message.rpartition('; ')[0]}")
            self._skipped += 1
        return rows.filter(~bad)

    def _report(self, parts: pl.DataFrame) -> None:
        rows = parts["count"] + parts["blank"]
        if skipped := self._skipped + self.reading.totals.skipped:
            note(f"Bad rows skipped: {skipped:,}")
        if blank := parts["blank"].sum():
            note(f"Rows without a polarity, counted under blank and in no mean: {blank:,} of {rows.sum():,}")
        for key, name in self.labels.items():
            if lacking := rows.filter(parts[key].is_null()).sum():
                kind = "cluster" if key == "cluster" else "group"
                note(f"Rows without {name!r}, taken as a {kind} of their own: {lacking:,} of {rows.sum():,}")
        if parts["count"].sum() and not parts["tokens"].sum():
            note("No row has counts of tokens and matches, as `lexfuse score` writes them, so there is no coverage")


def group_labels(frame: pl.DataFrame, field: str) -> pl.Series:
    """A field in NFC, without the spaces around it or the apostrophe that guards a cell like `@name` in our CSV."""
    labels = frame[field].str.strip_chars().str.normalize("NFC").replace("", None)
    from_csv = len(frame) and ".csv" in frame["_file"][0].lower()
    return labels.str.replace(r"^'('*[-=+@])", "${1}") if from_csv else labels


def _holds_text(column: Column | None) -> bool:
    if isinstance(column, JsonText):
        return column.values.str.starts_with('"').any()
    return column is not None and (values := as_series(column)).dtype == pl.String and values.count() > 0


def _typed(labels: pl.Series) -> pl.Series:
    """What came as numbers or booleans goes out as such, unless a float would round it."""
    values = labels.drop_nulls()
    if len(values) and values.is_in(["true", "false"]).all():
        return labels == "true"
    for dtype in [pl.Int64] if values.str.contains(r"^-?[0-9]{16}").any() else [pl.Int64, pl.Float64]:
        with suppress(pl.exceptions.InvalidOperationError):
            numbers = labels.cast(dtype)
            return numbers.fill_nan(None) if numbers.dtype.is_float() else numbers
    return labels
