"""Columns of valid JSON text, taken apart without being parsed, so that every value keeps its spelling."""

import json
import re
from collections.abc import Iterator, Mapping

import polars as pl

from lexfuse.corpus.fields import distinct
from lexfuse.errors import LexfuseError

SPACE = " \t\r\n"
STRING = r'"(?:[^"\\]|\\.)*"'
# A regular expression can follow brackets only to a fixed depth. Deeper objects are split in Python.
DEPTH = 16
NESTED = rf'[\[{{](?:{STRING}|[^"\[\]{{}}])*[\]}}]'
for _ in range(DEPTH - 1):
    NESTED = rf'[\[{{](?:{STRING}|[^"\[\]{{}}]|{NESTED})*[\]}}]'
VALUE = rf"(?:{STRING}|[-+.0-9A-Za-z]+|{NESTED})"
# Text in which every escaped surrogate is half of a pair.
WELL_PAIRED = r"(?i)^(?:[^\\]|\\[^u]|\\u[^d]|\\ud[0-7]|\\ud[89ab]..\\ud[c-f])*$"


def members(objects: pl.Series) -> pl.DataFrame:
    """The `row`, `key` and `value` of every member of the values that are objects, in order."""
    frame = objects.to_frame("object").with_row_index("row").filter(pl.col("object").str.starts_with("{"))
    deep = too_deep(frame["object"])
    found = frame["object"].str.extract_all(rf"{STRING}[ \t\r]*:[ \t\r]*{VALUE}")
    long = frame.select("row", member=found).filter(~deep).explode("member").drop_nulls()
    if deep.any():
        split = [(row, member) for row, text in frame.filter(deep).iter_rows() for member in _split_deep(text)]
        long = pl.concat([long, pl.DataFrame(split, long.schema, orient="row")]).sort("row", maintain_order=True)
    keys = long["member"].str.extract_all(f"^{STRING}").explode()
    values = long["member"].str.strip_prefix(keys).str.strip_chars_start(SPACE + ":")
    return long.select("row", key=unquote(keys), value=values)


def too_deep(values: pl.Series) -> pl.Series:
    many = values.str.count_matches(r"[\[{]") > DEPTH
    return many & ~values.str.contains(f"^{NESTED}$") if many.any() else many


def _split_deep(text: str) -> Iterator[str]:
    depth, start = 0, 1
    for token in re.finditer(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[\[\]{},]', text):
        if depth == 1 and token[0] in ",}":
            yield text[start : token.start()].strip(SPACE)
            start = token.end()
        depth += (token[0] in "[{") - (token[0] in "]}")


def column(found: pl.DataFrame, height: int) -> pl.Series:
    """One key's members as a column, null in the rows that lack it. Of a repeated key the first counts."""
    found = found.filter(pl.col("row").ne_missing(pl.col("row").shift()))
    if found.height == height:
        return found["value"]
    positions = pl.repeat(None, height, dtype=pl.UInt32, eager=True)
    return found["value"].gather(positions.scatter(found["row"], pl.int_range(found.height, eager=True)))


def columns(found: pl.DataFrame, height: int) -> dict[str, pl.Series]:
    """All members as columns, in order of first appearance. A key repeated in one object is numbered."""
    parts = found.partition_by("key", maintain_order=True)
    if any((part["row"].diff() == 0).any() for part in parts):
        parts = found.with_columns(repeat=pl.int_range(pl.len()).over("row", "key")).partition_by("key", "repeat")
        names = distinct([part["key"][0] for part in parts])
    else:
        names = [part["key"][0] for part in parts]
    return {name: column(part, height) for name, part in zip(names, parts, strict=True)}


def unquote(strings: pl.Series) -> pl.Series:
    """JSON strings as text. Half a surrogate pair, which no encoding can hold, becomes U+FFFD."""
    if not strings.str.contains("\\", literal=True).any():
        return strings.str.strip_prefix('"').str.strip_suffix('"')
    if (cut := lone_surrogates(strings)).len():
        whole = [
            json.loads(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in strings[cut]
        ]
        strings = patched(strings, cut, pl.Series([json.dumps(text) for text in whole]))
    return strings.str.json_decode(pl.String)


def patched(values: pl.Series, positions: pl.Series, patches: pl.Series) -> pl.Series:
    return values.clone().scatter(positions, patches)


def lone_surrogates(values: pl.Series) -> pl.Series:
    """The positions of the values that hold one."""
    suspects = values.str.contains(r"\\u[dD][89a-fA-F]").arg_true()
    return suspects.filter(~values.gather(suspects).str.contains(WELL_PAIRED)) if suspects.len() else suspects


def plain(values: pl.Series) -> pl.Series:
    """Strings without their quotes, null as null, and anything else as it is spelled."""
    is_string = values.str.starts_with('"').fill_null(False)
    strings = unquote(pl.select(pl.when(is_string).then(values)).to_series())
    return pl.select(pl.when(is_string).then(strings).when(values != "null").then(values)).to_series()


def respelled(values: pl.Series) -> pl.Series:
    """Strings with only the escapes they need, as `encode` writes them, so that it does not show how a row was read."""
    escaped = values.str.contains(r'^".*\\').arg_true()
    escaped = escaped.filter(values.gather(escaped).str.contains(WELL_PAIRED))
    return patched(values, escaped, encode(unquote(values.gather(escaped)))) if escaped.len() else values


def encode(values: pl.Series) -> pl.Series:
    """Values of any type as JSON text; bytes become Base64."""
    try:
        objects = _without_bytes(values).to_frame("v").to_struct().struct.json_encode()
    except pl.exceptions.PolarsError as error:
        raise not_as_text(values.dtype) from error
    return objects.str.strip_prefix('{"v":').str.strip_suffix("}")


def not_as_text(kind: object) -> LexfuseError:
    return LexfuseError(f"a field of the type {kind} has no form as text; leave it out with --keep, or write Parquet")


def _without_bytes(values: pl.Series) -> pl.Series:
    if "Binary" not in str(values.dtype):
        return values
    return values.to_frame("v").select(_base64(pl.col("v"), values.dtype)).to_series()


def _base64(value: pl.Expr, dtype: object) -> pl.Expr:
    if isinstance(dtype, pl.Struct):
        inner = [_base64(value.struct[at], field.dtype).alias(field.name) for at, field in enumerate(dtype.fields)]
        return pl.when(value.is_not_null()).then(pl.struct(inner))
    if isinstance(dtype, pl.List | pl.Array):
        return value.cast(pl.List(dtype.inner)).list.eval(_base64(pl.element(), dtype.inner))
    return value.bin.encode("base64") if dtype == pl.Binary else value


def joined(values: Mapping[str, pl.Series], height: int) -> pl.Series:
    """The inside of an object for each row, without the members that are null."""
    if not values:
        return pl.repeat("", height, eager=True)
    parts = [pl.lit(f"{json.dumps(name, ensure_ascii=False)}:") + pl.lit(value) for name, value in values.items()]
    return pl.select(pl.concat_str(parts, separator=",", ignore_nulls=True)).to_series()
