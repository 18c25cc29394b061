"""A small table that is already complete, written in any of the formats that scores are."""

import sys

import polars as pl
import pyarrow as pa

from lexfuse.corpus import writers
from lexfuse.corpus.columns import written
from lexfuse.corpus.stream import _as_array, _opened, _write, output_format
from lexfuse.files import StrPath
from lexfuse.text.normal import printable


def write_finished(table: pa.Table, output: StrPath, to: str | None = None) -> None:
    """`-` is standard output. The table's metadata is stored where the format has room for it."""
    path = None if output == "-" else output
    kind, frame = output_format(path, to), pl.DataFrame(table)
    metadata = {key.decode(): value.decode() for key, value in (table.schema.metadata or {}).items()}
    if path is None and sys.stdout.isatty():
        frame = frame.with_columns(pl.col(pl.String).map_elements(printable, pl.String)).rename(printable)
    with _opened(path) as stream:
        if kind == "parquet":
            writers.write_parquet(iter([table]), stream, metadata)
        elif kind == "xlsx":
            writers.write_workbook(iter([table]), stream, str(path or "standard output"), metadata)
        elif kind in ("csv", "tsv"):
            _write(writers.delimited([frame.to_arrow()], "," if kind == "csv" else "\t"), stream)
        else:
            frame = frame.with_columns(written(column) for column in frame if column.dtype.is_temporal())
            lines = [frame.write_ndjson().encode()]
            _write(lines if kind == "jsonl" else _as_array(lines), stream)
