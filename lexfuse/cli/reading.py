"""The options of every command that reads a lexicon, and the output of those that make one."""

import sys
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from lexfuse.cli.terminal import print_table
from lexfuse.errors import WrongUsage
from lexfuse.lexicon.options import OUTPUT_FORMATS, ReadOptions

if TYPE_CHECKING:
    import pyarrow as pa

_ROWS_SHOWN = 40
_SIDE_HELP = "The categories, labels or word lists that are {}; * matches anything."
_MISSING: dict[str, Any] = {
    "metavar": "N,M",
    "help": "Codes that mean a missing score or label, such as 99,-9; or `none`.",
}
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "format": ("--from", {"metavar": "F", "help": "The lexicon's format (see `lexfuse formats`), or a .toml adapter."}),
    "word_column": ("--word-column", {"metavar": "C", "help": "Your list's column of words: a header or a number."}),
    "score_column": ("--score-column", {"metavar": "C", "help": "Your list's column of scores or labels."}),
    "range": ("--range", {"type": (float, float), "metavar": "LOW HIGH", "help": "The ends of your list's scale."}),
    "neutral": ("--neutral", {"type": float, "metavar": "N", "help": "The neutral score in your list."}),
    "positive": ("--positive", {"multiple": True, "metavar": "A,B", "help": _SIDE_HELP.format("positive")}),
    "negative": ("--negative", {"multiple": True, "metavar": "A,B", "help": _SIDE_HELP.format("negative")}),
    "language": ("--lexicon-language", {"metavar": "CODE", "help": "The language of your list, such as de."}),
    "name": ("--lexicon-name", {"metavar": "NAME", "help": "The lexicon's name, in place of its file's."}),
    "encoding": (
        "--lexicon-encoding",
        {"metavar": "NAME", "help": "The encoding of a lexicon or override, such as cp1251."},
    ),
    "missing": ("--missing", _MISSING),
}

# For a command that reads labels but no lexicon; `reading_options` gives it to the others as `options.missing`.
missing_option = click.option("--missing", **_MISSING)

to_option = click.option(
    "--to",
    type=click.Choice(OUTPUT_FORMATS, case_sensitive=False),
    help="The format to write. By default OUT's extension picks it, and a pipe gets TSV.",
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them to the command as one `ReadOptions` named `options`."""

    @wraps(command)
    def with_options(*arguments: Any, **given: Any) -> None:
        options = ReadOptions(**{field.name: given.pop(f"read_{field.name}") for field in fields(ReadOptions)})
        command(*arguments, options=options, **given)

    for name, (flag, settings) in reversed(_OPTIONS.items()):
        click.option(flag, f"read_{name}", **settings)(with_options)
    return with_options


def show_lexicon(table: "pa.Table", output: str | None = None, to: str | None = None, categories: bool = False) -> None:
    """Write the lexicon; or, if all that is asked is to see it in a terminal, show its first rows."""
    from lexfuse.lexicon.write import write_lexicon

    at_terminal = output is None and sys.stdout.isatty()
    if at_terminal and to in ("parquet", "xlsx"):
        raise WrongUsage(f"--to {to}: is not text; name a file with -o")
    if not at_terminal or to:
        write_lexicon(table, output, to, categories)
        return
    fused = "polarity" in table.column_names
    names = ["word", "polarity", "positive", "negative", "neutral", "sd", "sources"] if fused else table.column_names
    names = [name for name in names if name != "wildcard"]
    rest = f"The first {_ROWS_SHOWN} of {len(table):,} rows. Write them all with -o FILE, or pipe them on."
    print_table(table.select(names)[:_ROWS_SHOWN].to_pylist(), caption=rest if len(table) > _ROWS_SHOWN else "")
