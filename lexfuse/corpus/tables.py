"""Parquet files, and tables in memory."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import polars as pl

from lexfuse.corpus import batch
from lexfuse.corpus.batch import Batch, Request
from lexfuse.corpus.columns import load_columns, may_hold
from lexfuse.io.header import distinct

if TYPE_CHECKING:
    import pyarrow as pa

SAMPLE_ROWS = 32


def table_batches(tables: Iterable["pa.Table | pl.DataFrame"], file: str, request: Request) -> Iterator[Batch]:
    first = 1
    for table in tables:
        for part in _slices(table):
            in_polars = isinstance(part, pl.DataFrame)
            names, values = (part.columns, part.get_columns()) if in_polars else (part.column_names, part.columns)
            columns = dict(zip(distinct(names), values, strict=True))
            lines = pl.int_range(first, first + len(part), eager=True)
            yield Batch(file, partial(load_columns, columns, lines, [], file, request), _size(part))
            first += len(part)


def _slices(table: Any) -> Iterator[Any]:
    rows = max(1, min(batch.BATCH_ROWS, 3 * batch.batch_bytes() * len(table) // max(1, 2 * _size(table))))
    return (table.slice(start, rows) for start in range(0, max(1, len(table)), rows))


def _size(table: Any) -> int:
    return int(table.estimated_size()) if isinstance(table, pl.DataFrame) else table.nbytes


def parquet_tables(source: Any, file: str, request: Request) -> Iterator["pa.Table"]:
    import pyarrow as pa

    from lexfuse.io.parquet import open_parquet

    with open_parquet(source, file) as parquet:
        schema = parquet.schema_arrow
        empty = pa.Table.from_batches([], schema)
        probe = next(table_batches([empty], file, request)).load()
        # Where a field is missing, all are read, so that the message can list them.
        complete = probe.strings.keys() >= set(request.needed) and probe.carried.keys() >= set(request.keep or ())
        wanted = [name for name in schema.names if may_hold(name, request)]
        columns = wanted if complete and wanted and request.keep is not None else None
        if not parquet.metadata.num_rows:
            yield empty
        for number in range(parquet.num_row_groups):
            rows = _rows_in_a_batch(parquet, number, columns)
            yield from (
                pa.Table.from_batches([part])
                for part in parquet.iter_batches(rows, [number], columns, use_threads=False)
            )


def _rows_in_a_batch(parquet: Any, number: int, columns: list[str] | None) -> int:
    """Repeated texts are stored once, so the stated size can be far too small: measure the first rows too."""
    import pyarrow as pa

    group = parquet.metadata.row_group(number)
    sizes = [group.total_byte_size / max(1, group.num_rows)]
    for sample in islice(parquet.iter_batches(SAMPLE_ROWS, [number], columns, use_threads=False), 1):
        sizes.append(sum(each.nbytes for each in sample.columns if not pa.types.is_dictionary(each.type)) / len(sample))
    return max(1, min(batch.BATCH_ROWS, int(batch.batch_bytes() / max(1, *sizes))))
