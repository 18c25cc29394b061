"""A user's corrections to a lexicon: words with a new value, and words to remove."""

import re

import numpy as np
import pyarrow.compute as pc

from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.lexicon.cells import is_number, numbers
from lexfuse.lexicon.grid import Grid, mask, matches
from lexfuse.lexicon.inputs import files_of
from lexfuse.text.normal import normal_word

_HEADER = re.compile(r"(?i)(word|term|token|phrase|entry|wort|begriff)s?")
_WILDCARD = re.compile(r".*[^\W\d_]{2}\*")
_REMOVAL = r"(?i)^(?:|-|remove|delete|ignore|none|null)$"
_ROWS_ABOVE_HEADER = 10


def read_overrides(path: StrPath) -> list[tuple[str, bool, float | None]]:
    """Each word, whether it is a wildcard, and its value. No value, or 0, removes the word and gives None."""
    files = [file for group in files_of(path) for file in group]
    if len(files) > 1:
        raise LexfuseError(f"{path}: holds several lists; give --override one")
    grid, word = _body(files[0].grid)
    words, cells = grid.column(word), grid.column(word + 1 if word == 0 else 0)
    grid.refuse(mask(pc.equal(words, "")), "has no word; put the word first and its value second")
    values, stated = np.zeros(len(grid)), ~matches(cells, _REMOVAL)
    values[stated] = numbers(cells.filter(stated), grid[stated], "give a value, or nothing to remove the word")
    grid.refuse(~np.isfinite(values), "{} is too large; give a value on the lexicon's scale", cells)
    chosen: dict[str, float] = {}
    for row, (spelled, value) in enumerate(zip(words.to_pylist(), values.tolist(), strict=True)):
        if chosen.setdefault(normal_word(spelled), value) != value:
            raise LexfuseError(f"{grid.place(row)}: {spelled!r} already has another value; keep one")
    return [(each, bool(_WILDCARD.fullmatch(each)), value or None) for each, value in sorted(chosen.items())]


def _body(grid: Grid) -> tuple[Grid, int]:
    """The rows below the header and any title, and which of the first two columns holds the words."""
    grid = grid[~matches(grid.column(0), r"^#+\s")]
    for row, cells in enumerate(grid.sample[:_ROWS_ABOVE_HEADER]):
        if any(map(is_number, cells)):
            break
        for column, cell in enumerate(cells[:2]):
            if _HEADER.fullmatch(cell) and (row == 0 or len(cells) > 1):
                return grid[row + 1 :], column
    return grid, 0
