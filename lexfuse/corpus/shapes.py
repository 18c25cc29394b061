"""The type of a field of JSON values: one that holds every value unchanged, or none.

A shape is the set of kinds found at each path, so the shapes of batches add up in any grouping.
"""

from itertools import chain
from typing import Any

import msgspec
import polars as pl

from lexfuse.corpus import jsontext
from lexfuse.io.json import JsonPath

# An object's kind is the set of its keys. Used as an ordered set.
Shape = dict[tuple[JsonPath, str | frozenset[str]], None]

MAX_DEPTH = 16
KINDS = {'"': "string", "{": "object", "[": "list", "t": "bool", "f": "bool"}
EXACT_IN_FLOAT = 2**53
# More digits than a float keeps, or an exponent near the end of its range.
TOO_FINE = r"^-?[0.]*[1-9](?:\.?[0-9]){16}\.?[0-9]*[1-9]|[eE][-+]?0*(?:[3-9][0-9]{2}|[1-9][0-9]{3})"
NUMBERS: list[tuple[set[str], Any]] = [
    ({"small", "negative", "large", "very negative"}, pl.Int64),
    ({"small", "large", "unsigned"}, pl.UInt64),
    ({"small", "negative", "float"}, pl.Float64),
]


def shape_of(values: pl.Series, path: JsonPath = ()) -> Shape:
    if (integers := values.cast(pl.Int64, strict=False)).count() == values.count() > 0:  # Ids: the usual case.
        return dict.fromkeys((path, kind) for kind in _integer_kinds(integers))
    values = values.filter(values != "null")
    if not values.len():
        return {}
    kinds = {KINDS.get(start, "number") for start in values.str.head(1).unique()}
    if len(kinds) > 1 or len(path) > MAX_DEPTH:
        return {(path, "unfit"): None}
    if kinds == {"number"}:
        return dict.fromkeys((path, kind) for kind in _number_kinds(values))
    if kinds <= {"string", "bool"}:
        return {(path, kinds.pop()): None}
    return _list_shape(values, path) if kinds == {"list"} else _object_shape(values, path)


def _list_shape(values: pl.Series, path: JsonPath) -> Shape:
    try:
        lists = msgspec.json.Decoder(list[msgspec.Raw]).decode_lines(values.str.join("\n").item())
    except jsontext.REFUSALS:  # polars too cannot read those inside a nested value.
        return {(path, "unfit"): None}
    return {(path, "list"): None} | shape_of(jsontext.series(list(chain.from_iterable(lists))), (*path, None))


def _object_shape(values: pl.Series, path: JsonPath) -> Shape:
    # A struct would give null to the objects that lack a key, and Arrow's C interface cannot pass a name with NUL.
    if not (columns := jsontext.even_columns(values)) or any("\0" in key for key in columns):
        return {(path, "unfit"): None}
    shape: Shape = {(path, frozenset(columns)): None} | {((*path, key), "key"): None for key in columns}
    for key, inner in columns.items():
        shape |= shape_of(inner, (*path, key))
    return shape


def _number_kinds(values: pl.Series) -> list[str]:
    integers = values.cast(pl.Int128, strict=False)
    kinds = _integer_kinds(integers)
    if (others := values.filter(integers.is_null())).len():
        unfit = others.str.contains(rf"{TOO_FINE}|^-?[0-9]+$").any()
        kinds.append("long" if unfit else "float")
    return kinds


def _integer_kinds(integers: pl.Series) -> list[str]:
    extremes: list[Any] = [integers.min(), integers.max()] if integers.count() else []
    limits = {"long": -(2**63), "very negative": -EXACT_IN_FLOAT, "negative": 0, "small": EXACT_IN_FLOAT + 1}
    limits |= {"large": 2**63, "unsigned": 2**64}
    return [next((kind for kind, limit in limits.items() if each < limit), "long") for each in extremes]


def dtype_of(shape: Shape, path: JsonPath = ()) -> Any:
    """None if no one type will do."""
    kinds = {kind for at, kind in shape if at == path} - {"key"}
    if not kinds or kinds == {"string"}:
        return pl.String
    if kinds == {"bool"}:
        return pl.Boolean
    if kinds == {"list"}:
        inner = dtype_of(shape, (*path, None))
        return None if inner is None else pl.List(inner)
    if len(kinds) == 1 and isinstance(next(iter(kinds)), frozenset):
        keys = [str(at[-1]) for at, kind in shape if kind == "key" and at[:-1] == path]
        fields = {key: dtype_of(shape, (*path, key)) for key in keys}
        return None if any(dtype is None for dtype in fields.values()) else pl.Struct(fields)
    return next((dtype for allowed, dtype in NUMBERS if kinds <= allowed), None)


def typed(values: pl.Series, dtype: Any) -> pl.Series:
    """JSON text as the type that `dtype_of` gave, or else still as JSON text."""
    if dtype == pl.String:
        return jsontext.plain(values)
    if dtype is not None and dtype.is_numeric():
        return values.cast(dtype, strict=False)  # Only `null` is no number.
    values = values.replace("null", None)
    return values if dtype is None else values.str.json_decode(dtype)
