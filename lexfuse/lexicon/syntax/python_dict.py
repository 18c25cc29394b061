"""Python source that fills a dictionary, as in `name['term'] = ['0.5', 'joy']`. It is read as text, never run."""

import numpy as np
import pyarrow.compute as pc

from lexfuse.lexicon.grid import JOINT, Grid, mask, matches
from lexfuse.lexicon.syntax.delimited import lines_of

_ASSIGNMENT = r"""^[#\s]*\w+\[u?['"](?P<key>.*?)['"]\]\s*=\s*\[(?P<fields>.*)\]\s*(?:#.*)?$"""


def to_grid(text: str, origin: str) -> Grid:
    """A commented-out assignment above the others is the header."""
    lines = lines_of(text, origin)
    is_entry = matches(lines, r"^\s*\w+\[")
    is_header = matches(lines, r"^\s*#.*\]\s*=\s*\[") & (is_entry.cumsum() == 0)
    numbers = np.flatnonzero(is_entry | is_header)
    lines = lines.take(numbers)
    parts = pc.extract_regex(lines, _ASSIGNMENT)
    keys = pc.replace_substring_regex(pc.struct_field(parts, "key"), r"""\\([\\'"])""", r"\1")
    fields = pc.struct_field(parts, "fields")
    for old, new in (("u'", "'"),) * ("[u'" in text) + (("'", ""), ('"', ""), (",", JOINT)):
        fields = pc.replace_substring(fields, old, new)
    grid = Grid.of_joined(origin, pc.binary_join_element_wise(keys, fields, JOINT).fill_null("?"), numbers + 1)
    Grid(origin, grid.rows, numbers + 1).refuse(mask(parts.is_null()), "is cut off or not an entry; download it again")
    return grid
