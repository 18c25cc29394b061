"""CSV and TSV. polars reads a block only once it is known to be well formed, as it loses rows to stray quotes."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import polars as pl

from lexfuse.corpus import batch
from lexfuse.corpus.batch import Batch, Fault, fault
from lexfuse.corpus.blocks import MAX_ROW_BYTES, NOT_TEXT, UNDECODED, Block, has_undecoded
from lexfuse.corpus.columns import load_columns
from lexfuse.corpus.fields import distinct
from lexfuse.corpus.header import NO_SEPARATOR, Layout, cell_reader, note_title
from lexfuse.errors import LexfuseError

# A pattern for more columns than this outgrows the regular expression engine's cache.
MAX_QUICK_COLUMNS = 100
# Past so many passes over the same lines, stray quotes are too many to skip.
MAX_REREADINGS = 20
QUOTES_REMEDY = "mend it, or give --no-quotes if quotes are just text in this file"


def delimited_batches(blocks: Iterable[Block], layout: Layout, quotes: bool | None, file: str) -> Iterator[Batch]:
    if not layout.header.names or "\ufffd" in "".join(layout.header.names):
        raise LexfuseError(f"{file}: has no readable header; see --encoding and --input-format")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    note_title(layout.header, layout.rows, file)
    names, records = distinct(layout.header.names), Records(layout, quotes, file)
    held, first, awaited = bytearray(), 1, 0
    for block in chain(blocks, [None]):
        held += block.data if block else b""
        while first <= layout.lines and held:
            del held[: held.index(b"\n") + 1]
            first += 1
        paused = bool(block and block.paused)
        while len(held) >= awaited or block is None or paused:
            end = held.find(b"\n", max(awaited, 2 * batch.batch_bytes())) + 1 or len(held)
            whole = end == len(held)
            frame, faults, used = records.read(bytes(held[:end]), first, (whole and not block) or end > MAX_ROW_BYTES)
            first += held.count(b"\n", 0, used)
            del held[:used]
            # Where a quoted cell is still open, doubling keeps the time linear in its length.
            awaited = 0 if used else min(2 * end, MAX_ROW_BYTES + 1)
            lines, *cells = frame.get_columns()
            if used or paused or block is None:
                columns = dict(zip(names, cells, strict=True))
                yield Batch(partial(load_columns, columns, lines, faults, file), used, paused)
            if not held or (whole and not used):
                break


class Records:
    def __init__(self, layout: Layout, quotes: bool | None, file: str) -> None:
        self.separator, self.width, self.file = layout.separator, len(layout.header.names), file
        self.quoted, self.spaced = quotes is not False, layout.spaced
        self.wary = quotes is None
        self.schema = {str(number): pl.String for number in range(self.width)}
        separator = f"\\u{ord(self.separator):04x}"
        cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{separator}]*)' if self.quoted else rf"[^\r\n{separator}]*"
        self.well_formed = rf"\A(?:{cell}(?:{separator}{cell}){{{self.width - 1}}}\r?\n)*\z"
        # Two quotes that are just text make valid CSV of all the rows between them. Such a cell gives itself away
        # by holding a line break and a tab, in a TSV, or else two lines that start as rows do, with an id.
        numbered = rf"\n[0-9]+{separator}[^\n]*"
        self.joins_rows = r"\t[^\t\n]*\n|\n[^\n]*\t" if self.separator == "\t" else numbered * 2

    def read(self, data: bytes, first: int, last: bool) -> tuple[pl.DataFrame, list[Fault], int]:
        """The whole records in `data`, each after its line number; the bad ones; and the bytes they use."""
        end = self._end_outside_quotes(data)
        if end and (frame := self._quickly(data[:end], first)) is not None:
            return frame, [], end
        # The lines after the last quote can close no cell, and there may be very many of them.
        end = data.find(b"\n", data.rfind(b'"')) + 1 if self.quoted and b'"' in data else len(data)
        return self._carefully(data[:end], first, last)

    def _end_outside_quotes(self, data: bytes) -> int:
        end, quotes = len(data), data.count(b'"') if self.quoted else 0
        for _ in range(1000):
            if quotes % 2 == 0:
                return end
            start = data.rfind(b"\n", 0, data.rfind(b'"', 0, end)) + 1
            end, quotes = start, quotes - data.count(b'"', start, end)
        return 0

    def _quickly(self, data: bytes, first: int) -> pl.DataFrame | None:
        if self.spaced or not 1 < self.width <= MAX_QUICK_COLUMNS:
            return None
        try:
            if not pl.Series([data]).cast(pl.String).str.contains(self.well_formed).item():
                return None
            # Under a header of our own, the data's first bytes cannot pass for a byte order mark or compression.
            header = self.separator.join(self.schema).encode() + b"\n"
            quote = '"' if self.quoted else None
            frame = pl.read_csv(header + data, separator=self.separator, quote_char=quote, schema=self.schema)
        except pl.exceptions.PolarsError:
            return None
        frame = frame.fill_null("")
        lines = pl.int_range(first, first + frame.height)
        if frame.height != data.count(b"\n"):
            if self.wary and any(cells.str.contains(self.joins_rows).any() for cells in frame):
                return None
            breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)).cast(pl.Int64)
            lines += breaks.cum_sum() - breaks
        filled = pl.any_horizontal(pl.exclude("line") != "")
        return frame.select(lines.alias("line"), pl.all()).filter(filled)

    def _carefully(self, data: bytes, first: int, last: bool) -> tuple[pl.DataFrame, list[Fault], int]:
        text = data.decode("utf-8", "surrogateescape")
        lines, undecoded = io.StringIO(text, "\n").readlines(), has_undecoded(text)
        feed = Feed(lines)
        reader = cell_reader(feed, self.separator, self.quoted, self.spaced, strict=True)
        rows, faults, rewound = [], [], 0
        while (start := feed.at) < len(lines):
            try:
                cells = next(reader)
                if len(cells) < self.width and not "".join(cells).strip():
                    cells = []
                problem = self._problem(cells, lines[start : feed.at])
            except csv.Error as error:
                if "end of data" in str(error) and not last:
                    break
                stray = "a carriage return outside quotes", "mend it"
                problem = stray if "new-line" in str(error) else ("a quote is stray or never closed", QUOTES_REMEDY)
            if problem:
                rewound += feed.at - start - 1
                feed.at = start + 1  # The lines that a stray quote took in may be good rows.
            elif undecoded and any(map(UNDECODED.search, cells)):
                problem = NOT_TEXT
            elif any(cells) or self.separator == NO_SEPARATOR:
                rows.append([first + start, *(cells or [""])[: self.width]])
            if problem:
                faults.append(fault(self.file, first + start, *problem))
            if rewound > MAX_REREADINGS * len(lines):
                raise LexfuseError(faults[0][1])
        rest = "".join(lines[start:]).encode("utf-8", "surrogateescape")
        return pl.DataFrame(rows, {"line": pl.Int64, **self.schema}, orient="row"), faults, len(data) - len(rest)

    def _problem(self, cells: list[str], lines: list[str]) -> tuple[str, str] | None:
        if any(cells[self.width :]) or (len(cells) < self.width and any(cells)):
            remedy = "mend it, or quote the cells that hold a separator or a line break"
            return f"has {len(cells)} cell{'s' * (len(cells) > 1)} under a header of {self.width}", remedy
        like_rows = len(lines) > 1 and all(
            line.count(self.separator) >= self.width - 1 for line in lines if line.strip()
        )
        if self.wary and like_rows and any(re.search(self.joins_rows, cell) for cell in cells):
            return "a quote joins lines that each look like a row", "say which is meant with --quotes or --no-quotes"
        return None


class Feed:
    """Lines for `csv.reader` that can be wound back."""

    def __init__(self, lines: list[str]) -> None:
        self.lines, self.at = lines, 0

    def __iter__(self) -> "Feed":
        return self

    def __next__(self) -> str:
        if self.at == len(self.lines):
            raise StopIteration
        self.at += 1
        return self.lines[self.at - 1]
