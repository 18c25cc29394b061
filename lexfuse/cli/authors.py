from typing import TYPE_CHECKING, Any

import click

from lexfuse.cli.corpus import corpus_options
from lexfuse.cli.learning import author_option, gpu_option, label_option, seed_option
from lexfuse.cli.reading import missing_option
from lexfuse.cli.results import destination, table_to_option
from lexfuse.cli.terminal import print_table, progress_bar

if TYPE_CHECKING:
    import pyarrow as pa


@click.command()
@click.argument("corpora", nargs=-1, required=True, metavar="CORPUS...")
@click.option("-o", "--output", metavar="OUT", help="The file to write every author's vector to.")
@table_to_option
@click.option("--plot", metavar="OUT", help="Draw authors and terms, as .png, .svg or .pdf.")
@click.option(
    "--top", type=click.IntRange(0), default=5, show_default=True, metavar="N", help="Authors to list at each end."
)
@label_option
@missing_option
@author_option
@seed_option
@gpu_option
@corpus_options
def authors(corpora: tuple[str, ...], output: str | None, to: str | None, top: int, **given: Any) -> None:
    """Place authors by the loaded terms they use, and list the most positive and negative.

    Into a pipe, and without -o, it writes every author as JSON Lines in place of the lists.

    \b
    Example:
      lexfuse authors reviews.csv --author-field user --label-field stars -o authors.parquet --plot authors.png
    """
    from lexfuse.api.authors import authors

    output = destination(output, to)
    with progress_bar(output) as progress:
        table = authors(corpora, output=output, to=to, progress=progress, **given)
    if output != "-":
        _print_extremes(table, top)


def _print_extremes(table: "pa.Table", top: int) -> None:
    import polars as pl

    from lexfuse.authorship.author_table import counted_labels
    from lexfuse.authorship.profiles import extremes

    labels = " ".join(f"{label:g}" for label in counted_labels(table))
    shown = pl.DataFrame(table).drop("vector").with_columns(pl.col("terms").list.join(", "))
    for side, listed in zip(("positive", "negative"), extremes(shown, top), strict=True):
        if len(listed):
            print_table(listed.to_dicts(), f"Most {side} authors", f"ratings: how often each of {labels} was given")
