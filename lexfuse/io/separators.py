"""Finding the separator of a CSV: it is the one that makes a header."""

import io
import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from lexfuse.io.delimited import Dialect, records
from lexfuse.io.header import HEAD_ROWS, Header, find_header, first_row_below

SEPARATORS = ",\t;|"
# No text holds it, so a line is one cell: where there is one column, spreadsheets may leave commas unquoted.
NO_SEPARATOR = "\ud800"


class TableHead(NamedTuple):
    dialect: Dialect
    header: Header
    lines: int  # Up to the header's end.
    rows: list[list[str]]  # The first few.

    @property
    def is_even(self) -> bool:
        width, rows = len(self.header.names), [row for row in self.rows[self.header.row :] if row]
        return width > 1 and len(rows) > 1 and all(len(row) == width for row in rows[:10])


def table_head(text: str, origin: str, is_header: Callable[[Sequence[str]], bool], usual: Dialect) -> TableHead:
    """From the start of a file. Where several separators fit equally well, the `usual` one is taken."""
    lines = io.StringIO(text, "\n").readlines()
    separators = usual.separator + SEPARATORS.replace(usual.separator, "")
    if stated := re.match(r'"?sep=([\t -~])"?\r?\n', text):  # Excel's own way to say it.
        separators, lines[0] = stated[1], "\n"

    def head(dialect: Dialect) -> TableHead:
        found = list(islice(records(lines, dialect, origin), HEAD_ROWS))
        header = find_header(rows := [record.cells for record in found], is_header)
        if not dialect.spaced and len(header.names) > 1 and all(name.startswith(" ") for name in header.names[1:]):
            return head(dialect._replace(spaced=True))
        return TableHead(dialect, header, found[first_row_below(header, rows) - 1].end if found else 0, rows)

    best = max(
        (head(usual._replace(separator=separator)) for separator in separators),
        key=lambda each: (each.header.known, len(each.header.names) > 1, -each.header.row, len(each.header.names)),
    )
    return best if len(best.header.names) > 1 else best._replace(dialect=usual._replace(separator=NO_SEPARATOR))
