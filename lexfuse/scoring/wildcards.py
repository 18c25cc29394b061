"""The longest listed prefix of each token, by one binary search."""

from collections.abc import Iterable

import polars as pl

_LAST_CHARACTER = "\U0010ffff"


class Prefixes:
    """In sorted order, the strings with a given prefix form a range, and such ranges nest.

    Cutting them at every boundary leaves stretches that each belong to one innermost prefix.
    """

    def __init__(self, prefixes: Iterable[tuple[str, int]]) -> None:
        owners: dict[str, int | None] = {"": None}
        enclosing: list[tuple[str, int]] = []
        for prefix, entry in [*sorted(prefixes), (_LAST_CHARACTER, -1)]:
            while enclosing and not prefix.startswith(enclosing[-1][0]):
                closed, _ = enclosing.pop()
                owners[closed + _LAST_CHARACTER] = enclosing[-1][1] if enclosing else None
            if entry >= 0:
                enclosing.append((prefix, entry))
                owners[prefix] = entry
        self._starts = pl.Series(list(owners), dtype=pl.String)
        self._entries = pl.Series("entry", list(owners.values()), pl.UInt32)

    def __bool__(self) -> bool:
        return len(self._starts) > 1

    def find(self, strings: pl.Series) -> pl.Series:
        return self._entries[self._starts.search_sorted(strings, side="right") - 1]
