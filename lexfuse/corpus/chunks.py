"""An input's bytes, unpacked and in UTF-8, as they arrive."""

import codecs
import io
import os
import re
import select
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import chain
from typing import IO, Any, NamedTuple

from lexfuse.corpus import batch
from lexfuse.errors import LexfuseError
from lexfuse.io.decoding import encoding_of

# How long a batch waits to be filled from a pipe.
PATIENCE_SECONDS = 0.2
PACKINGS = {rb"\x1f\x8b": "gzip", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": "zstd", rb"BZh[1-9]1AY": "bz2"}
PACKINGS[rb"\xfd7zXZ"] = "lzma"
# Accented letters, curly quotes and emoji in UTF-8, which no Windows-1252 text spells on purpose.
SURELY_UTF8 = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f[\x80-\xbf]")
SAMPLE_BYTES = 256


class Chunk(NamedTuple):
    data: bytes
    paused: bool = False  # Nothing more can be read without waiting.


def read_chunks(stream: IO[bytes]) -> Iterator[Chunk]:
    if os.name != "posix" or stream.seekable():
        return (Chunk(data) for data in iter(lambda: stream.read(batch.batch_bytes()), b""))
    return _pipe_chunks(stream.fileno())


def _pipe_chunks(pipe: int) -> Iterator[Chunk]:
    pieces: list[bytes] = []
    size, deadline = 0, 0.0
    while piece := os.read(pipe, min(batch.batch_bytes(), 1 << 20)):
        if not pieces:
            deadline = time.monotonic() + PATIENCE_SECONDS
        pieces.append(piece)
        size += len(piece)
        paused = not select.select([pipe], [], [], max(0.0, deadline - time.monotonic()))[0]
        if paused or size >= batch.batch_bytes():
            yield Chunk(b"".join(pieces), paused)
            pieces, size = [], 0
    yield Chunk(b"".join(pieces))


def peek(chunks: Iterator[Chunk], size: int, enough: Callable[[bytes], bool] = bool) -> tuple[bytes, Iterator[Chunk]]:
    """The first `size` bytes, or `enough` of them if the producer pauses, and all the chunks again."""
    first = Chunk(b"")
    for chunk in chunks:
        first = Chunk(first.data + chunk.data, chunk.paused)
        if len(first.data) >= size or (chunk.paused and enough(first.data)):
            break
    return first.data[:size], chain(iter([first]), chunks)


def unpacked(chunks: Iterator[Chunk], file: str) -> Iterator[Chunk]:
    head, chunks = peek(chunks, 8)
    packing = next((name for magic, name in PACKINGS.items() if re.match(magic, head)), None)
    return _unpack(io.BufferedReader(_Stream(chunks)), packing, file) if packing else chunks


def _unpack(packed: IO[bytes], packing: str, file: str) -> Iterator[Chunk]:
    if packing == "zstd":
        import pyarrow as pa

        stream = pa.CompressedInputStream(packed, "zstd")
    else:
        stream = import_module(packing).open(packed)
    try:
        yield from (Chunk(data) for data in iter(lambda: stream.read(batch.batch_bytes()), b""))
    except Exception as error:  # Each codec has errors of its own.
        raise LexfuseError(f"{file}: its {packing} data is cut off or damaged; get the whole file again") from error


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Iterator[Chunk]) -> None:
        self.pieces = (memoryview(chunk.data) for chunk in chunks if chunk.data)
        self.rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.rest = self.rest or next(self.pieces, self.rest)
        size = min(len(buffer), len(self.rest))
        buffer[:size], self.rest = self.rest[:size], self.rest[size:]
        return size


def in_utf8(chunks: Iterator[Chunk], encoding: str | None, file: str) -> Iterator[Chunk]:
    """Undecodable bytes stay invalid, so that the reader can name their line."""
    head, chunks = peek(chunks, 4)
    if encoding is None and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf_16"
    chunks = _recoded(chunks, encoding, file) if encoding else _settled(chunks, file)
    _, chunks = peek(chunks, len(codecs.BOM_UTF8))
    data, paused = next(chunks)
    return chain(iter([Chunk(data.removeprefix(codecs.BOM_UTF8), paused)]), chunks)


def _settled(chunks: Iterator[Chunk], file: str) -> Iterator[Chunk]:
    """The first text that is not ASCII settles the encoding, however late it comes."""
    for chunk in chunks:
        if beyond := None if chunk.data.isascii() else re.search(rb"[\x80-\xff]", chunk.data):
            break
        yield chunk
    else:
        return
    at = beyond.start()
    head, chunks = peek(chain(iter([chunk]), chunks), at + SAMPLE_BYTES, lambda data: b"\n" in data[at:])
    sample, encoding = head[at:].partition(b"\n")[0], "utf_8"
    try:
        codecs.utf_8_decode(sample, "strict", len(sample) < SAMPLE_BYTES)
    except UnicodeDecodeError:
        with suppress(LexfuseError):
            encoding = encoding_of(b" " + sample, file)
    del chunk, head, beyond
    yield from chunks if encoding == "utf_8" else _recoded(_unmixed(chunks, file), encoding, file)


def _unmixed(chunks: Iterator[Chunk], file: str) -> Iterator[Chunk]:
    tail = b""
    for chunk in chunks:
        if SURELY_UTF8.search(text := tail + chunk.data):
            raise LexfuseError(
                f"{file}: mixes UTF-8 with other bytes; give --encoding cp1252, or utf-8 to find the bad lines"
            )
        tail = text[-2:]
        yield chunk


def _recoded(chunks: Iterator[Chunk], encoding: str, file: str) -> Iterator[Chunk]:
    try:
        b"\n".decode(encoding, "ignore")
    except LookupError as error:
        raise LexfuseError(f"{encoding!r} is not a text encoding; give one such as cp1251 or shift_jis") from error
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    try:
        for data, paused in chunks:
            yield Chunk(decoder.decode(data).encode("utf-8", "surrogatepass"), paused)
        yield Chunk(decoder.decode(b"", final=True).encode("utf-8", "surrogatepass"))
    except UnicodeError as error:
        raise LexfuseError(
            f"{file}: is cut off, or is not {encoding} text; name its encoding with --encoding"
        ) from error
