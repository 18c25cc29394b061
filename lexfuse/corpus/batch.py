"""What the readers hand on. A reader cuts its input into batches; a worker thread loads each into rows."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Union

import polars as pl

if TYPE_CHECKING:
    import pyarrow as pa

# Large batches score faster, and take about 15 times their size in memory.
BATCH_BYTES = 8_000_000
MAX_THREADS = 4
# Very short rows cost more than their bytes.
BATCH_ROWS = 100_000


@dataclass(frozen=True)
class JsonText:
    """Values as the input spelled them; null where a row lacks the field."""

    values: pl.Series


Column = Union[JsonText, pl.Series, "pa.ChunkedArray"]
Fault = tuple[int, str]  # A line number, and the whole message.


@dataclass(frozen=True)
class Request:
    text: str | None  # The field that holds the text, if that is wanted.
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    keep: tuple[str, ...] | None = ()  # The fields to carry to the output; None is all of them.

    @property
    def needed(self) -> list[str]:
        """What each input must have."""
        return [*([self.text] if self.text else []), *self.required]

    @property
    def read(self) -> list[str]:
        return list(dict.fromkeys([*self.needed, *self.optional]))

    @property
    def named(self) -> list[str]:
        return list(dict.fromkeys([*self.read, *(self.keep or ())]))


@dataclass
class Rows:
    lines: pl.Series  # Where each row starts.
    strings: dict[str, pl.Series]  # The fields to read that were found, by the name asked for.
    carried: dict[str, Column]
    names: Callable[[], list[str]]  # All fields, for a message.
    objects: pl.Series | None = None  # When whole JSON objects are carried: their text, in place of `carried`.
    faults: list[Fault] = field(default_factory=list)
    has_header: bool = False  # No later row can bring another field.


@dataclass(frozen=True)
class Batch:
    load: Callable[[Request], Rows]
    size: int  # In bytes, uncompressed.
    paused: bool = False  # The input's producer has nothing more for now.


def worker_threads() -> int:
    return min(pl.thread_pool_size(), MAX_THREADS)


def batch_bytes() -> int:
    """More than two threads get smaller batches, so that together they take the same memory."""
    return 2 * BATCH_BYTES // max(worker_threads(), 2)


def name_of(path: Path) -> str:
    """A file's name need not be text."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def place(file: str, line: int) -> str:
    unit = "row" if file.lower().endswith((".parquet", ".xlsx", ".xls")) or file.startswith("table ") else "line"
    return f"{file}, {unit} {line}" if line else file


def fault(file: str, line: int, problem: str, remedy: str = "mend it") -> Fault:
    return line, f"{place(file, line)}: {problem}; {remedy}"
