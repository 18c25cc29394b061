"""Parquet files and Arrow tables."""

import pyarrow as pa
import pyarrow.compute as pc

from lexfuse.errors import LexfuseError
from lexfuse.lexicon.grid import Grid

MAX_ROWS = 10_000_000
MAX_UNPACKED_BYTES = 1 << 30


def read_parquet(data: bytes, origin: str) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(data))
        unpacked = sum(file.metadata.row_group(each).total_byte_size for each in range(file.num_row_groups))
        if file.metadata.num_rows > MAX_ROWS or unpacked > MAX_UNPACKED_BYTES:
            limits = f"{MAX_ROWS:,} rows or {MAX_UNPACKED_BYTES >> 20:,} MiB unpacked"
            raise LexfuseError(f"{origin}: is over the limit of {limits}; check that it is a lexicon")
        return file.read()
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise LexfuseError(f"{origin}: is a cut-off or damaged Parquet file; download or write it again") from error


def to_grid(table: pa.Table, origin: str) -> Grid:
    if not table.num_rows or not table.num_columns:
        raise LexfuseError(f"{origin}: has no rows; give a table that holds a lexicon")
    return Grid.of_columns(origin, table.column_names, [as_text(column) for column in table.columns], "row")


def as_text(column: pa.ChunkedArray) -> pa.Array:
    """Floats get the fewest digits that read back as the same value, and lists JSON's brackets."""
    cells = column.combine_chunks()
    try:
        if pa.types.is_floating(cells.type):  # `0.0`, or a reader that samples rows takes the column for integers.
            text = cells.cast(pa.string())
            is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
            return pc.if_else(is_whole, pc.binary_join_element_wise(text, ".0", ""), text)
        if not pa.types.is_nested(cells.type):
            return cells.cast(pa.string())
        return pc.binary_join_element_wise("[", pc.binary_join(cells.cast(pa.list_(pa.string())), ", "), "]", "")
    except pa.ArrowException:
        return pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())
