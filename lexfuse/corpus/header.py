"""Finding a table's header under its title, and its separator."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from lexfuse.corpus.fields import folded

SEPARATORS = ",\t;|"
HEAD_ROWS = 50
# No text holds it, so a line is one cell: where there is one column, spreadsheets may leave commas unquoted.
NO_SEPARATOR = "\ud800"


class Header(NamedTuple):
    names: list[str]
    row: int  # Counted from 0, with the rows above it.
    known: bool  # It names a wanted field.


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> Header:
    """The first row to name a wanted field, if all above it can be a title; or else the first of the widest."""
    sought = {folded(name) for name in wanted}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    for number, row in enumerate(rows):
        under_title = max(filled[:number], default=0) < filled[number] or (number <= 10 and not filled[number - 1])
        if under_title and any(folded(cell) in sought for cell in row):
            return Header(list(row), number, True)
    number = filled.index(max(filled[:5])) if rows else 0
    return Header(list(rows[number]) if rows else [], number, False)


def note_title(header: Header, rows: Sequence[Sequence[str]], file: str) -> None:
    if header.known and any(cell.strip() for row in rows[: header.row] for cell in row):
        logging.getLogger("lexfuse").info(
            f"{file}: took row {header.row + 1} as the header, and what is above as a title"
        )


class Layout(NamedTuple):
    separator: str
    header: Header
    lines: int  # Up to the header's end.
    rows: list[list[str]]  # The first few.
    spaced: bool  # A space follows each separator, as in a file typed by hand.

    @property
    def is_even(self) -> bool:
        width, rows = len(self.header.names), [row for row in self.rows[self.header.row :] if row]
        return width > 1 and len(rows) > 1 and all(len(row) == width for row in rows[:10])


def find_layout(head: bytes, wanted: Sequence[str], quotes: bool, usual: str) -> Layout:
    text = head.decode("utf-8", "replace")
    stated = re.match(r'"?sep=(.)"?\r?\n', text)  # Excel's own way to say it.
    separators = stated[1] if stated and stated[1].isascii() else usual + SEPARATORS.replace(usual, "")
    layouts = [_layout(text, separator, wanted, quotes, 1 if stated else 0) for separator in separators]
    best = max(
        layouts,
        key=lambda each: (each.header.known, len(each.header.names) > 1, -each.header.row, len(each.header.names)),
    )
    return best if len(best.header.names) > 1 else best._replace(separator=NO_SEPARATOR)


def _layout(
    text: str, separator: str, wanted: Sequence[str], quotes: bool, skipped: int, spaced: bool = False
) -> Layout:
    reader = cell_reader(io.StringIO(text, "\n"), separator, quotes, spaced, strict=False)
    rows: list[list[str]] = []
    ends = []
    with suppress(csv.Error):
        for row in islice(reader, HEAD_ROWS):
            rows.append(row if len(rows) >= skipped else [])
            ends.append(reader.line_num)
    header = find_header(rows, wanted)
    if not spaced and len(header.names) > 1 and all(name.startswith(" ") for name in header.names[1:]):
        return _layout(text, separator, wanted, quotes, skipped, spaced=True)
    return Layout(separator, header, ends[header.row] if ends else 0, rows, spaced)


def cell_reader(lines: Iterable[str], separator: str, quotes: bool, spaced: bool, strict: bool) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=spaced, strict=strict)
