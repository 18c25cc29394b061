import json

import click

from lexfuse.cli.terminal import print_table
from lexfuse.lexicon.options import OUTPUT_FORMATS


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each format.")
def formats(as_json: bool) -> None:
    """List the lexica that can be read, with their licences.

    Each is recognised without --from. A licence is that of the published entries, and not of another file in the same
    layout. Only those in `lexfuse info bundled` ship with lexfuse.

    \b
    Example:
      lexfuse formats
    """
    from lexfuse.api.formats import formats

    rows = formats().to_pylist()
    if as_json:
        click.echo("\n".join(map(json.dumps, rows)))
        return
    print_table({name: row[name] for name in ("format", "scale", "language", "licence")} for row in rows)
    for row in rows:
        click.echo("\n  ".join(filter(None, [f"\n{row['format']}: {row['title']}", row["citation"], row["url"]])))
    click.echo(f"\nFormats that --to writes: {', '.join(OUTPUT_FORMATS)}")
