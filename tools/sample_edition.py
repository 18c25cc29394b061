"""Print the two lines by which an adapter's `[[editions]]` table knows a published file.

python tools/sample_edition.py FILE FORMAT
"""

import click

from lexfuse.lexicon.adapter import adapter_named
from lexfuse.lexicon.editions import sample_of
from lexfuse.lexicon.entries import entries_of
from lexfuse.lexicon.inputs import files_of
from lexfuse.lexicon.layout import body_of
from lexfuse.lexicon.members import members_of
from lexfuse.lexicon.native import fingerprinted
from lexfuse.lexicon.options import DEFAULTS
from lexfuse.lexicon.recognise import match


def edition_lines(path: str, format: str) -> str:
    ((file,),) = files_of(path)
    body = body_of(file, match(file, adapter_named(format)))
    found = (entries_of(body), None) if body.adapter.label else (None, members_of(body, DEFAULTS))
    words, scale, labels = fingerprinted(body.adapter, *found)
    return f'words = {len(words.unique())}\nsample = "{sample_of(words, scale, labels)}"'


@click.command(help=__doc__)
@click.argument("file")
@click.argument("format")
def sample(file: str, format: str) -> None:
    click.echo(edition_lines(file, format))


if __name__ == "__main__":
    sample()
