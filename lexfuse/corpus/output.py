"""Where rows go: the format that a name stands for, and a stream that is compressed to match."""

import gzip
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from lexfuse.corpus.options import OUTPUT_FORMATS
from lexfuse.corpus.recognise import PACKED_SUFFIXES, format_by_name
from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath, whole_file


def output_format(output: StrPath | None, to: str | None) -> str:
    named = format_by_name(Path(output)) if output else None
    is_device = output is not None and Path(output).exists() and not Path(output).is_file()
    kind = to or (named if output and not is_device else named or "jsonl")
    packing = Path(output or "").suffix.lower()
    if kind not in OUTPUT_FORMATS or packing in (".xls", ".bz2", ".xz"):
        endings = ", ".join(f".{name}" for name in OUTPUT_FORMATS)
        raise LexfuseError(f"{to or output}: is no format to write; end the name in {endings}, or give --to")
    if named in OUTPUT_FORMATS and named != kind and {named, kind} != {"json", "jsonl"}:
        raise LexfuseError(f"{output}: its name says {named} but --to says {kind}; leave out --to")
    if kind in ("parquet", "xlsx") and packing in PACKED_SUFFIXES:
        raise LexfuseError(f"{output}: {kind} is compressed already; leave out {packing}")
    if kind in ("parquet", "xlsx") and output is None and sys.stdout.isatty():
        raise LexfuseError(f"{kind} cannot be shown on a terminal; name a file with -o")
    return kind


@contextmanager
def opened(output: StrPath | None) -> Iterator[IO[bytes]]:
    if output is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    with ExitStack() as stack:
        stream: Any = stack.enter_context(stack.enter_context(whole_file(output)).open("wb"))
        packing = Path(output).suffix.lower()
        if packing == ".gz":
            stream = stack.enter_context(gzip.GzipFile("", "wb", 4, stream, mtime=0))
        elif packing in (".zst", ".zstd"):
            import pyarrow as pa

            stream = stack.enter_context(pa.CompressedOutputStream(stream, "zstd"))
        yield stream


def as_array(pieces: Iterable[bytes]) -> Iterator[bytes]:
    before = b"[\n"
    for piece in filter(None, pieces):
        yield before + piece[:-1].replace(b"\n", b",\n")
        before = b",\n"
    yield b"[]\n" if before == b"[\n" else b"\n]\n"
