"""Lines of `key=value` pairs, in any order."""

import pyarrow.compute as pc

from lexfuse.lexicon.grid import Grid, matches
from lexfuse.lexicon.syntax.delimited import lines_of


def to_grid(text: str, origin: str, keys: list[str]) -> Grid:
    lines = lines_of(text, origin)
    columns = [pc.struct_field(pc.extract_regex(lines, rf"(?:^|\s)(?:{key})=(?P<value>\S+)"), 0) for key in keys]
    # Below the title, a line with none of the keys still makes a row, to be refused for what it lacks.
    is_entry = (matches(lines, r"\w=\S").cumsum() > 0) & matches(lines, r"^\s*[^#\s]")
    return Grid.of_columns(origin, [*keys, "line"], [*columns, pc.if_else(is_entry, "entry", "")], "line")
