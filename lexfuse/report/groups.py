"""Mean polarities with their intervals: groups as rows, periods as series."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from lexfuse.analysis.periods import Periods
from lexfuse.io.files import StrPath
from lexfuse.io.printable import printable
from lexfuse.report.canvas import NEUTRAL, PALETTE, canvas
from lexfuse.report.figures import Figure

MAX_GROUPS = 50
MAX_SERIES = 7  # The palette's eighth colour is too pale for a line.
MAX_MARKED = 80  # More periods than this have only a band for their intervals.
MAX_LABEL = 40
NO_VALUE = "(none)"
_FORMS = {"count": ",", **dict.fromkeys(("polarity", "low", "high"), "+.4f")}
_FORMS |= {"coverage": ".1%", "with_match": ".1%", "blank": ",", "clusters": ","}


def label(*values: object) -> str:
    """Values as one short line of a figure."""
    text = printable(", ".join(map(_spelled, values)))
    return text if len(text) <= MAX_LABEL else f"{text[: MAX_LABEL // 2]}…{text[-MAX_LABEL // 2 + 1 :]}"


def _spelled(value: object) -> str:
    return NO_VALUE if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def readable(table: pa.Table) -> list[dict[str, str]]:
    """For a terminal, where a column of blank texts is shown only if there are some."""
    keys = table.column_names[: table.column_names.index("count")]
    forms = {name: form for name, form in _FORMS.items() if name in table.column_names[len(keys) :]}
    if not any(table["blank"].to_pylist()):
        del forms["blank"]
    return [
        {key: _spelled(row[key]) for key in keys}
        | {name: Figure("" if row[name] is None else format(row[name], form)) for name, form in forms.items()}
        for row in table.to_pylist()
    ]


def plot_groups(groups: pl.DataFrame, keys: Sequence[str], interval: str, output: StrPath) -> None:
    shown = groups.filter(pl.col("count").rank("ordinal", descending=True) <= MAX_GROUPS)
    rows, places = shown.to_dicts(), range(len(shown))
    with canvas(output, 8, 1.4 + 0.26 * max(len(rows), 3)) as figure:
        axes = figure.add_subplot()
        axes.hlines(places, shown["low"].to_numpy(), shown["high"].to_numpy(), color=PALETTE[0])
        axes.plot(shown["polarity"].to_numpy(), places, "o", color=PALETTE[0], markersize=4)
        axes.set_yticks(places, [label(*(row[key] for key in keys)) or "all rows" for row in rows])
        axes.set(xlabel=printable(f"mean polarity, with {interval}"), ylim=(max(len(rows), 1) - 0.5, -0.5))
        axes.set_ylabel(label(*keys))
        counts = axes.secondary_yaxis("right")
        counts.set_yticks(places, [f"n = {row['count']:,}" for row in rows], color=NEUTRAL, fontsize="small")
        counts.tick_params(length=0)
        counts.spines["right"].set_visible(False)
        axes.set(xlim=axes.get_xlim(), axisbelow=True)
        axes.axvline(0, color=NEUTRAL, linewidth=0.8)
        axes.grid(color="#eeeeee")
        if len(shown) < len(groups):
            axes.set_title(f"The {len(shown)} largest of {len(groups):,} groups", loc="left", fontsize="medium")


def plot_series(
    groups: pl.DataFrame, date: str, keys: Sequence[str], periods: Periods, interval: str, output: StrPath
) -> None:
    from matplotlib.dates import ConciseDateFormatter

    dated = groups.filter(groups[date].is_not_null())
    series = dated.partition_by(keys, as_dict=True) if keys else {(): dated}
    largest = sorted(series, key=lambda name: -series[name]["count"].sum())[:MAX_SERIES]
    shown = [name for name in series if name in largest]
    remarks = [f"The {len(shown)} largest of {len(series):,} series"] * (len(shown) < len(series))
    if undated := groups["count"].filter(groups[date].is_null()).sum():
        remarks.append(f"Rows without a date, not drawn: {undated:,}")
    with canvas(output) as figure:
        axes, marked = figure.add_subplot(), dated[date].n_unique() <= MAX_MARKED
        lines = [
            _draw(axes, series[name], date, periods.every, marked, colour)
            for name, colour in zip(shown, PALETTE, strict=False)
        ]
        if keys and lines:
            figure.legend(lines, [label(*name) for name in shown], title=label(*keys), loc="outside right upper")
        axes.xaxis_date()
        axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
        every = periods.every + "in" * periods.every.endswith("m")
        axes.set_xlabel(f"{label(date)}: start of each {every} ({periods.timezone})")
        axes.set_ylabel(printable(f"mean polarity, with {interval}"))
        axes.set_title(". ".join(remarks), loc="left", fontsize="medium")
        axes.set(ylim=axes.get_ylim(), axisbelow=True)  # The line at zero is not to stretch the scale.
        axes.axhline(0, color=NEUTRAL, linewidth=0.8, zorder=1)
        axes.grid(axis="y", color="#eeeeee")


def _draw(axes: Any, series: pl.DataFrame, date: str, every: str, marked: bool, colour: str) -> Any:
    series = series.select("polarity", "low", "high", start=series[date])
    # An empty period breaks the line, which would otherwise suggest values that nobody measured.
    gaps = series.select(pl.col("start").dt.offset_by(every)).join(series, "start", "anti").sort("start")[:-1]
    mean, low, high, start = (each.to_numpy() for each in pl.concat([series, gaps], how="diagonal").sort("start"))
    axes.fill_between(start, low, high, color=colour, alpha=0.15, linewidth=0)
    neighbours = np.pad(low, 1, constant_values=np.nan)
    barred = marked | (np.isnan(neighbours[:-2]) & np.isnan(neighbours[2:]))  # A lone period's band has no width.
    axes.vlines(start[barred], low[barred], high[barred], color=colour, alpha=0.5, linewidth=1)
    return axes.plot(start, mean, "o-", color=colour, markersize=4 if marked else 1.5, linewidth=1.2)[0]
