from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from lexfuse.analysis.periods import Periods
from lexfuse.analysis.scored import ScoredRows
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.writers import write_finished
from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.io.output import output_format
from lexfuse.progress import Progress, no_progress
from lexfuse.report.canvas import check_plot
from lexfuse.report.groups import plot_groups, plot_series

FORMAT = {"lexfuse_format": "summary 1"}


def summarize(
    scores: Any,
    by: str | Sequence[str] = (),
    *,
    every: str | None = None,
    cluster: str | None = None,
    timezone: str | None = None,
    day_first: bool | None = None,
    plot: StrPath | None = None,
    output: StrPath | None = None,
    to: str | None = None,
    corpus_options: CorpusOptions | None = None,
    progress: Progress = no_progress,
) -> pa.Table:
    """Each group's or period's count, mean polarity, 95% interval and coverage.

    `scores` is what `score` wrote or returned: a path, a table or a frame, or a list of them.
    With `every`, the field of `by` that holds dates is cut into periods. `-` is standard input or output.
    """
    fields = list(dict.fromkeys([by] if isinstance(by, str) else by))
    if every is not None and not fields:
        raise LexfuseError("--every needs dates; name their field with --by")
    if every is None and (timezone, day_first) != (None, None):
        raise LexfuseError("--timezone, --day-first and --month-first apply to periods; add one, such as --every 1d")
    periods = None if every is None else Periods(every, timezone, day_first)
    sources = list(scores) if isinstance(scores, list | tuple) else [scores]
    rows = ScoredRows(sources, fields, cluster, corpus_options or CorpusOptions(), progress)
    check_results(output, to, plot, [*sources, *(source.content for source in rows.reading.inputs)])
    groups = rows.summarised(periods)
    table = groups.to_arrow().replace_schema_metadata(FORMAT)
    if plot is not None:
        names = groups.columns[: len(fields)]
        interval = "95% interval" + (f", clustered by {cluster}" if cluster else "")
        if periods and rows.date:
            date = names.pop(list(rows.by).index(rows.date))
            plot_series(groups, date, names, periods, interval, plot)
        else:
            plot_groups(groups, names, interval, plot)
    if output is not None:
        write_finished(table, output, to)
    return table


def check_results(output: StrPath | None, to: str | None, plot: StrPath | None, inputs: Sequence[object]) -> None:
    """Refuse, before any row is read, a table or a plot that could not be written."""
    check_plot(plot, inputs, beside=output)
    if output is not None:
        output_format(output, to)
