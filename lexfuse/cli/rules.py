"""The options shared by every command that scores text with a lexicon."""

import click

from lexfuse.cli.decorators import together
from lexfuse.scoring.options import AVERAGES

lexicon_option = click.option(
    "-l", "--lexicon", multiple=True, metavar="LEXICON", help="A fused lexicon or any source.  [default: bundled]"
)
bundle_option = click.option("--language", metavar="CODE", help="The language whose lexicon `bundled` stands for.")
override_option = click.option(
    "--override", metavar="FILE", help="Words with a new value; a word without one is removed."
)

rule_options = together(
    click.option("--language", metavar="CODE|FILE", help="The texts' language, such as es, or a rules file."),
    click.option("--plain", is_flag=True, help="No negation or intensifiers: exact dictionary counts."),
    click.option("--average", type=click.Choice(AVERAGES), default=AVERAGES[0], help="What the sum is divided by."),
    click.option("--numbers", is_flag=True, help="Let entries such as 187 and 8) match."),
)


def names_in(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    """For an option that may be repeated, and takes names with commas between."""
    return [name.strip() for each in given for name in each.split(",") if name.strip()] if given else None
