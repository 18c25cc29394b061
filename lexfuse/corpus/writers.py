"""Tables with one schema, written as Parquet, CSV, TSV or a workbook."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from copy import copy as replica
from itertools import chain
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
import pyarrow as pa

from lexfuse.corpus.columns import as_series, written
from lexfuse.io.spreadsheets import FORMULA, guard, write_sheet

ROW_GROUP_BYTES = 16_000_000
# A spreadsheet reads these as numbers, so they need no guard, and a guard would spoil them for other readers.
NUMBER = r"^[-+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"


def write_parquet(tables: Iterator[pa.Table], stream: IO[bytes], metadata: Mapping[str, str]) -> None:
    import pyarrow.parquet as pq

    first = next(tables)
    # Dictionaries pay only for strings; on ids and scores, trying them takes longer than the writing.
    repetitive = [field.name for field in first.schema if not pa.types.is_primitive(field.type)]
    schema = first.schema.with_metadata(dict(metadata))
    with pq.ParquetWriter(stream, schema, compression="snappy", use_dictionary=repetitive) as writer:
        held, size = [], 0
        for table in chain([first], tables):
            held.append(table)
            size += table.nbytes
            if size >= ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(held))
                held, size = [], 0
        if held:
            writer.write_table(pa.concat_tables(held))


def delimited(tables: Iterable[pa.Table], separator: str) -> Iterator[bytes]:
    guarded = separator == ","
    for number, table in enumerate(tables):
        if number == 0:
            names = [guard(name) if guarded else name for name in table.column_names]
            yield _lines([pl.Series([name]) for name in names], separator)
        yield _lines([_cells(as_series(column), guarded) for column in table.columns], separator)


def _cells(values: pl.Series, guarded: bool) -> pl.Series:
    if values.dtype.is_numeric():
        return values
    values = written(values).replace("", None)
    if not guarded:
        return values
    risky = (values.str.contains(FORMULA) & ~values.str.contains(NUMBER)).fill_null(False)
    return ("'" + values).zip_with(risky, values) if risky.any() else values


def _lines(columns: list[pl.Series], separator: str) -> bytes:
    frame = pl.DataFrame({str(number): column for number, column in enumerate(columns)})
    return frame.write_csv(separator=separator, include_header=False).encode()


def write_workbook(tables: Iterator[pa.Table], stream: IO[bytes], origin: str, metadata: Mapping[str, str]) -> None:
    first = next(tables)
    rows = (
        zip(*(_values(as_series(column)) for column in table.columns), strict=True) for table in chain([first], tables)
    )
    with tempfile.TemporaryDirectory() as folder:
        write_sheet(draft := Path(folder, "draft.xlsx"), first.column_names, chain.from_iterable(rows), origin)
        _copy_described(draft, stream, "; ".join(f"{key}: {value}" for key, value in metadata.items()))


def _copy_described(workbook: Path, stream: IO[bytes], description: str) -> None:
    """Excel shows the description among a file's properties, as its comments."""
    from openpyxl.packaging.core import DocumentProperties
    from openpyxl.xml.constants import ARC_CORE
    from openpyxl.xml.functions import tostring

    with ZipFile(workbook) as source, ZipFile(stream, "w", ZIP_DEFLATED) as copy:
        copy.writestr(ARC_CORE, tostring(DocumentProperties(creator="lexfuse", description=description).to_tree()))
        for part in source.infolist():
            if part.filename != ARC_CORE:
                with source.open(part) as original, copy.open(replica(part), "w") as target:
                    shutil.copyfileobj(original, target)


def _values(values: pl.Series) -> list[Any]:
    if values.dtype == pl.Float32:
        values = values.cast(pl.String).cast(pl.Float64)  # Or 0.1 would show as 0.100000001.
    native = values.dtype.is_integer() or values.dtype.is_float() or values.dtype == pl.Boolean
    return (values if native else written(values)).to_list()
