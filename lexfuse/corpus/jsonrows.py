"""JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from lexfuse.corpus import jsontext
from lexfuse.corpus.batch import Batch, Column, Fault, JsonText, Request, Rows, fault, place
from lexfuse.corpus.blocks import Block, numbered_lines
from lexfuse.corpus.fields import ambiguous, spellings, splits

# What polars makes of a value that is no string, or of half a surrogate pair, when asked for a string.
RESPELLED = r'^(?:(?:-?[0-9][0-9.]*|true|false)$|\{["}]|\[(?:[-0-9"\[\]{]|true|false|null))'
# Python writes these and polars refuses them. No stand-in makes a broken line valid.
STAND_INS = {b"NaN": b"[]", b"-Infinity": b"[]", b"Infinity": b"[]", b"\\ud": b"\\u0", b"\\uD": b"\\u0"}
DECODER = json.JSONDecoder(parse_int=len, parse_float=len)  # Only checks: the values are not used.
TOO_DEEP = "is nested more than about 1,000 levels deep"


def line_batches(blocks: Iterable[Block], file: str) -> Iterator[Batch]:
    for block in blocks:
        yield Batch(partial(_load_block, block, file), len(block.data), block.paused)


def _load_block(block: Block, file: str, request: Request) -> Rows:
    parsed = _parse(block.data, request.named)
    if parsed is not None and parsed.height == block.lines and _is_exact(parsed, request):
        strings = {name: parsed[name].cast(pl.String) for name in request.read}
        carried: dict[str, Column] = {name: parsed[name] for name in request.keep or ()}
        objects = (
            numbered_lines(block, file)[0]["text"].str.strip_chars(jsontext.SPACE) if request.keep is None else None
        )
        lines = pl.int_range(block.first, block.first + block.lines, eager=True)
        return Rows(lines, strings, carried, lambda: _names(numbered_lines(block, file)[0]["text"]), objects)
    frame, faults = numbered_lines(block, file)
    # A byte order mark starts a line where files were joined with `cat`.
    frame = frame.with_columns(pl.col("text").str.strip_chars(jsontext.SPACE + "\ufeff")).filter(pl.col("text") != "")
    if parsed is None and not _is_valid(block.data):
        broken = [fault(file, line, problem) for line, text in frame.iter_rows() if (problem := _problem(text))]
        frame, faults = _without(frame, broken), faults + broken
    return load_objects(frame, faults, file, request)


def _parse(data: bytes, names: list[str]) -> pl.DataFrame | None:
    """The quick way: polars checks every line and reads the fields, as integers if the first row has them so."""
    try:
        first = json.loads(data[: data.find(b"\n")])
        schema = {name: pl.Int64 if type(first.get(name)) is int else pl.String for name in names}
        return pl.read_ndjson(data, schema=schema or {"": pl.String})
    except (ValueError, AttributeError, RecursionError, pl.exceptions.PolarsError):
        return None


def _is_exact(parsed: pl.DataFrame, request: Request) -> bool:
    """Whether the quick way found every field in every row, and can have changed none."""
    for values in (parsed[name] for name in request.named):
        if values.null_count():
            return False
        if values.dtype == pl.String and (values.str.contains(RESPELLED).any() or values.str.contains("\x00").any()):
            return False
    return True


def _is_valid(data: bytes) -> bool:
    for unusual, usual in STAND_INS.items():
        data = data.replace(unusual, usual)
    try:
        pl.read_ndjson(b"{}\n" + data, schema={"": pl.String})
    except pl.exceptions.PolarsError:
        return False
    return True


def _problem(line: str) -> str | None:
    try:
        return None if isinstance(DECODER.decode(line), dict) else "is not a JSON object"
    except json.JSONDecodeError as error:
        return f"is not valid JSON ({invalid(error)} at column {error.colno})"
    except RecursionError:
        return TOO_DEEP


def invalid(error: json.JSONDecodeError) -> str:
    return error.msg.removesuffix(" at").removesuffix(" starting").lower()


def _without(frame: pl.DataFrame, faults: list[Fault]) -> pl.DataFrame:
    return frame.filter(~pl.col("line").is_in([line for line, _ in faults]))


def load_objects(frame: pl.DataFrame, faults: list[Fault], file: str, request: Request) -> Rows:
    """The exact way, for valid objects in `text`, each with its `line`."""
    members = jsontext.members(frame["text"])
    found = {name: values for name in request.named if (values := _pick(members, name, frame, file)) is not None}
    if request.text in found and (nested := found[request.text].str.contains(r"^[\[{]").fill_null(False)).any():
        problem = f"{request.text!r} holds a list or an object"
        remedy = f"name the text inside it, as in --text-field {request.text}.body"
        faults = faults + [fault(file, line, problem, remedy) for line in frame["line"].filter(nested)]
        frame, found = frame.filter(~nested), {name: values.filter(~nested) for name, values in found.items()}
    return Rows(
        frame["line"],
        {name: jsontext.plain(found[name]) for name in request.read if name in found},
        {name: JsonText(found[name]) for name in request.keep or () if name in found},
        partial(_names, frame["text"]),
        frame["text"] if request.keep is None else None,
        faults,
    )


def _pick(members: pl.DataFrame, wanted: str, frame: pl.DataFrame, file: str) -> pl.Series | None:
    """A field's JSON text. Each row decides for itself which of its keys is meant, whatever batch it is in."""
    keys = members["key"].unique().sort().to_list()

    def column(key: str) -> pl.Series:
        return jsontext.column(members.filter(pl.col("key") == key), frame.height)

    names = spellings(keys, wanted)
    choices = [column(name) for name in names]
    if len(names) > 1:
        doubtful = sum(choice.is_not_null().cast(pl.Int32) for choice in choices) > 1
        if (lines := frame["line"].filter(doubtful & (choices[0].is_null() | (names[0] != wanted)))).len():
            raise ambiguous(place(file, lines[0]), wanted, names)
    for outer, inner in splits(wanted):
        inside = (_pick(jsontext.members(column(name)), inner, frame, file) for name in spellings(keys, outer))
        choices += [values for values in inside if values is not None]
    return pl.select(pl.coalesce(choices)).to_series() if choices else None


def _names(objects: pl.Series, levels: int = 3) -> list[str]:
    members = jsontext.members(objects.head(1000).str.strip_chars(jsontext.SPACE))
    names = []
    for key in members["key"].unique(maintain_order=True).head(100):
        inner = _names(members.filter(pl.col("key") == key)["value"], levels - 1) if levels > 1 else []
        names += [f"{key}.{name}" for name in inner] or [key]
    return names
