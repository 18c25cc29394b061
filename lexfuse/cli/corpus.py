"""The options shared by every command that reads a corpus."""

import functools
from collections.abc import Callable
from typing import Any

import click

from lexfuse.corpus.options import INPUT_FORMATS, CorpusOptions

PREFIX = "corpus_option_"
OPTIONS = [
    click.option(
        "--text-field",
        f"{PREFIX}text_field",
        metavar="FIELD",
        help="The field that holds the text; a dotted path reaches a nested one.  [default: text]",
    ),
    click.option(
        "--input-format",
        f"{PREFIX}format",
        type=click.Choice(INPUT_FORMATS, case_sensitive=False),
        help="The corpus's format, where its name and content leave doubt.",
    ),
    click.option(
        "--encoding",
        f"{PREFIX}encoding",
        metavar="NAME",
        help="The corpus's encoding, if not UTF-8, UTF-16 or Windows-1252.",
    ),
    click.option(
        "--quotes/--no-quotes",
        f"{PREFIX}quotes",
        default=None,
        help="Whether double quotes enclose CSV and TSV cells (the default) or are part of the text.",
    ),
    click.option(
        "--skip-bad",
        f"{PREFIX}skip_bad",
        is_flag=True,
        help="Report and leave out broken rows, instead of stopping at the first.",
    ),
]


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which gets them as one argument, `corpus_options`."""

    @functools.wraps(command)
    def gathered(*args: Any, **given: Any) -> None:
        names = [name for name in given if name.startswith(PREFIX)]
        options = CorpusOptions(**{name.removeprefix(PREFIX): given.pop(name) for name in names})
        command(*args, corpus_options=options, **given)

    decorated: Callable[..., None] = gathered
    for option in reversed(OPTIONS):
        decorated = option(decorated)
    return decorated
