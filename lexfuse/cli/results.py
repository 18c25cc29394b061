"""The options shared by the commands whose result is a small table and a plot of it."""

import sys
from collections.abc import Callable

import click

from lexfuse.io.formats import TABLE_FORMATS

_OPTIONS = [
    click.option("--plot", metavar="OUT", help="Also draw the result, as .png, .svg or .pdf."),
    click.option("-o", "--output", metavar="OUT", help="The file to write the table to."),
    click.option(
        "--to",
        type=click.Choice(TABLE_FORMATS, case_sensitive=False),
        help="The format to write. By default OUT's extension picks it, and a pipe gets JSON Lines.",
    ),
]


def result_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def destination(output: str | None, to: str | None) -> str | None:
    """Where the table is written, or None if a person is to see it."""
    return output or (None if to is None and sys.stdout.isatty() else "-")
