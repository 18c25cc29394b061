"""Rows set aside until the last one has shown what the header and the types must be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any

import polars as pl
import pyarrow as pa

from lexfuse.corpus import jsontext
from lexfuse.corpus.batch import Column, JsonText, Rows
from lexfuse.corpus.columns import as_json, as_series
from lexfuse.corpus.fields import renames
from lexfuse.corpus.shapes import Shape, dtype_of, shape_of, typed
from lexfuse.errors import LexfuseError

MAX_JSON_FIELDS = 2000
MAX_BATCH_CELLS = 10_000_000  # A batch gets there only if nearly all its cells are empty.
JSON_TEXT = {b"lexfuse": b"json"}  # Marks a spooled column that holds JSON text.


@dataclass
class Field:
    """What the batches so far have held under one name."""

    types: set[pa.DataType] = field(default_factory=set)
    shape: Shape = field(default_factory=dict)
    is_json: bool = False

    @property
    def own_type(self) -> pa.DataType | None:
        """The Arrow type, if the field came with the same one throughout."""
        types = self.types - {pa.null()} or self.types
        return next(iter(types)) if len(types) == 1 and not self.is_json else None


@dataclass(frozen=True)
class Packed:
    data: pa.Buffer
    fields: dict[str, Field]
    ours: int  # How many computed columns end the table.


def pack(rows: Rows, computed: pl.DataFrame) -> Packed:
    """The part of spooling that worker threads can do."""
    carried: dict[str, Column] = rows.carried
    if rows.objects is not None:
        members = jsontext.all_members(rows.objects)
        _check_width(len(keys := jsontext.keys_of(members)), computed.height)
        carried = {key: JsonText(jsontext.column(members, key)) for key in keys}
    fields, arrays, schema = {}, [], []
    for name, column in carried.items():
        values = column.values if isinstance(column, JsonText) else column
        arrays.append(values.to_arrow() if isinstance(values, pl.Series) else values)
        is_json = isinstance(column, JsonText)
        fields[name] = Field(set(), shape_of(values), True) if is_json else Field({arrays[-1].type})
        schema.append(pa.field(name, arrays[-1].type, metadata=JSON_TEXT if is_json else None))
    ours = computed.to_arrow()
    table = pa.Table.from_arrays([*arrays, *ours.columns], schema=pa.schema([*schema, *ours.schema]))
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return Packed(sink.getvalue(), fields, computed.width)


def _check_width(fields: int, rows: int = 1) -> None:
    if fields > MAX_JSON_FIELDS or fields * rows > MAX_BATCH_CELLS:
        raise LexfuseError(
            f"the rows have {fields:,} fields, too many for a table; choose some with --keep, or write JSON Lines"
        )


class Spool:
    def __init__(self, file: IO[bytes], keep: tuple[str, ...] | None) -> None:
        self.file, self.sizes, self.ours = file, list[int](), 0
        self.fields = {name: Field() for name in keep or ()}

    def add(self, packed: Packed) -> None:
        self.file.write(memoryview(packed.data))
        self.sizes.append(packed.data.size)
        self.ours = packed.ours
        for name, new in packed.fields.items():
            known = self.fields.setdefault(name, Field())
            known.types |= new.types
            known.shape |= new.shape
            known.is_json |= new.is_json
        _check_width(sum(each.is_json for each in self.fields.values()))

    def tables(self, holds: Callable[[Any], bool] = lambda dtype: True) -> Iterator[pa.Table]:
        """The batches under one schema. JSON of a type that the output never `holds` stays as the input spelled it."""
        dtypes = {name: each if each is not None and holds(each) else None for name, each in self._dtypes().items()}
        types = {name: typed(pl.Series(dtype=pl.String), dtype).to_arrow().type for name, dtype in dtypes.items()}
        types = {name: types.get(name, known.own_type) for name, known in self.fields.items()}
        for theirs, ours in self._spooled():
            nulls = {each: pa.nulls(len(ours), each) for each in set(types.values())}
            columns = {name: nulls[each] for name, each in types.items()}
            for name, (column, is_json) in theirs.items():
                if name in dtypes:
                    columns[name] = typed(_json_text(column, is_json), dtypes[name]).to_arrow()
                elif column.type == types[name]:
                    columns[name] = column
            moves = renames(columns, ours.column_names)
            names = [moves.get(name, name) for name in columns] + ours.column_names
            yield pa.Table.from_arrays([*columns.values(), *ours.columns], names)

    def _dtypes(self) -> dict[str, Any]:
        """For the fields without an Arrow type of their own. Their typed batches count as JSON too."""
        loose = {name: known for name, known in self.fields.items() if known.own_type is None}
        if any(known.types for known in loose.values()):
            for theirs, _ in self._spooled():
                for name, (column, is_json) in theirs.items():
                    if name in loose and not is_json:
                        loose[name].shape |= shape_of(_json_text(column, is_json))
        return {name: dtype_of(known.shape) for name, known in loose.items()}

    def _spooled(self) -> Iterator[tuple[dict[str, tuple[pa.ChunkedArray, bool]], pa.Table]]:
        """Each batch's carried columns, with whether they hold JSON text, and its computed ones."""
        self.file.seek(0)
        for size in self.sizes:
            table = pa.ipc.open_stream(self.file.read(size)).read_all()
            carried = list(zip(table.schema, table.columns, strict=True))[: -self.ours]
            theirs = {each.name: (column, each.metadata == JSON_TEXT) for each, column in carried}
            yield theirs, table.select(range(len(carried), table.num_columns))


def _json_text(column: pa.ChunkedArray, is_json: bool) -> pl.Series:
    return as_series(column) if is_json else as_json(as_series(column))
