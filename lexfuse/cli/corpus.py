"""The options shared by every command that reads a corpus."""

import click

from lexfuse.cli.decorators import field_option, gathered
from lexfuse.corpus.options import INPUT_FORMATS, CorpusOptions

PREFIX = "corpus_option_"

corpus_options = gathered(
    CorpusOptions,
    "corpus_options",
    PREFIX,
    text_field=field_option(
        "--text-field",
        metavar="FIELD",
        help="The field that holds the text; a dotted path reaches a nested one.  [default: text]",
    ),
    format=field_option(
        "--input-format",
        type=click.Choice(INPUT_FORMATS, case_sensitive=False),
        help="The corpus's format, where its name and content leave doubt.",
    ),
    encoding=field_option(
        "--encoding", metavar="NAME", help="The corpus's encoding, if not UTF-8, UTF-16 or Windows-1252."
    ),
    quotes=field_option(
        "--quotes/--no-quotes",
        default=None,
        help="Whether double quotes enclose CSV and TSV cells (the default) or are part of the text.",
    ),
    skip_bad=field_option(
        "--skip-bad", is_flag=True, help="Report and leave out broken rows, instead of stopping at the first."
    ),
)
