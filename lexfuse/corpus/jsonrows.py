"""JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from functools import cache, partial

import polars as pl

from lexfuse.corpus import jsontext
from lexfuse.corpus.batch import Batch, Fault, JsonText, Request, Rows, fault, place
from lexfuse.corpus.blocks import Block, numbered_lines
from lexfuse.corpus.fields import ambiguous, spellings, splits

# What polars makes of a value that is no string when asked for a string: 1.50 comes back as "1.5".
RESPELLED = r"(?s)^(?:-?[0-9][0-9.]*|true|false|\{.*\}|\[.*\])$"
# Python writes these and polars refuses them. No stand-in makes a broken line valid.
STAND_INS = {b"NaN": b"[]", b"-Infinity": b"[]", b"Infinity": b"[]", b"\\ud": b"\\u0", b"\\uD": b"\\u0"}
DECODER = json.JSONDecoder(parse_int=len, parse_float=len)  # Only checks: the values are not used.
TOO_DEEP = "is nested more than about 1,000 levels deep"


def line_batches(blocks: Iterable[Block], file: str) -> Iterator[Batch]:
    for block in blocks:
        yield Batch(partial(_load_block, block, file), len(block.data), block.paused)


def _load_block(block: Block, file: str, request: Request) -> Rows:
    parsed = _parse(block.data, request.named)
    if parsed is not None and parsed.height == block.lines and (rows := _load_parsed(parsed, block, file, request)):
        return rows
    frame, faults = _objects(block, file)
    if parsed is None and not _is_valid(block.data):
        broken = [fault(file, line, problem) for line, text in frame.iter_rows() if (problem := _problem(text))]
        frame, faults = frame.filter(~pl.col("line").is_in([line for line, _ in broken])), faults + broken
    return load_objects(frame, faults, file, request)


def _objects(block: Block, file: str) -> tuple[pl.DataFrame, list[Fault]]:
    frame, faults = numbered_lines(block, file)
    # A byte order mark starts a line where files were joined with `cat`.
    text = pl.col("text").str.strip_chars(jsontext.SPACE + "\ufeff")
    return frame.with_columns(text).filter(pl.col("text") != ""), faults


def _parse(data: bytes, names: list[str]) -> pl.DataFrame | None:
    """The quick way: polars checks every line and reads the fields, as integers if the first row has them so."""
    try:
        first = json.loads(data[: data.find(b"\n")])
        schema = {name: pl.Int64 if type(first.get(name)) is int else pl.String for name in names}
        return pl.read_ndjson(data, schema=schema or {"": pl.String})
    except (ValueError, AttributeError, RecursionError, pl.exceptions.PolarsError):
        return None


def _load_parsed(parsed: pl.DataFrame, block: Block, file: str, request: Request) -> Rows | None:
    """Only the rows in which polars missed a field, or may have changed one, go the exact way."""
    objects = cache(lambda: _objects(block, file)[0])
    rows = Rows(
        pl.int_range(block.first, block.first + block.lines, eager=True),
        {name: parsed[name].cast(pl.String) for name in request.read},
        {name: parsed[name] for name in request.keep or ()},
        lambda: _names(objects()["text"]),
        objects()["text"] if request.keep is None else None,
    )
    doubtful = (
        pl.select(pl.any_horizontal(False, *(_in_doubt(parsed[name]) for name in request.named))).to_series().arg_true()
    )
    if not doubtful.len():
        return rows
    # Past this, each field was found in some row, and few rows are read twice.
    if doubtful.len() > parsed.height // 2 or (exact := load_objects(objects()[doubtful], [], file, request)).faults:
        return None
    absent = pl.Series(dtype=pl.String).clear(doubtful.len())
    for name, strings in rows.strings.items():
        rows.strings[name] = jsontext.patched(strings, doubtful, exact.strings.get(name, absent))
    for name in rows.carried:
        spelled = column.values if isinstance(column := exact.carried.get(name), JsonText) else absent
        rows.carried[name] = JsonText(jsontext.patched(jsontext.encode(parsed[name]), doubtful, spelled))
    return rows


def _in_doubt(values: pl.Series) -> pl.Series:
    if values.dtype != pl.String:
        return values.is_null()
    # It turns half a surrogate pair into NUL.
    return (values.str.contains(RESPELLED) | values.str.contains("\x00", literal=True)).fill_null(True)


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
