"""Text with one row a line: tabs, commas, semicolons, bars or spaces between the cells."""

import csv
import re
from collections import Counter
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexfuse.errors import LexfuseError
from lexfuse.io.formulas import FORMULA
from lexfuse.lexicon.cells import is_value
from lexfuse.lexicon.grid import JOINT, SAMPLE_ROWS, Grid, matches

MAX_LINE_BYTES = 1 << 20
MAX_LINES = 10_000_000
MAX_LINES_IN_A_CELL = 50
# In order of preference: `good;0,5` splits at a comma too, and `good, 1` at a space.
_USUAL = ("\t", ";", "|", ",")
DELIMITERS = (*_USUAL, ": ", "=", ":", " ")
_LIST = re.compile(r"\[[-+\d., e]+\]")


def lines_of(text: str, origin: str) -> pa.Array:
    if text.count("\n") > MAX_LINES:
        raise LexfuseError(f"{origin}: has more than {MAX_LINES:,} lines; check that it is a lexicon")
    lines = pc.split_pattern(pa.array([text]), "\n").flatten()
    long = pc.binary_length(lines).to_numpy() > MAX_LINE_BYTES
    if long.any():
        raise LexfuseError(
            f"{origin}, line {long.argmax() + 1}: is longer than {MAX_LINE_BYTES >> 20} MiB; put one entry on each line"
        )
    return lines


def find_delimiter(text: str) -> str:
    """The one that sets a score or label apart on most lines; failing that, the one that most lines hold."""
    lines = [line[:2_000] for line in text[:200_000].split("\n")[:SAMPLE_ROWS] if line.strip(" \t;,|")]
    lines = [line for line in lines if line[:2] not in ("# ", "; ")][-60:] or lines
    counts = {each: sum(_sets_value_apart(line, each) for line in lines) for each in DELIMITERS}
    # A few lines of title may outnumber the rows, but a few phrases such as "catch 22" do not make a table.
    usual = min(len(lines) / 4, len(lines) - 6)
    counts = {each: count for each, count in counts.items() if count > (usual if each in _USUAL else len(lines) / 2)}
    if best := max(counts.values(), default=0):
        # A faulty row or two must not hand the choice to a mark that stands inside the cells.
        return next(each for each, count in counts.items() if count >= best / 2)
    return next((each for each in _USUAL if sum(each in line for line in lines) > len(lines) / 2), "\t")


def _sets_value_apart(line: str, delimiter: str) -> bool:
    if delimiter not in line.strip():
        return False
    cells = _split(line.strip(" "), delimiter) or line.split(delimiter)
    is_padding = delimiter == "\t" and re.search(r"[\w ][,;] *$", cells[0])
    return not is_padding and _has_value(cells[-1:] if delimiter == " " else cells)


def _has_value(cells: list[str]) -> bool:
    return any(is_value(cell) or _LIST.fullmatch(cell) for cell in map(str.strip, cells))


def to_grid(text: str, origin: str, delimiter: str) -> Grid:
    lines = lines_of(text, origin)
    if delimiter == " ":
        return _spaced(lines.to_pylist(), origin)
    joined = pc.replace_substring(lines, delimiter, JOINT)
    quoted = matches(joined, r'(?:^|\x00) *"') if '"' in text else np.zeros(len(lines), bool)
    if quoted.any():
        mended = _unquoted(lines.to_pylist(), np.flatnonzero(quoted).tolist(), delimiter)
        quoted[list(mended)] = True
        joined = pc.replace_with_mask(joined, quoted, pa.array([mended[number] for number in sorted(mended)]))
    if delimiter != "\t" and "'" in text:  # The apostrophe that keeps a spreadsheet from running a cell.
        joined = pc.replace_substring_regex(joined, rf"(^|\x00)'({FORMULA[1:]})", r"\1\2")
    return Grid.of_joined(origin, joined)


def _unquoted(lines: list[str], numbers: list[int], delimiter: str) -> dict[int, str]:
    """Quotes are undone a line at a time, so that a stray one is a character and never swallows other rows."""
    mended: dict[int, str] = {}
    for first in numbers:
        if first in mended:
            continue
        last, cells = first, _split(lines[first], delimiter)
        while cells is None and last - first < MAX_LINES_IN_A_CELL and _continues(lines, first, last + 1, delimiter):
            last += 1
            cells = _split(" ".join(lines[first : last + 1]), delimiter) if '"' in lines[last] else None
        if cells is None:
            last, cells = first, lines[first].split(delimiter)
        mended |= {first: JOINT.join(cells), **dict.fromkeys(range(first + 1, last + 1), "")}
    return mended


def _continues(lines: list[str], first: int, number: int, delimiter: str) -> bool:
    """Whether a line can be the rest of a quoted cell: it does not look like a row of its own."""
    is_whole_row = delimiter + '"' not in lines[first] and _has_value(lines[first].split(delimiter))
    if number == len(lines) or is_whole_row:
        return False
    cells = lines[number].split(delimiter)
    closes = '"' in cells[0][1:]
    return closes or len(cells) == 1 or not _has_value(cells)


def _split(line: str, delimiter: str) -> list[str] | None:
    """None if the quotes do not pair up."""
    if '"' not in line or line.startswith('"\t'):
        return line.split(delimiter)
    mark = delimiter[0]
    for spelling in (line, re.sub(rf'" +(?={re.escape(mark)}|$)', '"', line)):
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        try:
            return next(csv.reader([spelling], delimiter=mark, skipinitialspace=True, strict=True))
        except csv.Error:
            continue
    return None


def _spaced(lines: list[str], origin: str) -> Grid:
    """Phrases hold spaces too, so only as many cells are split off the end as most lines have values there."""
    counts = Counter(len(list(takewhile(is_value, line.split()[:0:-1]))) for line in lines[:SAMPLE_ROWS])
    values = max(counts, key=lambda count: (count > 0, counts[count], -count)) or 1
    rows = ((line.startswith('"') and _split(line.strip(), " ")) or line.rsplit(None, values) for line in lines)
    return Grid.of_rows(origin, rows, unit="line")
