"""From what the user named to batches.

A reader is imported when it is needed, which keeps a single line of JSON quick to answer.
"""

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

from lexfuse.corpus import jsonrows
from lexfuse.corpus.batch import Batch, Request, batch_bytes, name_of
from lexfuse.corpus.blocks import line_blocks, with_line_feeds
from lexfuse.corpus.options import INPUT_FORMATS, CorpusOptions
from lexfuse.corpus.recognise import MAGIC, binary_format, ends_lines_in_returns, format_by_name, text_format
from lexfuse.errors import LexfuseError
from lexfuse.io.chunks import Chunk, peek, read_chunks, unpacked
from lexfuse.io.decoding import in_utf8

HEAD_BYTES = 1 << 17
# Files about a folder's tables, which do not make it a folder of documents.
ABOUT = re.compile("(?i)readme|licen[cs]e|notice")


@dataclass
class Input:
    name: str
    content: Any  # A path, a list of documents' paths, a table, or None for standard input.
    size: int | None = None  # On disk, where that is known.
    done: int = 0

    def batches(self, request: Request, options: CorpusOptions) -> Iterator[Batch]:
        """None at all if the input is empty."""
        if self.content is None or isinstance(self.content, Path):
            yield from self._file_batches(request, options)
            return
        from lexfuse.corpus.documents import document_batches
        from lexfuse.corpus.tables import table_batches

        if isinstance(self.content, list):
            batches = document_batches(self.content, self.name, options.encoding)
        else:
            batches = table_batches([self.content], self.name)
        for batch in batches:
            self.done += batch.size
            yield batch

    def _file_batches(self, request: Request, options: CorpusOptions) -> Iterator[Batch]:
        with ExitStack() as stack:
            stream = stack.enter_context(self.content.open("rb")) if self.content else sys.stdin.buffer
            stored, chunks = peek(self._measured(read_chunks(stream, batch_bytes())), 8)
            head, chunks = peek(unpacked(chunks, self.name, batch_bytes()), 8)
            if not (binary := binary_format(head)):
                yield from _text_batches(in_utf8(chunks, self.name, options.encoding), self.name, request, options)
                return
            path = self.content
            if not (path and path.is_file() and stored == head):  # Both formats are read from their end.
                path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
                with path.open("wb") as copy:
                    copy.writelines(chunk.data for chunk in chunks)
            yield from self._binary_batches(path, binary, request)

    def _measured(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            self.done += len(chunk.data)
            yield chunk

    def _binary_batches(self, path: Path, kind: str, request: Request) -> Iterator[Batch]:
        from lexfuse.corpus.sheets import sheet_batches
        from lexfuse.corpus.tables import parquet_tables, table_batches

        if kind == "xlsx":
            yield from sheet_batches(path, self.name, request)
            return
        with path.open("rb") as source:
            for batch in table_batches(parquet_tables(source, self.name, request), self.name):
                self.done = source.tell()
                yield batch


def _text_batches(chunks: Iterator[Chunk], file: str, request: Request, options: CorpusOptions) -> Iterator[Batch]:
    named = options.format or format_by_name(Path(file))
    head, chunks = peek(chunks, HEAD_BYTES, lambda data: b"\n" in data.lstrip())
    if len(head) < HEAD_BYTES and not (head if named == "lines" else head.strip()):
        return iter(())
    if named in MAGIC.values():
        raise LexfuseError(f"{file}: is not {named}; name its format with --input-format")
    if b"\0" in head[:1024] and not (options.format or options.encoding) and head.count(b"\0") > head.count(b"\n"):
        raise LexfuseError(f"{file}: is not text in a known encoding; see --encoding and --input-format")
    if ends_lines_in_returns(head):
        head, chunks = head.replace(b"\r\n", b"\n").replace(b"\r", b"\n"), with_line_feeds(chunks)
    match kind := text_format(head, named, request, options):
        case "jsonl":
            return jsonrows.line_batches(line_blocks(chunks, file), file)
        case "json":
            from lexfuse.corpus.jsonarrays import array_batches

            return array_batches(chunks, file)
        case "lines":
            from lexfuse.corpus.documents import plain_batches

            return plain_batches(line_blocks(chunks, file), file)
    from lexfuse.corpus.delimited import delimited_batches
    from lexfuse.corpus.header import find_layout

    layout = find_layout(head, request.needed, options.quotes is not False, "\t" if kind == "tsv" else ",")
    return delimited_batches(line_blocks(chunks, file), layout, options.quotes, file)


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
    return Input(name_of(path), path, path.stat().st_size if path.is_file() else None)


def _folder(folder: Path, options: CorpusOptions) -> list[Input]:
    """One row for each document; or, where the folder holds tables and no .txt file, those tables in turn."""
    paths = sorted(_visible_files(folder))
    kinds = [format_by_name(path) for path in paths]
    if not paths:
        raise LexfuseError(f"{folder}: has no files; name a folder of text files")
    if options.format:
        return [_file(path) for path in paths]
    as_documents = not set(kinds) - {"lines", None} or any(
        kind == "lines" and not ABOUT.match(path.name) for path, kind in zip(paths, kinds, strict=True)
    )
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
