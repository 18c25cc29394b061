"""A small table that is already complete, written in any of the formats that scores are."""

import polars as pl
import pyarrow as pa

from lexfuse.corpus import writers
from lexfuse.corpus.columns import written
from lexfuse.corpus.output import as_array, opened, output_format
from lexfuse.io.files import StrPath, write_all


def write_finished(table: pa.Table, output: StrPath, to: str | None = None) -> None:
    """`-` is standard output. The table's metadata is stored where the format has room for it."""
    path = None if output == "-" else output
    kind, frame = output_format(path, to), pl.DataFrame(table)
    metadata = {key.decode(): value.decode() for key, value in (table.schema.metadata or {}).items()}
    with opened(path) as stream:
        if kind == "parquet":
            writers.write_parquet(iter([table]), stream, metadata)
        elif kind == "xlsx":
            writers.write_workbook(iter([table]), stream, str(path or "standard output"), metadata)
        elif kind in ("csv", "tsv"):
            write_all(writers.delimited([frame.to_arrow()], "," if kind == "csv" else "\t"), stream)
        else:
            frame = frame.with_columns(written(column) for column in frame if column.dtype.is_temporal())
            lines = [frame.write_ndjson().encode()]
            write_all(lines if kind == "jsonl" else as_array(lines), stream)
