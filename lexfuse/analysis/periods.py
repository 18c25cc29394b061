"""The period that each row falls in, and whether a stream's dates put the day or the month first."""

import logging
import re
from collections.abc import Sequence

import polars as pl

from lexfuse.analysis.dates import ORDERS, check_timezone, local_times
from lexfuse.corpus.read import place
from lexfuse.errors import LexfuseError

# Each name of a unit, and polars' own.
_UNITS = {"min": "m", "minute": "m", "hour": "h", "day": "d", "week": "w", "month": "mo", "quarter": "q", "year": "y"}
_UNITS |= {unit: unit for unit in ("h", "d", "w", "mo", "q", "y")}
_DAY, _MONTH = map(pl.col, ORDERS)
_EVIDENCE = {
    "day_first": _MONTH.is_null() & _DAY.is_not_null(),
    "month_first": _DAY.is_null() & _MONTH.is_not_null(),
    "doubt": _DAY != _MONTH,
}


class Periods:
    """Rows are tallied under both readings of their date, so that none need wait for the one that settles it."""

    def __init__(self, every: str, timezone: str | None = None, day_first: bool | None = None) -> None:
        found = re.fullmatch(r"([1-9][0-9]{0,2})?\s*([a-z]+?)s?", every.strip().lower())
        if not found or found[2] not in _UNITS:
            raise LexfuseError(f"--every {every}: is no period; give one such as 15min, 1h, 1d, 1w, 1mo, 1q or 1y")
        self.every = f"{found[1] or 1}{_UNITS[found[2]]}"
        self.timezone = "UTC" if timezone is None or timezone.upper() == "UTC" else timezone
        check_timezone(self.timezone)
        self.order = None if day_first is None else ORDERS[not day_first]
        self._seen: dict[str, tuple[str, str]] = {}  # The place and value of the first row of each kind of evidence.

    def date_key(self, rows: pl.DataFrame, keys: Sequence[str]) -> str:
        """The first key that holds dates. One that holds only numbers may be an id, so it comes second."""

        def likelihood(key: str) -> tuple[bool, bool]:
            values = rows[key].drop_nulls().head(100)
            dates = values.filter(local_times(values, "UTC").select(pl.coalesce(ORDERS)).to_series().is_not_null())
            return dates.cast(pl.Float64, strict=False).has_nulls(), not dates.is_empty()

        return max(keys, key=likelihood)

    def with_starts(self, rows: pl.DataFrame, key: str) -> pl.DataFrame:
        """Add each period's start under both ORDERS; null in both where the value is no date."""
        starts = local_times(rows[key], self.timezone).select(pl.all().dt.truncate(self.every))
        if self.every[-1] not in "mh":
            starts = starts.cast(pl.Date)
        if self.order:
            return rows.with_columns(starts[self.order].alias(order) for order in ORDERS)
        for kind, shown in _EVIDENCE.items():
            for index in starts.select(shown.arg_true().head(1)).to_series():
                self._seen.setdefault(kind, (place(rows, index), rows[key][index]))
        if self._seen.keys() >= set(ORDERS):
            (where, day), (other, month) = (self._seen[order] for order in ORDERS)
            raise LexfuseError(
                f"{where}: {day!r} has the day first, but {month!r} ({other}) the month; write all dates one way"
            )
        return rows.hstack(starts)

    def settled(self) -> str:
        """Which of the ORDERS holds, once every row has been seen."""
        for order in self._seen.keys() & ORDERS:
            where, value = self._seen[order]
            logging.getLogger("lexfuse").info(f"Dates have the {order.replace('_', ' ')}, as in {value!r} ({where})")
            return order
        if "doubt" in self._seen:
            where, value = self._seen["doubt"]
            raise LexfuseError(
                f"{where}: {value!r} could have the day or the month first; give --day-first or --month-first"
            )
        return ORDERS[0]
