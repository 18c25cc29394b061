"""Plain text: a row for each line of a file, or for each file of a folder."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from lexfuse.corpus import batch
from lexfuse.corpus.batch import Batch, Request, Rows, fault, name_of
from lexfuse.corpus.blocks import MAX_ROW_BYTES, NOT_TEXT, Block, numbered_lines
from lexfuse.corpus.columns import load_columns
from lexfuse.errors import LexfuseError
from lexfuse.io.chunks import Chunk, unpacked
from lexfuse.io.decoding import in_utf8


def plain_batches(blocks: Iterable[Block], file: str) -> Iterator[Batch]:
    def load(block: Block, request: Request) -> Rows:
        frame, faults = numbered_lines(block, file)
        return load_columns({request.text or "text": frame["text"]}, frame["line"], faults, file, request)

    return (Batch(partial(load, block), len(block.data), block.paused) for block in blocks)


def document_batches(paths: Sequence[Path], folder: str, encoding: str | None) -> Iterator[Batch]:
    held, size = [], 0
    for number, path in enumerate(paths, 1):
        held.append(path)
        size += path.stat().st_size if path.exists() else 0
        if size >= batch.batch_bytes() or len(held) >= batch.BATCH_ROWS or number == len(paths):
            yield Batch(partial(_load_documents, held, folder, encoding), size)
            held, size = [], 0


def _load_documents(paths: Sequence[Path], folder: str, encoding: str | None, request: Request) -> Rows:
    names, texts, faults = [], [], []
    for path in paths:
        name = name_of(path)
        try:
            texts.append(_document(path, name, encoding))
            names.append(name)
        except LexfuseError as error:
            faults.append((0, str(error)))
        except OSError as error:
            faults.append(fault(name, 0, f"cannot be read ({error.strerror})"))
    columns = {"path": pl.Series(names, dtype=pl.String), request.text or "text": pl.Series(texts, dtype=pl.String)}
    return load_columns(columns, pl.zeros(len(names), pl.Int64, eager=True), faults, folder, request)


def _document(path: Path, name: str, encoding: str | None) -> str:
    data = bytearray()
    with path.open("rb") as stream:
        chunks = (Chunk(piece) for piece in iter(lambda: stream.read(1 << 16), b""))
        for chunk in in_utf8(unpacked(chunks, name, 1 << 16), name, encoding):
            data += chunk.data
            if len(data) > MAX_ROW_BYTES:
                raise LexfuseError(f"{name}: is longer than {MAX_ROW_BYTES >> 20} MiB; split it")
    if b"\0" in data or data.startswith(b"%PDF-"):
        raise LexfuseError(f"{name}: is not plain text; move it out of the folder")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise LexfuseError(fault(name, data.count(b"\n", 0, error.start) + 1, *NOT_TEXT)[1]) from error
