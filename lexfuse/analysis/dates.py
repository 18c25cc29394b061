"""Dates as people write them, read as the time on one zone's clocks."""

import re
from datetime import date
from functools import lru_cache

import polars as pl

from lexfuse.errors import LexfuseError

# Every value is read both ways. They differ only for dates like 01/02/2024, and are null where one is impossible.
ORDERS = ("day_first", "month_first")

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTH_NUMBERS = {name[:end]: number for number, name in enumerate(_MONTHS.split(), 1) for end in range(3, 10)}
_FILLERS = {"st", "nd", "rd", "th", "of", "at", "t"} | {
    name[:end] for name in _WEEKDAYS.split() for end in range(3, 10)
}
# RFC 2822's names and central Europe's. Many others, such as IST and BST, stand for several zones.
_ZONE_HOURS = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2}
_ZONE_HOURS |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_OFFSET = r"(?:utc|gmt)?(?P<sign>[-+])(?P<hours>[01]?[0-9])(?::?(?P<minutes>[0-5][0-9]))?"
_AFTER_CLOCK = re.compile(
    rf"@\s*(?:(?P<half>[ap])\.?m\b\.?)?\s*(?:(?:{_OFFSET}|(?P<zone>{'|'.join(_ZONE_HOURS)}))\b)?(?:\s*(?:utc|\(.*\)|\[.*\])$)?"
)
_CLOCK = r"([0-9]{1,2}):([0-5][0-9])(?::(?:[0-5][0-9]|60)(?:[.,][0-9]+)?)?"
_COMPACT = r"^((?:19|20)[0-9]{2}[01][0-9][0-3][0-9])t?([0-9]{2})([0-9]{2})(?:[0-9]{2}(?:[.,][0-9]+)?)?($|[-+z ])"
# Seconds, or thousandths, millionths or billionths of them, from 1973 on. Shorter numbers could be anything.
_EPOCH = r"^([0-9]{9,10})(?:[0-9]{3}){0,3}(?:[.,][0-9]+)?$"
_FIRST_OLD_YEAR = 69  # POSIX's reading of a year of two digits.
_PARTS = {**dict.fromkeys(ORDERS, pl.Date), "half": pl.String, "offset": pl.Int64}


def local_times(values: pl.Series, timezone: str) -> pl.DataFrame:
    """The minute of each value under both ORDERS. A value without an offset is taken to be in that zone already."""
    text = values.str.to_lowercase().str.replace(_COMPACT, "${1} ${2}:${3}${4}")
    seconds = text.str.extract(_EPOCH).cast(pl.Int64) // 60 * 60
    clock = text.str.extract_groups(_CLOCK).struct.rename_fields(["hour", "minute"]).struct.unnest().cast(pl.Int64)
    # With the clock taken out, few distinct values remain, and Python can afford to read each.
    rest = text.str.replace(_CLOCK, "@").set(seconds.is_not_null(), None)
    known = [(each, *_parts(each)) for each in rest.drop_nulls().unique()]
    parts = pl.DataFrame(known, {"rest": pl.String, **_PARTS}, orient="row")
    rows = clock.with_columns(rest=rest, seconds=seconds).join(parts, "rest", "left", maintain_order="left")

    hour, half = pl.col("hour").fill_null(0), pl.col("half")
    hour = pl.when(half.is_null() & (hour <= 24)).then(hour).when(hour <= 12).then(hour % 12 + 12 * (half == "p"))
    minutes = hour * 60 + pl.col("minute").fill_null(0)

    def local(day: pl.Expr) -> pl.Expr:
        stated = day.cast(pl.Int64) * 86_400 + minutes * 60
        universal = pl.coalesce("seconds", stated - pl.col("offset") * 60)
        return pl.coalesce(_on_clocks(_moment(universal), timezone), _moment(stated))

    return rows.select(local(pl.col(order)).alias(order) for order in ORDERS)


def check_timezone(timezone: str) -> None:
    try:
        pl.select(_on_clocks(_moment(pl.lit(0, pl.Int64)), timezone or "?"))
    except pl.exceptions.PolarsError as error:
        raise LexfuseError(f"--timezone {timezone}: is no time zone; give one like Europe/Berlin or +05:30") from error


def _moment(seconds: pl.Expr) -> pl.Expr:
    return (seconds * 1000).cast(pl.Datetime("ms"))


def _on_clocks(universal: pl.Expr, timezone: str) -> pl.Expr:
    if fixed := re.fullmatch(_OFFSET, timezone.lower()):
        return universal + pl.duration(minutes=_minutes(fixed), time_unit="ms")
    return universal.dt.replace_time_zone("UTC").dt.convert_time_zone(timezone).dt.replace_time_zone(None)


def _minutes(offset: re.Match[str]) -> int:
    return int(f"{offset['sign']}1") * (60 * int(offset["hours"]) + int(offset["minutes"] or 0))


@lru_cache(maxsize=1 << 16)
def _parts(text: str) -> tuple[date | None, date | None, str | None, int | None]:
    """Of a value with `@` for its clock: the day under both ORDERS, `a` or `p`, and the minutes ahead of UTC."""
    if len(text) > 100:
        return None, None, None, None
    if not (found := _AFTER_CLOCK.search(text)):
        return *_days(text), None, None
    offset = _minutes(found) if found["sign"] else 60 * _ZONE_HOURS[found["zone"]] if found["zone"] else None
    return *_days(text.replace(found[0], " ", 1)), found["half"], offset


def _days(text: str) -> tuple[date | None, date | None]:
    text = re.sub(r"^([12][0-9]{3})([0-9]{2})([0-9]{2})(?:[.,]0+)?\b", r"\1 \2 \3", text)
    words = [word for word in re.findall(r"[0-9]+|[^-0-9\s,./'·]+", text) if word not in _FILLERS]
    if len(words) != 3:
        return None, None
    first, second, third = words
    if len(first) == 4 and first.isdigit():
        return (day := _day(first, second, third)), day
    day_first, month_first = _day(third, second, first), _day(third, first, second)
    if first in _MONTH_NUMBERS or second in _MONTH_NUMBERS:
        return day_first or month_first, day_first or month_first
    return day_first, month_first


def _day(year: str, month: str, day: str) -> date | None:
    try:
        century = 0 if len(year) == 4 else 1900 if int(year) >= _FIRST_OLD_YEAR else 2000
        found = date(century + int(year), _MONTH_NUMBERS.get(month) or int(month), int(day))
    except (ValueError, OverflowError):
        return None
    # Texts are not from the future: in 24/01/31, the 31 is more likely the day or 1931 than 2031.
    return found if len(year) == 4 or (len(year) == 2 and found.year <= date.today().year) else None
