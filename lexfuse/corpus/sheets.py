"""A workbook's sheet as a corpus."""

import datetime
import json
import logging
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, repeat
from typing import Any

import polars as pl

from lexfuse.corpus import batch
from lexfuse.corpus.batch import Batch, Request
from lexfuse.corpus.fields import distinct
from lexfuse.corpus.header import HEAD_ROWS, find_header, note_title
from lexfuse.corpus.jsonrows import load_objects
from lexfuse.io.files import StrPath
from lexfuse.io.spreadsheets import sheet_rows, sheets


def sheet_batches(workbook: StrPath, file: str, request: Request) -> Iterator[Batch]:
    """Rows go on as JSON objects, because a sheet's column too may hold numbers in one row and text in the next."""
    rows = _rows_naming(request.needed, workbook, file)
    head = list(islice(rows, HEAD_ROWS))
    header = find_header(_as_text(head), request.needed)
    note_title(header, _as_text(head), file)
    given = header.names[: _filled(header.names)]
    names, objects, size = distinct(given), [], 0
    for number, row in enumerate(chain(head[header.row + 1 :], rows), header.row + 2):
        if not (width := _filled(row)):
            continue
        if width > len(names):
            names = distinct(given + [""] * (width - len(given)))
        record = dict(zip(names[: max(width, len(given))], chain(row, repeat(None)), strict=False))
        objects.append((number, json.dumps(record, ensure_ascii=False, default=_spelled)))
        size += len(objects[-1][1])
        if size >= batch.batch_bytes():
            yield _batch(objects, size, file)
            objects, size = [], 0
    yield _batch(objects, size, file)


def _rows_naming(wanted: Sequence[str], workbook: StrPath, file: str) -> Iterator[Sequence[Any]]:
    """The first sheet with a wanted field in its header; or else the first with any cells, for the message."""
    for number, (name, rows) in enumerate(sheets(workbook, file)):
        head = list(islice(rows, HEAD_ROWS))
        if find_header(_as_text(head), wanted).known:
            if number:
                logging.getLogger("lexfuse").info(f"{file}: read the sheet {name!r}")
            yield from chain(head, rows)
            return
    yield from sheet_rows(workbook, file)


def _as_text(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


def _filled(cells: Sequence[Any]) -> int:
    """The width of a row without its trailing empty cells."""
    return max((number for number, cell in enumerate(cells, 1) if cell not in (None, "")), default=0)


def _spelled(cell: Any) -> str:
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        cell = cell.date()  # Excel has no other way to hold a date.
    return cell.isoformat() if hasattr(cell, "isoformat") else str(cell)


def _batch(objects: list[tuple[int, str]], size: int, file: str) -> Batch:
    frame = pl.DataFrame(objects, {"line": pl.Int64, "text": pl.String}, orient="row")
    return Batch(partial(load_objects, frame, [], file), size)
