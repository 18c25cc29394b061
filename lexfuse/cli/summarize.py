import sys
from typing import Any

import click

from lexfuse.cli.corpus import corpus_options
from lexfuse.cli.results import destination, result_options
from lexfuse.cli.terminal import print_table, progress_bar

ROWS_SHOWN = 500


@click.command()
@click.argument("scores", nargs=-1, metavar="[SCORES...|-]")
@click.option("--by", multiple=True, metavar="A,B", help="The fields to group by.  [default: one group of all rows]")
@click.option("--every", metavar="PERIOD", help="Cut the dates in --by into periods: 1h, 1d, 1w, 1mo, 1q, 1y, ...")
@click.option(
    "--cluster", metavar="FIELD", help="Allow for rows that share this field, such as an author, being alike."
)
@click.option("--timezone", metavar="ZONE", help="Whose midnight starts a day, such as Asia/Tokyo.  [default: UTC]")
@click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024, if no other date settles it.")
@result_options
@corpus_options
def summarize(scores: tuple[str, ...], by: tuple[str, ...], output: str | None, **given: Any) -> None:
    """Give each group's or period's mean polarity, with a 95% interval.

    SCORES is what `lexfuse score` wrote, in any format. Without it, standard input is read.

    \b
    Examples:
      lexfuse score reviews.csv | lexfuse summarize - --by product --cluster author
      lexfuse summarize scores.parquet --by created_at,brand --every 1w --plot weeks.png
    """
    if not scores and sys.stdin.isatty():
        raise click.UsageError("name a file of SCORES, or pipe them in from `lexfuse score`")
    from lexfuse.api.summarize import summarize
    from lexfuse.report.groups import readable

    fields = [name.strip() for each in by for name in each.split(",") if name.strip()]
    output = destination(output, given["to"])
    with progress_bar(output) as progress:
        table = summarize(scores or "-", fields, output=output, progress=progress, **given)
    if output is None:
        rest = f"The first {ROWS_SHOWN} of {len(table):,} groups. Write them all with -o FILE, or pipe them on."
        print_table(
            readable(table[:ROWS_SHOWN]), caption=rest if len(table) > ROWS_SHOWN else "" if table else "No rows."
        )


# Scores are summarised without their text.
summarize.params = [option for option in summarize.params if "--text-field" not in option.opts]
