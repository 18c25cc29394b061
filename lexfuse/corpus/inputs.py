"""From what the user named to batches: which inputs there are, and the format of each."""

import glob
import logging
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from lexfuse.corpus import jsonrows, tables
from lexfuse.corpus.batch import Batch, Request
from lexfuse.corpus.blocks import line_blocks, with_line_feeds
from lexfuse.corpus.chunks import Chunk, in_utf8, peek, read_chunks, unpacked
from lexfuse.corpus.delimited import delimited_batches
from lexfuse.corpus.header import find_layout
from lexfuse.corpus.jsonarrays import array_batches
from lexfuse.corpus.options import INPUT_FORMATS, CorpusOptions
from lexfuse.errors import LexfuseError

SUFFIXES = {".ndjson": "jsonl", ".tab": "tsv", ".pq": "parquet", ".xls": "xlsx", ".txt": "lines"}
SUFFIXES |= {f".{name}": name for name in INPUT_FORMATS if name != "lines"}
PACKED_SUFFIXES = (".gz", ".zst", ".zstd", ".bz2", ".xz")
MAGIC = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
HEAD_BYTES = 1 << 17


def format_by_name(path: Path) -> str | None:
    return SUFFIXES.get((Path(path.stem) if path.suffix.lower() in PACKED_SUFFIXES else path).suffix.lower())


