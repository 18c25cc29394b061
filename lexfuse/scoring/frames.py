"""Scores added to a frame that is already in memory, which keeps its kind and its own columns."""

from collections.abc import Sequence
from typing import Any, TypeVar

import polars as pl

from lexfuse.corpus.fields import field_names, find_field, renames
from lexfuse.corpus.stream import Compute
from lexfuse.errors import LexfuseError, MissingField

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)


def add_to_polars(frame: Frame, compute: Compute, inputs: dict[str, pl.Expr], keep: Sequence[str] | None) -> Frame:
    """Of a lazy frame, nothing is computed until it is collected, and then in the batches that polars cuts."""
    schema = frame.collect_schema()
    if isinstance(frame, pl.DataFrame):
        ready = compute(frame.select(**inputs))
        computed, scores = ready.schema, pl.lit(ready.to_struct())
    else:
        computed = compute(pl.DataFrame(schema=dict.fromkeys(inputs, pl.String))).schema
        scores = pl.struct(column.alias(name) for name, column in inputs.items()).map_batches(
            lambda rows: compute(rows.struct.unnest()).to_struct(), pl.Struct(computed), is_elementwise=True
        )
    kept = {name: pl.nth(number) for number, name in enumerate(schema)}
    if keep is not None:
        kept = {name: find_field(schema, name) for name in keep}
    moved = renames(kept, computed)
    carried = (column.alias(moved.get(name, name)) for name, column in kept.items())
    # No input field has a computed column's name any more, so the struct can take the first of them.
    holder = computed.names()[0]
    return frame.select(*carried, scores.alias(holder)).unnest(holder)


def add_to_arrow(table: Any, compute: Compute, inputs: dict[str, pl.Expr], keep: Sequence[str] | None) -> Any:
    """The table's own columns never pass through polars, which would change some of their types."""
    import pyarrow as pa

    scores = compute(pl.DataFrame(table).select(**inputs)).to_arrow(compat_level=pl.CompatLevel.oldest())
    if unknown := [name for name in keep or () if name not in table.column_names]:
        raise MissingField("the table", unknown[0], table.column_names, "keep some of those")
    kept = table if keep is None else table.select(keep)
    moved = renames(kept.column_names, scores.column_names)
    fields = [*(field.with_name(moved.get(field.name, field.name)) for field in kept.schema), *scores.schema]
    columns = [*kept.columns, *(column.combine_chunks() for column in scores.columns)]
    return type(table).from_arrays(columns, schema=pa.schema(fields, table.schema.metadata))


def string_inputs(
    schema: pl.Schema, text_field: str | None, required: Sequence[str], optional: Sequence[str]
) -> dict[str, pl.Expr]:
    names = {name.casefold() for name in field_names(schema)}
    wanted = {"text": text_field} | {
        name: name for name in (*required, *optional) if name in required or name.casefold() in names
    }
    inputs = {name: find_field(schema, field) for name, field in wanted.items()}
    if schema.to_frame().select(inputs["text"]).dtypes[0].is_nested():
        raise LexfuseError(f"the table: {text_field or 'text'!r} holds lists or records; name a field of text")
    return {name: field.cast(pl.String) for name, field in inputs.items()}
