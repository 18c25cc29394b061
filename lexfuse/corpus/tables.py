"""Inputs that already have columns: Parquet, tables in memory, plain lines and folders of documents."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from lexfuse.corpus import batch, jsontext
from lexfuse.corpus.batch import Batch, Column, Fault, Request, Rows, fault
from lexfuse.corpus.blocks import MAX_ROW_BYTES, NOT_TEXT, Block, numbered_lines
from lexfuse.corpus.chunks import Chunk, in_utf8, unpacked
from lexfuse.corpus.fields import distinct, field_names, field_path, folded
from lexfuse.errors import LexfuseError

if TYPE_CHECKING:
    import pyarrow as pa


def load_columns(
    columns: Mapping[str, Any], lines: pl.Series, faults: list[Fault], file: str, request: Request
) -> Rows:
    """The columns are polars series or Arrow arrays. Those only carried stay as they are, to keep their types."""
    converted = {name: as_series(values) for name, values in columns.items() if _may_hold(name, request)}
    schema = {name: converted[name].dtype if name in converted else None for name in columns}
    paths = {name: path for name in request.named if (path := field_path(schema, name, file))}
    found = {name: _inner(converted[path[0]], path[1:]) for name, path in paths.items()}
    if request.text in found and found[request.text].dtype.is_nested():
        raise LexfuseError(f"{file}: {request.text!r} holds lists or objects; name a text inside it with --text-field")
    carried: dict[str, Column] = dict(columns) if request.keep is None else {}
    for name in request.keep or ():
        if name in found:
            carried[name] = columns[paths[name][0]] if len(paths[name]) == 1 else found[name]
    strings = {name: as_strings(found[name], file) for name in request.read if name in found}

    def names() -> list[str]:
        return field_names({name: as_series(values).dtype for name, values in columns.items()})

    return Rows(lines, strings, carried, names, faults=faults)


def _may_hold(name: str, request: Request) -> bool:
    return any(f"{folded(wanted)}.".startswith(f"{folded(name)}.") for wanted in request.named)


def _inner(values: pl.Series, path: Sequence[str]) -> pl.Series:
    for name in path:
        values = values.struct.unnest()[name]
    return values


def as_series(values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    import pyarrow as pa

    if isinstance(values.type, pa.BaseExtensionType):
        values = pa.chunked_array([chunk.storage for chunk in values.chunks], values.type.storage_type)
    if pa.types.is_decimal256(values.type):
        values = values.cast(pa.string())
    return pl.Series(values)


def as_strings(values: pl.Series, file: str) -> pl.Series:
    """Text as it is, dates as ISO 8601, and anything else as JSON spells it."""
    if values.dtype == pl.Binary:
        try:
            return values.cast(pl.String)
        except pl.exceptions.PolarsError as error:
            raise LexfuseError(f"{file}: a field holds bytes that are not UTF-8 text; name another") from error
    return written(values)


def written(values: pl.Series) -> pl.Series:
    if isinstance(values.dtype, pl.Datetime):
        return values.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if values.dtype.time_zone else ""))
    if values.dtype.is_nested() or values.dtype in (pl.Binary, pl.Duration, pl.Time):
        return jsontext.plain(jsontext.encode(values))
    return values.cast(pl.String)


def table_batches(tables: Iterable["pa.Table | pl.DataFrame"], file: str) -> Iterator[Batch]:
    first = 1
    for table in tables:
        for part in _slices(table):
            in_polars = isinstance(part, pl.DataFrame)
            names, values = (part.columns, part.get_columns()) if in_polars else (part.column_names, part.columns)
            lines = pl.int_range(first, first + len(part), eager=True)
            yield Batch(
                partial(load_columns, dict(zip(distinct(names), values, strict=True)), lines, [], file), _size(part)
            )
            first += len(part)


def _slices(table: Any) -> Iterator[Any]:
    if len(table) > 1 and (len(table) > batch.BATCH_ROWS or _size(table) > 1.5 * batch.BATCH_BYTES):
        yield from _slices(table.slice(0, len(table) // 2))
        yield from _slices(table.slice(len(table) // 2))
    else:
        yield table


def _size(table: Any) -> int:
    return int(table.estimated_size()) if isinstance(table, pl.DataFrame) else table.nbytes


def parquet_tables(source: Any, file: str, request: Request) -> Iterator["pa.Table"]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # A buffer makes pyarrow read a page at a time, however large the file's row groups.
        parquet = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
        schema = parquet.schema_arrow
        empty = pa.Table.from_batches([], schema)
        probe = next(table_batches([empty], file)).load(request)
        complete = probe.strings.keys() >= set(request.needed) and probe.carried.keys() >= set(request.keep or ())
        wanted = [name for name in schema.names if _may_hold(name, request)]
        if not parquet.metadata.num_rows:
            yield empty
        for number in range(parquet.num_row_groups):
            group = parquet.metadata.row_group(number)
            # Repeated texts are stored once, so the stated size can be far too small.
            rows = min(8192, max(1, batch.BATCH_BYTES * group.num_rows // max(1, group.total_byte_size)))
            columns = wanted if complete and wanted and request.keep is not None else None
            yield from _gathered(parquet.iter_batches(rows, [number], columns, use_threads=False))
    except (pa.ArrowException, OSError) as error:
        raise LexfuseError(f"{file}: is cut off, or is not Parquet; get the whole file again") from error


def _gathered(parts: Iterable["pa.RecordBatch"]) -> Iterator["pa.Table"]:
    import pyarrow as pa

    held, size = [], 0
    for part in parts:
        held.append(part)
        size += part.nbytes
        if size > batch.BATCH_BYTES / 2:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)


def plain_batches(blocks: Iterable[Block], file: str) -> Iterator[Batch]:
    def load(block: Block, request: Request) -> Rows:
        frame, faults = numbered_lines(block, file)
        return load_columns({request.text or "text": frame["text"]}, frame["line"], faults, file, request)

    return (Batch(partial(load, block), len(block.data), block.paused) for block in blocks)


def document_batches(paths: Sequence[Path], folder: str, encoding: str | None) -> Iterator[Batch]:
    held, size = [], 0
    for number, path in enumerate(paths, 1):
        held.append(path)
        size += path.stat().st_size if path.exists() else 0
        if size >= batch.BATCH_BYTES or len(held) >= batch.BATCH_ROWS or number == len(paths):
            yield Batch(partial(_load_documents, held, folder, encoding), size)
            held, size = [], 0


def _load_documents(paths: Sequence[Path], folder: str, encoding: str | None, request: Request) -> Rows:
    names, texts, faults = [], [], []
    for path in paths:
        name = os.fsencode(path).decode("utf-8", "backslashreplace")
        try:
            texts.append(_document(path, name, encoding))
            names.append(name)
        except LexfuseError as error:
            faults.append((0, str(error)))
        except OSError as error:
            faults.append(fault(name, 0, f"cannot be read ({error.strerror})"))
    columns = {"path": pl.Series(names, dtype=pl.String), request.text or "text": pl.Series(texts, dtype=pl.String)}
    return load_columns(columns, pl.zeros(len(names), pl.Int64, eager=True), faults, folder, request)


def _document(path: Path, name: str, encoding: str | None) -> str:
    data = bytearray()
    with path.open("rb") as stream:
        chunks = (Chunk(piece) for piece in iter(lambda: stream.read(1 << 16), b""))
        for chunk in in_utf8(unpacked(chunks, name), encoding, name):
            data += chunk.data
            if len(data) > MAX_ROW_BYTES:
                raise LexfuseError(f"{name}: is longer than {MAX_ROW_BYTES >> 20} MiB; split it")
    if b"\0" in data or data.startswith(b"%PDF-"):
        raise LexfuseError(f"{name}: is not plain text; move it out of the folder")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise LexfuseError(fault(name, data.count(b"\n", 0, error.start) + 1, *NOT_TEXT)[1]) from error