@dataclass
class Input:
    name: str
    content: Any  # A path, a list of documents' paths, a table, or None for standard input.
    size: int | None = None  # On disk, where that is known.
    done: int = 0
    empty: bool = False

    def batches(self, request: Request, options: CorpusOptions) -> Iterator[Batch]:
        if isinstance(self.content, list):
            return self._counted(tables.document_batches(self.content, self.name, options.encoding))
        if self.content is None or isinstance(self.content, Path):
            return self._file_batches(request, options)
        return self._counted(tables.table_batches([self.content], self.name))

    def _counted(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self.done += batch.size
            yield batch

    def _file_batches(self, request: Request, options: CorpusOptions) -> Iterator[Batch]:
        with ExitStack() as stack:
            stream = stack.enter_context(self.content.open("rb")) if self.content else sys.stdin.buffer
            raw, chunks = peek(self._measured(read_chunks(stream)), 8)
            head, chunks = peek(unpacked(chunks, self.name), 8)
            named = options.format or format_by_name(Path(self.name))
            binary = next((kind for magic, kind in MAGIC.items() if head.startswith(magic)), None)
            if not binary:
                if head and named in MAGIC.values():
                    raise LexfuseError(f"{self.name}: is not {named}; name its format with --input-format")
                yield from self._text_batches(in_utf8(chunks, options.encoding, self.name), named, request, options)
                return
            path = self.content
            if not (path and path.is_file() and raw == head):  # Both formats are read from their end.
                path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
                with path.open("wb") as copy:
                    copy.writelines(chunk.data for chunk in chunks)
            if binary == "xlsx":
                from lexfuse.corpus.sheets import sheet_batches

                self.size = None
                yield from sheet_batches(path, self.name, request)
            else:
                source = stack.enter_context(path.open("rb"))
                for batch in tables.table_batches(tables.parquet_tables(source, self.name, request), self.name):
                    self.done = source.tell()
                    yield batch

    def _measured(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            self.done += len(chunk.data)
            yield chunk

    def _text_batches(
        self, chunks: Iterator[Chunk], named: str | None, request: Request, options: CorpusOptions
    ) -> Iterator[Batch]:
        head, chunks = peek(chunks, HEAD_BYTES, lambda data: b"\n" in data.lstrip())
        self.empty = len(head) < HEAD_BYTES and not (head if named == "lines" else head.strip())
        if self.empty:
            return iter(())
        if b"\0" in head[:1024] and not (options.format or options.encoding) and head.count(b"\0") > head.count(b"\n"):
            raise LexfuseError(f"{self.name}: is not text in a known encoding; see --encoding and --input-format")
        if re.match(rb"[^\r\n]*\r+[^\r\n]", head) and head.count(b"\r") > 2 * head.count(b"\n"):
            head, chunks = head.replace(b"\r\n", b"\n").replace(b"\r", b"\n"), with_line_feeds(chunks)
        kind = options.format if options.format not in (None, "json") else _recognise(head, named, request, options)
        if kind == "json":
            return array_batches(chunks, self.name)
        blocks = line_blocks(chunks, self.name)
        if kind == "jsonl":
            return jsonrows.line_batches(blocks, self.name)
        if kind == "lines":
            return tables.plain_batches(blocks, self.name)
        layout = find_layout(head, request.needed, options.quotes is not False, "\t" if kind == "tsv" else ",")
        if not layout.header.names or "\ufffd" in "".join(layout.header.names):
            raise LexfuseError(f"{self.name}: has no readable header; see --encoding and --input-format")
        return delimited_batches(blocks, layout, options.quotes, self.name)


def _recognise(head: bytes, named: str | None, request: Request, options: CorpusOptions) -> str:
    # One object a line never starts with a bracket, or with a brace on its own.
    if re.match(rb'\s*(?:\[\s*(?:\{\s*["}]|\]\s*$|$)|\{[ \t\r]*\n)', head):
        return "json"
    if named in ("json", "jsonl"):
        return "json" if named == "json" and head.lstrip().startswith(b"[") else "jsonl"
    if re.match(rb'\s*\{\s*(?:"[^"\n]*"\s*:|\})', head):
        return "jsonl"
    if named in ("csv", "tsv"):
        return named
    layout = find_layout(head, request.needed, options.quotes is not False, ",")
    if layout.header.known and (
        layout.is_even or (layout.header.row == 0 and layout.header.names[0][-1:] != " " and named is None)
    ):
        return "csv"
    if named == "lines":
        return "lines"
    if any(re.match(rb"""\s*(?:\{\s*["']|\[\s*["\[{])""", line) for line in head.split(b"\n", 5)[:5]):
        return "jsonl"  # Broken or unusual JSON must get a message, not a score for each line.
    return "csv" if layout.is_even or options.text_field or request.required else "lines"


def list_inputs(corpora: Sequence[Any], options: CorpusOptions) -> list[Input]:
    if options.format not in (None, *INPUT_FORMATS):
        raise LexfuseError(f"{options.format!r} is not a corpus format; choose from {', '.join(INPUT_FORMATS)}")
    inputs = []
    for number, corpus in enumerate(corpora, 1):
        if not isinstance(corpus, str | os.PathLike):
            inputs.append(Input(f"table {number}", _as_table(corpus)))
        elif corpus == "-":
            inputs.append(Input("standard input", None))
        else:
            for path in expand(Path(corpus)):
                inputs += _folder(path, options) if path.is_dir() else [_file(path)]
    return inputs


def expand(path: Path) -> list[Path]:
    """A path that exists, or the matches of a pattern that no shell has expanded."""
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not matches:
        raise LexfuseError(f"{path}: no such file or folder; check the name")
    return matches


def _as_table(corpus: Any) -> Any:
    if isinstance(corpus, pl.DataFrame | pl.LazyFrame):
        return corpus.lazy().collect()
    import pyarrow as pa

    return pa.table(corpus)


def _file(path: Path) -> Input:
    return Input(
        os.fsencode(path).decode("utf-8", "backslashreplace"), path, path.stat().st_size if path.is_file() else None
    )


def _folder(folder: Path, options: CorpusOptions) -> list[Input]:
    """One row for each document; or, where the folder holds tables and no .txt file, those tables in turn."""
    paths = sorted(_visible_files(folder))
    kinds = [format_by_name(path) for path in paths]
    if not paths:
        raise LexfuseError(f"{folder}: has no files; name a folder of text files")
    if options.format:
        return [_file(path) for path in paths]
    as_documents = "lines" in kinds or not any(kinds)
    chosen = {path: (kind in ("lines", None)) == as_documents for path, kind in zip(paths, kinds, strict=True)}
    if left := [path for path in paths if not chosen[path]]:
        what = "documents" if as_documents else "tables"
        logging.getLogger("lexfuse").info(
            f"{folder}: read as {what}, without {len(left):,} other file(s) such as {left[0]}"
        )
    paths = [path for path in paths if chosen[path]]
    if not as_documents:
        return [_file(path) for path in paths]
    return [Input(str(folder), paths, sum(path.stat().st_size for path in paths if path.exists()))]


def _visible_files(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name in ("Thumbs.db", "desktop.ini", "__MACOSX", "_SUCCESS"):
            continue
        if not path.is_dir():
            if path.is_file() or not path.exists():  # A dead link is reported; a named pipe would block.
                yield path
        elif path.resolve() not in (seen := above | {folder.resolve()}):
            yield from _visible_files(path, seen)
