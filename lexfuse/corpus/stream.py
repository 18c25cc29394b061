"""Every row of a corpus, unchanged and in order, with computed columns after its own."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

import polars as pl

from lexfuse.corpus.batch import Request, Rows
from lexfuse.corpus.jsonlines import json_lines
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.output import as_array, opened, output_format
from lexfuse.corpus.read import Reading, Totals
from lexfuse.io.files import StrPath, check_output, write_all
from lexfuse.progress import Progress, no_progress

if TYPE_CHECKING:
    import pyarrow as pa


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
    with opened(output) as stream:
        if kind == "jsonl":
            write_all(reading, stream)
        elif kind == "json":
            write_all(as_array(reading), stream)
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
            write_all(
                writers.delimited(spool.tables(lambda dtype: dtype == pl.String), "," if kind == "csv" else "\t"),
                stream,
            )
