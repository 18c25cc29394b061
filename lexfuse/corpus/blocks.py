"""Chunks cut again so that each holds whole, numbered lines."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import polars as pl

from lexfuse.corpus import batch
from lexfuse.corpus.batch import Fault, fault
from lexfuse.errors import LexfuseError
from lexfuse.io.chunks import Chunk

MAX_ROW_BYTES = 128 << 20
NOT_TEXT = "has bytes that do not fit the file's encoding", "name the encoding with --encoding"
UNDECODED = re.compile("[\udc80-\udcff]")  # What `surrogateescape` makes of such bytes.


class Block(NamedTuple):
    data: bytes  # Ends in a line feed.
    first: int
    lines: int
    paused: bool = False


def line_blocks(chunks: Iterable[Chunk], file: str) -> Iterator[Block]:
    first = 1
    for data, paused in _whole_lines(chunks):
        if len(data) > MAX_ROW_BYTES:
            raise too_long(file, first)
        for block in _few_lines(data, first, paused):
            yield block
            first += block.lines


def has_undecoded(text: str) -> bool:
    """Many times quicker than a search for UNDECODED."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def too_long(file: str, line: int) -> LexfuseError:
    return LexfuseError(fault(file, line, f"the row is longer than {MAX_ROW_BYTES >> 20} MiB", "split it")[1])


def _whole_lines(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    pieces: list[bytes] = []
    size = 0
    for data, paused in chunks:
        end = data.rfind(b"\n") + 1
        if end or size > MAX_ROW_BYTES:
            yield Chunk(b"".join([*pieces, memoryview(data)[:end]]), paused)
            pieces, size = [], 0
        elif paused:
            yield Chunk(b"", paused)
        pieces.append(data[end:])
        size += len(pieces[-1])
    if size:
        yield Chunk(b"".join([*pieces, b"\n"]))


def _few_lines(data: bytes, first: int, paused: bool) -> Iterator[Block]:
    lines = data.count(b"\n")
    if lines <= batch.BATCH_ROWS:
        yield Block(data, first, lines, paused)
        return
    cut = data.rfind(b"\n", 0, len(data) // 2) + 1 or data.find(b"\n") + 1
    yield from _few_lines(data[:cut], first, False)
    yield from _few_lines(data[cut:], first + data.count(b"\n", 0, cut), paused)


def with_line_feeds(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """For files whose lines end in a carriage return alone."""
    after_return = False
    for data, paused in chunks:
        rest = data.removeprefix(b"\n") if after_return else data
        after_return = data.endswith(b"\r") if data else after_return
        yield Chunk(rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n"), paused)


def numbered_lines(block: Block, file: str) -> tuple[pl.DataFrame, list[Fault]]:
    """Each `line` number and its `text`, and a fault for each line that is not text."""
    numbers = pl.int_range(block.first, block.first + block.lines, eager=True)
    try:
        # The line put in front keeps polars from taking a text that starts with "x^" for compressed data.
        return pl.DataFrame({"line": numbers, "text": pl.read_lines(b"\n" + block.data).to_series()[1:]}), []
    except pl.exceptions.ComputeError:
        texts = [_text(line) for line in block.data.split(b"\n")[:-1]]
        frame = pl.DataFrame({"line": numbers, "text": pl.Series(texts, dtype=pl.String)})
        return frame.drop_nulls(), [fault(file, line, *NOT_TEXT) for line in numbers.filter(frame["text"].is_null())]


def _text(line: bytes) -> str | None:
    try:
        return line.decode().removesuffix("\r")
    except UnicodeDecodeError:
        return None
