import click

from lexfuse.cli.reading import reading_options
from lexfuse.cli.results import lexicon_to_option, show_lexicon
from lexfuse.cli.rules import bundle_option
from lexfuse.lexicon.options import ReadOptions


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("-o", "--output", metavar="OUT", help="The file to write.")
@click.option(
    "--categories", is_flag=True, help="Keep the categories, such as anger or arousal, beside the polarities."
)
@bundle_option
@lexicon_to_option
@reading_options
def convert(
    sources: tuple[str, ...],
    output: str | None,
    categories: bool,
    language: str | None,
    to: str | None,
    options: ReadOptions,
) -> None:
    """Read lexica into one table, or write one for another tool.

    A SOURCE is a published lexicon, a list of your own, a folder or archive that holds one, a table that lexfuse
    wrote, `bundled`, or - for standard input.

    \b
    Examples:
      lexfuse convert lexica/vader lexica/huliu -o two.parquet
      lexfuse convert ratings.xlsx --range 1 9 -o ratings.tsv
      lexfuse convert LM.csv --categories -o finance.dic
      lexfuse convert fused.parquet --to vader -o vader_lexicon.txt
    """
    from lexfuse.api.convert import convert

    table = convert(sources, output=output, to=to, categories=categories, language=language, options=options)
    if output is None:
        show_lexicon(table, to, categories)
