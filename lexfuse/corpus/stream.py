"""Every row of a corpus, unchanged and in order, with computed columns after its own."""

import gzip
import json
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

import polars as pl

from lexfuse.corpus.batch import Request, Rows
from lexfuse.corpus.jsonlines import json_lines
from lexfuse.corpus.options import OUTPUT_FORMATS, CorpusOptions
from lexfuse.corpus.read import Reading, Totals
from lexfuse.corpus.recognise import PACKED_SUFFIXES, format_by_name
from lexfuse.errors import LexfuseError
from lexfuse.files import StrPath, check_output, whole_file
from lexfuse.progress import Progress, no_progress

if TYPE_CHECKING:
    import pyarrow as pa

__all__ = ["Compute", "Totals", "append_columns", "appended_batches", "appended_table", "output_format"]

# Takes a batch as `read_fields` gives it and returns as many rows. Called from several threads at once.
Compute = Callable[[pl.DataFrame], pl.DataFrame]
Result = TypeVar("Result")


def append_columns(
    corpora: Sequence[Any],
    compute: Compute,
    options: CorpusOptions,
    *,
    fields: Sequence[str] = (),
    keep: Sequence[str] | None = None,
    output: StrPath | None = None,
    to: str | None = None,
    metadata: Mapping[str, str] | None = None,
    progress: Progress = no_progress,
) -> Totals:
    """Write to `output`, or else to standard output. `metadata` is stored where the format has room for it."""
    output = None if output == "-" else output
    kind = output_format(output, to)
    render: Any = partial(json_lines, keep=keep) if kind in ("jsonl", "json") else _pack
    reading = _reading(corpora, compute, options, fields, keep, progress, render)
    named = [corpora] if isinstance(corpora, str | Path) else corpora
    check_output(output, [*named, *(source.content for source in reading.inputs)])
    with _opened(output) as stream:
        if kind == "jsonl":
            _write(reading, stream)
        elif kind == "json":
            _write(_as_array(reading), stream)
        else:
            _write_with_header(reading, kind, stream, output, metadata or {})
    return reading.totals


def appended_table(
    corpora: Sequence[Any],
    compute: Compute,
    options: CorpusOptions,
    *,
    fields: Sequence[str] = (),
    keep: Sequence[str] | None = None,
    metadata: Mapping[str, str] | None = None,
    progress: Progress = no_progress,
) -> "tuple[pa.Table, Totals]":
    """What `append_columns` would write as Parquet, in memory."""
    import pyarrow as pa

    reading = _reading(corpora, compute, options, fields, keep, progress, _pack)
    with _spooled(reading, None) as spool:
        return pa.concat_tables(spool.tables()).replace_schema_metadata(dict(metadata or {})), reading.totals


def appended_batches(
    corpora: Sequence[Any],
    compute: Compute,
    options: CorpusOptions,
    *,
    fields: Sequence[str] = (),
    keep: Sequence[str] | None = None,
    progress: Progress = no_progress,
) -> Reading[list[dict[str, Any]]]:
    """To show to a person: iterate for a list of records as each batch is ready, then read `.totals`."""

    def records(rows: Rows, computed: pl.DataFrame) -> list[dict[str, Any]]:
        return [json.loads(line) for line in json_lines(rows, computed, keep).splitlines()]

    return _reading(corpora, compute, options, fields, keep, progress, records)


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


def _reading(
    corpora: Sequence[Any],
    compute: Compute,
    options: CorpusOptions,
    fields: Sequence[str],
    keep: Sequence[str] | None,
    progress: Progress,
    render: Callable[[Rows, pl.DataFrame], Result],
) -> Reading[Result]:
    def work(frame: pl.DataFrame, rows: Rows) -> Result:
        computed = compute(frame)
        if computed.height != frame.height:
            raise ValueError(f"compute returned {computed.height} rows for {frame.height}")
        return render(rows, computed)

    kept = None if keep is None else tuple(dict.fromkeys(keep))
    return Reading(corpora, Request(options.text_field or "text", (), tuple(fields), kept), options, work, progress)


def _pack(rows: Rows, computed: pl.DataFrame) -> Any:
    from lexfuse.corpus.spool import pack

    return pack(rows, computed)


@contextmanager
def _spooled(reading: Reading[Any], folder: Path | None) -> Iterator[Any]:
    from lexfuse.corpus.spool import Spool

    with tempfile.TemporaryFile(dir=folder) as file:
        spool = Spool(file, reading.request.keep)
        for packed in reading:
            spool.add(packed)
        yield spool


def _write_with_header(
    reading: Reading[Any], kind: str, stream: IO[bytes], output: StrPath | None, metadata: Mapping[str, str]
) -> None:
    from lexfuse.corpus import writers

    # Beside the output, as the folder for temporary files is often small, or in memory.
    to_file = output is not None and (Path(output).is_file() or not Path(output).exists())
    with _spooled(reading, Path(output).resolve().parent if output and to_file else None) as spool:
        if kind == "parquet":
            writers.write_parquet(spool.tables(), stream, metadata)
        elif kind == "xlsx":
            writers.write_workbook(
                spool.tables(lambda dtype: not dtype.is_nested()), stream, str(output or "standard output"), metadata
            )
        else:
            _write(
                writers.delimited(spool.tables(lambda dtype: dtype == pl.String), "," if kind == "csv" else "\t"),
                stream,
            )


@contextmanager
def _opened(output: StrPath | None) -> Iterator[IO[bytes]]:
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


def _write(pieces: Iterable[bytes], stream: IO[bytes]) -> None:
    for piece in pieces:
        # Unbuffered standard output may take only part of a piece.
        rest = memoryview(piece)
        while rest:
            rest = rest[stream.write(rest) :]
        stream.flush()


def _as_array(pieces: Iterable[bytes]) -> Iterator[bytes]:
    before = b"[\n"
    for piece in filter(None, pieces):
        yield before + piece[:-1].replace(b"\n", b",\n")
        before = b",\n"
    yield b"[]\n" if before == b"[\n" else b"\n]\n"
