"""Finding a field by the name a user gave, and keeping input fields clear of ours."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from lexfuse.errors import LexfuseError, MissingField


def folded(name: str) -> str:
    return name.strip().casefold()


def spellings(names: Iterable[str], wanted: str) -> list[str]:
    """The names that could be meant, the exact one first."""
    return sorted((name for name in names if folded(name) == folded(wanted)), key=lambda name: name != wanted)


def splits(wanted: str) -> Iterator[tuple[str, str]]:
    """Each way to read a dotted path as a field and a path inside it; a field's own name may hold dots."""
    return ((wanted[:at], wanted[at + 1 :]) for at, character in enumerate(wanted) if character == ".")


def field_path(schema: Mapping[str, Any], wanted: str, origin: str) -> tuple[str, ...] | None:
    """The names that lead through a polars schema to a field, or None if it has none such."""
    if found := spellings(schema, wanted):
        if len(found) > 1 and found[0] != wanted:
            raise ambiguous(origin, wanted, found)
        return (found[0],)
    for outer, inner in splits(wanted):
        for name in spellings(schema, outer):
            if isinstance(schema[name], pl.Struct) and (rest := field_path(schema[name].to_schema(), inner, origin)):
                return (name, *rest)
    return None


def find_field(schema: Mapping[str, Any], wanted: str | None = None, origin: str = "the table") -> pl.Expr:
    """An expression for a field of a polars frame: `text` by default, in any letter case, or a dotted path."""
    path = field_path(schema, wanted or "text", origin)
    if path is None:
        raise missing(origin, wanted or "text", field_names(schema), "name the right one with --text-field")
    field = pl.nth(list(schema).index(path[0]))  # By position, as `pl.col` takes some names for patterns.
    for name in path[1:]:
        field = field.struct.field(name)
    return field


def field_names(schema: Mapping[str, Any]) -> list[str]:
    names = []
    for name, dtype in schema.items():
        inner = field_names(dtype.to_schema()) if isinstance(dtype, pl.Struct) else []
        names += [f"{name}.{each}" for each in inner] or [name]
    return names


def missing(origin: str, wanted: str, names: Collection[str], remedy: str) -> MissingField:
    return MissingField(origin, wanted, names, remedy)


def ambiguous(origin: str, wanted: str, found: Iterable[str]) -> LexfuseError:
    return LexfuseError(f"{origin}: {wanted!r} could be {' or '.join(map(repr, found))}; give the exact name")


def renames(names: Collection[str], computed: Collection[str]) -> dict[str, str]:
    """New names for the input's fields: `polarity` becomes `input_polarity`, which in its turn makes way."""
    moves: dict[str, str] = {}
    taken = set(computed)
    while crowded := sorted(name for name in names if name in taken and name not in moves):
        for name in crowded:
            moves[name] = f"input_{name}"
            while moves[name] in taken:
                moves[name] = f"input_{moves[name]}"
            taken.add(moves[name])
    return moves


def distinct(names: list[str]) -> list[str]:
    """Name every column once: a second `note` is `note_2`, and an unnamed third column is `column_3`."""
    given, chosen = set(names), {}
    counts: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        stem = name if name.strip() else f"column_{position}"
        new = stem
        while new in chosen or (new != name and new in given):
            counts[stem] = counts.get(stem, 1) + 1
            new = f"{stem}_{counts[stem]}"
        chosen[new] = position
    return list(chosen)
