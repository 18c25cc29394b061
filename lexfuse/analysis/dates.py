"""Dates as people write them, read as the time on one zone's clocks. polars parses; this file lists the spellings."""

import re
from datetime import date

import polars as pl

from lexfuse.errors import WrongUsage

# A day's spellings, with single spaces between its parts. These mean the same to everybody...
_DAYS = ("%Y %m %d", "%Y%m%d", "%Y %B %d", "%d %B %y", "%d %B %Y", "%B %d %y", "%B %d %Y")
# ...and these do not, so every value is read in each order, and is null in those that it cannot be in.
_DAYS_BY_ORDER = {"day": ("%d %m %y", "%d %m %Y"), "month": ("%m %d %y", "%m %d %Y"), "year": ("%y %m %d",)}
ORDERS = tuple(_DAYS_BY_ORDER)

# RFC 2822's names and central Europe's. Many others, such as IST and BST, stand for several zones.
_ZONES = {"z": "+00", "ut": "+00", "utc": "+00", "gmt": "+00", "cet": "+01", "cest": "+02", "est": "-05", "edt": "-04"}
_ZONES |= {"cst": "-06", "cdt": "-05", "mst": "-07", "mdt": "-06", "pst": "-08", "pdt": "-07"}
_OFFSET = r"(?:utc|gmt)?[-+][0-9]{1,2}(?::?[0-9]{2})?"
_TIME = (
    r"t?(?P<clock>[0-9]{1,2}:[0-9]{2})(?::[0-9]{2}(?:[.,][0-9]+)?)?\s*(?P<half>[ap]\.?m\b\.?)?"
    rf"\s*(?:(?P<zone>{_OFFSET}|{'|'.join(_ZONES)})\b)?(?:\s*(?:utc|\(.*\)|\[.*\])$)?"
)
_COMPACT = r"^((?:19|20)[0-9]{2}[01][0-9][0-3][0-9])t?([0-9]{2})([0-9]{2})(?:[0-9]{2}(?:[.,][0-9]+)?)?($|[-+z ])"
# Seconds, or thousandths, millionths or billionths of them, from 1973 on. Shorter numbers could be anything.
_EPOCH = r"^([0-9]{9,10})(?:[0-9]{3}){0,3}(?:[.,][0-9]+)?$"
# Weekdays, the `st` of `1st`, little words, and the `.0` of a day that was stored as a float.
_FILLERS = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\B(?:st|nd|rd|th)\b|\b(?:of|at)\b|[.,]0+$"
_MOMENT = pl.Datetime("ms")


def local_times(values: pl.Series, timezone: str) -> pl.DataFrame:
    """The minute of each value in each of the ORDERS. One without an offset is taken to be in that zone already."""
    text = values.str.to_lowercase().str.replace(_COMPACT, "${1} ${2}:${3}${4}")
    epoch = (text.str.extract(_EPOCH).cast(pl.Int64) // 60 * 60_000).cast(_MOMENT)
    rows = text.str.extract_groups(_TIME).struct.unnest()
    # With the time taken out, few distinct days remain to try every spelling on.
    rows = rows.with_columns(epoch=epoch, rest=text.str.replace(_TIME, " ").set(epoch.is_not_null(), None))
    rows = rows.join(_days(rows["rest"].unique()), "rest", "left", maintain_order="left")
    rows = rows.with_columns(time=_time_of_day(), ahead=_ahead(pl.col("zone").replace(_ZONES)))

    def local(day: pl.Expr) -> pl.Expr:
        stated = day.cast(_MOMENT) + pl.col("time")
        universal = _on_clocks(pl.coalesce("epoch", stated - pl.col("ahead")), timezone)
        return pl.coalesce(universal, pl.when(pl.col("zone").is_null()).then(stated))

    return rows.select(local(pl.col(order)).alias(order) for order in ORDERS)


def check_timezone(timezone: str) -> None:
    problem = WrongUsage(f"--timezone {timezone}: is no time zone; give one like Europe/Berlin or +05:30")
    try:
        if pl.select(_on_clocks(pl.lit(0).cast(_MOMENT), timezone or "?")).item() is None:
            raise problem
    except pl.exceptions.PolarsError as error:
        raise problem from error


def _days(days: pl.Series) -> pl.DataFrame:
    days_or_months = days.str.replace(r"^[0-9]{4}-[0-9]{2}$", "${0}-01")
    words = days_or_months.str.replace(r"\bsept\b", "sep").str.replace("august", "aug").str.replace_all(_FILLERS, " ")
    words = words.str.extract_all(r"[0-9]+|[^-0-9\s,./'·]+").list.join(" ")

    def read(spelling: str) -> pl.Expr:
        day = pl.lit(words).str.to_date(spelling, strict=False)
        # %Y would take 24 for the year 24. And texts are not from the future: in 24/01/31, the 31 is not 2031.
        return pl.when(day.dt.year().is_between(1000, date.today().year if "%y" in spelling else 9999)).then(day)

    by_order = {order: pl.coalesce(map(read, _DAYS + more)) for order, more in _DAYS_BY_ORDER.items()}
    return days.to_frame("rest").with_columns(**by_order)


def _time_of_day() -> pl.Expr:
    clock, half = pl.col("clock").fill_null("0:00"), pl.col("half").str.replace_all(".", "", literal=True)
    twelve, twenty_four = (clock + half).str.to_time("%I:%M%p", strict=False), clock.str.to_time("%H:%M", strict=False)
    time = pl.when(half.is_null()).then(twenty_four).otherwise(twelve).cast(pl.Duration("ms"))
    return pl.when(clock == "24:00").then(pl.duration(days=1, time_unit="ms")).otherwise(time)


def _ahead(offset: pl.Expr) -> pl.Expr:
    """How far an offset such as `+05:30` or `gmt+1` is ahead of UTC."""
    padded = offset.str.strip_chars_start("utcgm").str.replace(r"^([-+])([0-9](?::?[0-9]{2})?)$", "${1}0${2}")
    midnight = ("1970-01-01 00:00" + padded).str.to_datetime("%F %R%#z", time_unit="ms", strict=False)
    return -midnight.cast(pl.Int64).cast(pl.Duration("ms"))


def _on_clocks(universal: pl.Expr, timezone: str) -> pl.Expr:
    if re.fullmatch(_OFFSET, timezone.lower()):
        return universal + _ahead(pl.lit(timezone.lower()))
    return universal.dt.replace_time_zone("UTC").dt.convert_time_zone(timezone).dt.replace_time_zone(None)
