"""Scores added to a table in memory. Its fields are found, read and renamed by the code that does so for files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import polars as pl

from lexfuse.corpus.batch import Request
from lexfuse.corpus.columns import may_hold
from lexfuse.corpus.fields import find_field, renames
from lexfuse.corpus.memory import ORIGIN, as_table, columns_of, rows_of
from lexfuse.corpus.read import as_frame
from lexfuse.corpus.stream import Compute
from lexfuse.scoring.batches import map_batches
from lexfuse.scoring.job import Job

if TYPE_CHECKING:
    import pyarrow as pa

_PANDAS = b"pandas"


def add_columns(
    corpus: Any, job: Job, text_field: str | None, keep: Sequence[str] | None
) -> "pl.DataFrame | pl.LazyFrame | pa.Table | pa.RecordBatch":
    """A polars frame or a record batch comes back as what it was, and anything else as an Arrow table."""
    required = job.fields if job.model and job.model.needs_fields else job.required
    request = Request(text_field or "text", required, job.fields, None if keep is None else tuple(keep))
    compute = job.columns_for
    if isinstance(corpus, pl.LazyFrame):
        return _add_lazily(corpus, compute, request)
    table = as_table(corpus, request.text)
    if not isinstance(table, pl.DataFrame):
        return _add_to_arrow(table, compute, request, job.metadata)
    carried, computed = _carried_and_computed(table.to_dict(), compute, request)
    moves = renames(carried, computed.columns)
    return pl.DataFrame([*(column.alias(moves.get(name, name)) for name, column in carried.items()), *computed])


def _carried_and_computed(
    columns: Mapping[str, Any], compute: Compute, request: Request
) -> tuple[dict[str, Any], pl.DataFrame]:
    rows = rows_of(columns, request)
    frame = as_frame(rows, request, ORIGIN)
    return rows.carried, pl.concat(map_batches(lambda row, texts: compute(frame.slice(row, len(texts))), frame["text"]))


def _add_lazily(frame: pl.LazyFrame, compute: Compute, request: Request) -> pl.LazyFrame:
    """As an expression, so that polars still pushes filters and projections past it."""
    schema, reading = frame.collect_schema(), replace(request, keep=())

    def scores(rows: pl.Series) -> pl.Series:
        return _carried_and_computed(rows.struct.unnest().to_dict(), compute, reading)[1].to_struct()

    carried, computed = _carried_and_computed(schema.to_frame().to_dict(), compute, request)
    read = pl.struct(pl.nth(number) for number, name in enumerate(schema) if may_hold(name, reading))
    moves = renames(carried, computed.columns)
    kept = (find_field(schema, name).alias(moves.get(name, name)) for name in carried)
    # No input field has a computed column's name any more, so the struct can take the first of them.
    holder = computed.columns[0]
    added = read.map_batches(scores, pl.Struct(computed.schema), is_elementwise=True).alias(holder)
    return frame.select(*kept, added).unnest(holder)


def _add_to_arrow(given: Any, compute: Compute, request: Request, metadata: Mapping[str, str]) -> Any:
    """The table's own columns never pass through polars, which would change some of their types."""
    import pyarrow as pa

    table, oldest = pa.table(given), pl.CompatLevel.oldest()
    columns, notes = columns_of(table), dict(table.schema.metadata or {})
    fields = dict(zip(columns, table.schema, strict=True))
    carried, computed = _carried_and_computed(columns, compute, request)
    index = (table.schema.pandas_metadata or {}).get("index_columns", ())
    carried |= {name: columns[name] for name in index if isinstance(name, str) and name in columns}
    moves, scores = renames(carried, computed.columns), computed.to_arrow(compat_level=oldest)
    if _PANDAS in notes:
        notes[_PANDAS] = _pandas_notes(table.schema.pandas_metadata, {name: moves.get(name, name) for name in carried})

    arrays = [each.to_arrow(compat_level=oldest) if isinstance(each, pl.Series) else each for each in carried.values()]
    own = (
        fields.get(name, pa.field(name, array.type)).with_name(moves.get(name, name))
        for name, array in zip(carried, arrays, strict=True)
    )
    notes |= {key.encode(): value for key, value in metadata.items()}
    scored = pa.Table.from_arrays([*arrays, *scores.columns], schema=pa.schema([*own, *scores.schema], notes))
    if isinstance(given, pa.Table):
        return scored
    return pa.RecordBatch.from_arrays([each.combine_chunks() for each in scored.columns], schema=scored.schema)


def _pandas_notes(notes: dict[str, Any], names: Mapping[str, str]) -> str:
    """What `to_pandas` restores the index and the dtypes from, for the columns that stay, under their new names."""
    columns = [
        each | {"field_name": names[old], "name": names[old] if each["name"] == old else each["name"]}
        for each in notes["columns"]
        if (old := each.get("field_name")) in names
    ]
    index = [names.get(each, each) if isinstance(each, str) else each for each in notes["index_columns"]]
    return json.dumps(notes | {"columns": columns, "index_columns": index, "column_indexes": []})
