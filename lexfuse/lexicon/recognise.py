"""Which adapter a file needs, and where its columns are."""

import re
from dataclasses import dataclass, field, replace
from hashlib import sha256

from lexfuse.errors import LexfuseError
from lexfuse.lexicon.adapter import Adapter, Column, built_in
from lexfuse.lexicon.cells import header_key, plainly
from lexfuse.lexicon.inputs import File

_HEAD_CHARACTERS = 8_000


@dataclass(frozen=True)
class Match:
    adapter: Adapter
    weight: int = 0
    found: dict[str, str] = field(default_factory=dict)  # What the clues' named groups caught.

    @property
    def part(self) -> str:
        return self.found.get("part", "")

    def edition(self) -> Adapter:
        """The adapter under the name and language of this very edition, such as `afinn_da`."""
        adapter = self.adapter
        language = self.found.get("language", adapter.language)
        language = adapter.languages.get(language or "", language)
        suffixes = [self.found.get("edition"), language if language != adapter.language else None]
        if not any(suffixes):
            return adapter
        return replace(adapter, name="_".join(filter(None, [adapter.name, *suffixes])), language=language, trust=None)


def recognise(file: File) -> Match | None:
    """The adapter with the strongest evidence. Text alone is tried first, which spares parsing XML as a table."""
    for tables in (False, True):
        found = [match(file, each) for each in built_in().values() if (each.syntax == "table") == tables]
        found.sort(key=lambda each: -each.weight)
        if found[0].weight == found[1].weight > 0:
            rivals = f"{found[0].adapter.format} or {found[1].adapter.format}"
            raise LexfuseError(f"{file.origin}: could be {rivals}; say which with --from")
        if found[0].weight:
            return found[0]
    return None


def match(file: File, adapter: Adapter) -> Match:
    """The best of the adapter's `recognise` tables; its weight is 0 if none holds."""
    matches = [_holds(file, adapter, clues) for clues in adapter.recognise]
    return max([Match(adapter), *matches], key=lambda each: each.weight)


def _holds(file: File, adapter: Adapter, clues: dict[str, str]) -> Match:
    subjects = {"file": f"/{file.path.parent.name}/{file.path.name}", "text": file.text[:_HEAD_CHARACTERS]}
    found: dict[str, str] = {}
    for clue in subjects.keys() & clues.keys():
        if not (seen := re.search(clues[clue], subjects[clue], re.IGNORECASE | re.MULTILINE)):
            return Match(adapter)
        found |= {name: value.lower() for name, value in seen.groupdict().items() if value}
    if "header" in clues and find_header(file.grid.sample, list(clues["header"].split(","))) is None:
        return Match(adapter)
    if "opening" in clues:
        digest, _, found["part"] = clues["opening"].partition(" ")
        if digest != opening(file.grid.sample):
            return Match(adapter)
    if "row" in clues:
        cells = [[plainly(cell) for cell in row[:10] if cell] for row in file.grid.sample[-40:] if len(row) > 1]
        rows = ["\t".join(row)[:1_000] for row in cells]
        if sum(bool(re.match(rf"(?:{clues['row']})(?:\t|$)", row, re.IGNORECASE)) for row in rows) < max(
            1, len(rows) / 3
        ):
            return Match(adapter)
    return Match(adapter, len(clues) + ("header" in clues), found)


def opening(rows: list[list[str]]) -> str:
    """A digest of the first ten rows: it knows a renamed lexicon whose layout is that of any list of scores."""
    return sha256("\n".join("\t".join(row) for row in rows[:10]).encode()).hexdigest()[:12]


def find_header(rows: list[list[str]], columns: list[Column]) -> int | None:
    """The first row that names all the columns."""
    for number, row in enumerate(rows[:100]):
        if len(row) >= len(set(columns)) and all(position(column, row) is not None for column in columns):
            return number
    return None


def position(column: Column, header: list[str]) -> int | None:
    if isinstance(column, int):
        return column - 1
    keys = list(map(header_key, header))
    return next((keys.index(key) for key in map(header_key, column.split("|")) if key in keys), None)
