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

MAX_KEYS, MAX_DEPTH = 1000, 16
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
    try:  # polars too cannot read NaN, or half a surrogate pair, inside a nested value.
        whole = f"[{values.str.join(',').item()}]"
        lists = msgspec.json.decode(whole, type=list[list[msgspec.Raw]] if kinds == {"list"} else msgspec.Raw)
    except jsontext.REFUSALS:
        return {(path, "unfit"): None}
    if kinds == {"list"}:
        return {(path, "list"): None} | shape_of(jsontext.series(list(chain(*lists))), (*path, None))
    return _object_shape(values, path)


def _object_shape(values: pl.Series, path: JsonPath) -> Shape:
    rows = jsontext.all_members(values)
    keys = jsontext.keys_of(map(jsontext.members, values.head(1).cast(pl.Binary)))
    # A struct would give null to the objects that lack a key, and Parquet has no struct without fields.
    is_even = 0 < len(keys) <= MAX_KEYS and {len(keys)} == {len(jsontext.keys_of(rows)), *map(len, rows)}
    if not is_even or any("\0" in key for key in keys):  # Arrow's C interface cannot pass such a name.
        return {(path, "unfit"): None}
    shape: Shape = {(path, frozenset(keys)): None} | {((*path, key), "key"): None for key in keys}
    for key in keys:
        shape |= shape_of(jsontext.column(rows, key), (*path, key))
    return shape


def _number_kinds(values: pl.Series) -> list[str]:
    integers = values.cast(pl.Int128, strict=False)
    extremes: list[Any] = [integers.min(), integers.max()]
    kinds = [_integer_kind(each) for each in extremes if each is not None]
    if (others := values.filter(integers.is_null())).len():
        unfit = others.str.contains(rf"{TOO_FINE}|^-?[0-9]+$").any()
        kinds.append("long" if unfit else "float")
    return kinds


def _integer_kind(number: int) -> str:
    limits = {"long": -(2**63), "very negative": -EXACT_IN_FLOAT, "negative": 0, "small": EXACT_IN_FLOAT + 1}
    limits |= {"large": 2**63, "unsigned": 2**64}
    return next((kind for kind, limit in limits.items() if number < limit), "long")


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
    values = values.replace("null", None)
    if dtype is None:
        return values
    return values.cast(dtype) if dtype.is_numeric() else values.str.json_decode(dtype)
