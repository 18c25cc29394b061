"""Every row of a corpus, unchanged and in order, with computed columns after its own."""

import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

import polars as pl

from lexfuse.corpus.batch import Request, Rows
from lexfuse.corpus.jsonlines import json_lines
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.read import Reading, Totals
from lexfuse.corpus.repeats import SOURCE_ROW, repeated
from lexfuse.io.files import StrPath, check_output, explained, replaced_file
from lexfuse.io.output import json_array, output_format, write_pieces
from lexfuse.progress import Progress, no_progress

if TYPE_CHECKING:
    import pyarrow as pa


# Takes a batch as `read_fields` gives it and returns as many rows, or any number with a `SOURCE_ROW`.
# Called from several threads at once.
Compute = Callable[[pl.DataFrame], pl.DataFrame]
Result = TypeVar("Result")


class Wanted(TypedDict, total=False):
    fields: Sequence[str]  # For `compute`, if they are there.
    required: Sequence[str]
    keep: Sequence[str] | None
    progress: Progress


def append_columns(
    corpora: Sequence[Any],
    compute: Compute,
    options: CorpusOptions,
    *,
    output: StrPath | None = None,
    to: str | None = None,
    metadata: Mapping[str, str] | None = None,
    **wanted: Unpack[Wanted],
) -> Totals:
    """Write to `output`, or else to standard output. `metadata` is stored where the format has room for it."""
    output = output or "-"
    kind = output_format(output, to)
    render: Any = partial(json_lines, keep=wanted.get("keep")) if kind in ("jsonl", "json") else _pack
    reading = _reading(corpora, compute, options, wanted, render)
    named = [corpora] if isinstance(corpora, str | Path) else corpora
    check_output(output, [*named, *(source.content for source in reading.inputs)])
    if kind in ("jsonl", "json"):
        write_pieces(reading if kind == "jsonl" else json_array(reading), output)
    else:
        _write_with_header(reading, kind, output, metadata or {})
    return reading.totals


def appended_table(
    corpora: Sequence[Any],
    compute: Compute,
    options: CorpusOptions,
    *,
    metadata: Mapping[str, str] | None = None,
    **wanted: Unpack[Wanted],
) -> "tuple[pa.Table, Totals]":
    """What `append_columns` would write as Parquet, in memory."""
    import pyarrow as pa

    from lexfuse.corpus.spool import Spool

    reading = _reading(corpora, compute, options, wanted, _pack)
    with tempfile.TemporaryFile() as file:
        spool = Spool(file, reading.request.keep)
        for packed in reading:
            spool.add(packed)
        return pa.concat_tables(spool.tables()).replace_schema_metadata(dict(metadata or {})), reading.totals


def appended_batches(
    corpora: Sequence[Any],
    compute: Compute,
    options: CorpusOptions,
    **wanted: Unpack[Wanted],
) -> Reading[list[dict[str, Any]]]:
    """To show to a person: iterate for a list of records as each batch is ready, then read `.totals`."""

    def records(rows: Rows, computed: pl.DataFrame) -> list[dict[str, Any]]:
        return [json.loads(line) for line in json_lines(rows, computed, wanted.get("keep")).splitlines()]

    return _reading(corpora, compute, options, wanted, records)


def _reading(
    corpora: Sequence[Any],
    compute: Compute,
    options: CorpusOptions,
    wanted: Wanted,
    render: Callable[[Rows, pl.DataFrame], Result],
) -> Reading[Result]:
    def work(frame: pl.DataFrame, rows: Rows) -> Result:
        computed = compute(frame)
        if SOURCE_ROW in computed.columns:
            return render(*repeated(rows, computed, options.text_field or "text"))
        if computed.height != frame.height:
            raise ValueError(f"compute returned {computed.height} rows for {frame.height}")
        return render(rows, computed)

    kept = None if (keep := wanted.get("keep")) is None else tuple(dict.fromkeys(keep))
    request = Request(options.text_field or "text", (*wanted.get("required", ()),), (*wanted.get("fields", ()),), kept)
    return Reading(corpora, request, options, work, wanted.get("progress", no_progress))


def _pack(rows: Rows, computed: pl.DataFrame) -> Any:
    from lexfuse.corpus.spool import pack

    return pack(rows, computed)


def _write_with_header(reading: Reading[Any], kind: str, output: StrPath, metadata: Mapping[str, str]) -> None:
    from lexfuse.corpus.spool import HeaderChanged, Spool
    from lexfuse.corpus.writers import write_rows
    from lexfuse.io.writers import check_sheet, check_sheet_rows

    # Beside the output, as the folder for temporary files is often small, or in memory.
    target, batches = replaced_file(output), iter(reading)
    with explained(output), tempfile.TemporaryFile(dir=target and target.parent) as file:
        spool = Spool(file, reading.request.keep, kind)
        if target and kind != "xlsx":  # A file can be begun again, so it is written while the rows are scored.
            with suppress(HeaderChanged):
                write_rows(spool.tables_so_far(batches), output, kind, metadata)
                return
        rows = 0  # With --unit, more than were read.
        for packed in batches:
            spool.add(packed)
            if kind == "xlsx":
                check_sheet_rows(rows := rows + packed.rows, output)
        if kind == "xlsx":
            check_sheet(spool.tables(), output)
        write_rows(spool.tables(), output, kind, metadata)
