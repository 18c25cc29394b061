"""From a SOURCE to the files that it stands for, within limits of size."""

import gzip
import io
import re
import sys
import zipfile
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path, PurePath
from typing import IO, Any

import pyarrow as pa

from lexfuse.errors import LexfuseError
from lexfuse.io.decoding import decode
from lexfuse.io.spreadsheets import MAX_PACKING_RATIO, XLS_MAGIC, XLSX_MAGIC, check_archive, sheets
from lexfuse.lexicon.grid import Grid
from lexfuse.lexicon.syntax import arrow, delimited, json_entries

MAX_FILE_BYTES = 512 << 20
MAX_FILES = 1_000
BUNDLED = Path(__file__).parent.parent / "data" / "sources.parquet"

_GZIP_MAGIC = b"\x1f\x8b"
# Archives, workbooks, Parquet, JSON and XML, which need no line breaks.
_NOT_LINES = re.compile(rb"PK\x03|\x1f\x8b|\xd0\xcf|PAR1|[\xef\xbb\xbf\xfe\xff\0\s]{0,99}[\[{<]")
_PAPERWORK = re.compile(
    r"(?i)readme|licen[cs]e|^(copying|notice|citation|changelog|changes|authors|thumbs|terms.of.use)\b|credits?\b"
    r"|^(\.|~\$)|\.(md|markdown|rst|pdf|html?|docx?|rtf|bib|png|jpe?g|toml|ini|jar)$"
)


class NotALexicon(LexfuseError):
    """An error in a file that was named by itself; in a folder, a reason to pass the file over."""


@dataclass(frozen=True)
class File:
    origin: str
    path: PurePath
    data: bytes = b""
    content: pa.Table | Grid | None = None  # Set where the data is not text.
    sheet: str = ""  # Set where a workbook has several.

    @cached_property
    def text(self) -> str:
        """With `\\n` ending the lines; empty if the file is not text."""
        if self.content is not None:
            return ""
        try:
            text = decode(self.data, self.origin)
        except LexfuseError as error:
            raise NotALexicon(str(error)) from error
        if "\0" in text:
            raise NotALexicon(f"{self.origin}: is not text, or is UTF-16 with no byte order mark; save it as UTF-8")
        if not text or text.isspace():
            raise NotALexicon(f"{self.origin}: is empty; give a file that holds a lexicon")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return re.sub(r"(?m)^```\w*$", "", text) if text.startswith("```") else text  # Pasted with its code fence.

    @cached_property
    def is_json(self) -> bool:
        named = self.content is None and self.path.suffix.lower() == ".json"
        return named or bool(re.match(r'\s*(?:\{\s*["}]|\[\s*(?:[{"]|\[\s*"))', self.text))

    @cached_property
    def delimiter(self) -> str:
        return "" if self.is_json or not self.text else delimited.find_delimiter(self.text)

    @cached_property
    def grid(self) -> Grid:
        """The file as a table, whatever it was saved as."""
        if isinstance(self.content, Grid):
            return self.content
        if self.content is not None:
            return arrow.to_grid(self.content, self.origin)
        if self.is_json:
            return json_entries.to_grid(self.text, self.origin)
        return delimited.to_grid(self.text, self.origin, self.delimiter)

    @property
    def sha256(self) -> str:
        return sha256(self.data).hexdigest() if self.data else ""


def files_of(source: Any) -> list[list[File]]:
    """A SOURCE's files, in groups: one for each folder, archive or workbook."""
    if hasattr(source, "__arrow_c_stream__"):
        return [[File("the table", PurePath("table"), content=pa.table(source))]]
    if source == "-":
        if sys.stdin.isatty():
            raise LexfuseError("standard input: is a terminal; pipe a lexicon in, or name a file")
        return [_opened(File("standard input", PurePath("stdin"), _read(sys.stdin.buffer, "standard input")))]
    if source == "bundled":
        return [_opened(File("bundled", PurePath("bundled"), BUNDLED.read_bytes()))]
    path = Path(source)
    if not path.exists():
        raise LexfuseError(f"{path}: no such file or folder; check the path")
    groups = _folder(path, depth=3) if path.is_dir() else [_from_disk(path)]
    if not any(groups):
        raise NotALexicon(f"{path}: holds no lexicon; name the folder or file that does")
    return groups


def _folder(folder: Path, depth: int) -> list[list[File]]:
    """Subfolders, which mostly hold translations and older editions, count only where there is no file."""
    entries = sorted(each for each in folder.iterdir() if not _PAPERWORK.search(each.name))
    paths = [each for each in entries if each.is_file()]
    if len(entries) > MAX_FILES or sum(each.stat().st_size for each in paths) > MAX_FILE_BYTES:
        raise LexfuseError(f"{folder}: holds over {MAX_FILES:,} files or {MAX_FILE_BYTES >> 20} MiB; name the files")
    if paths:
        return [[file for each in paths for file in _from_disk(each)]]
    return [group for each in entries if depth and each.is_dir() for group in _folder(each, depth - 1)]


def _from_disk(path: Path) -> list[File]:
    try:
        with path.open("rb") as stream:
            return _opened(File(str(path), path.absolute(), _read(stream, str(path))))
    except OSError as error:
        raise LexfuseError(f"{path}: cannot be read ({error.strerror}); check its permissions") from error


def _read(stream: IO[bytes] | gzip.GzipFile, origin: str, limit: int = MAX_FILE_BYTES) -> bytes:
    pieces: list[bytes] = []
    while piece := stream.read(1 << 20):
        pieces.append(piece)
        if len(piece) == 1 << 20 and b"\n" not in piece and b"\r" not in piece and not _NOT_LINES.match(pieces[0]):
            raise LexfuseError(f"{origin}: has a line longer than 1 MiB; put one entry on each line")
        if (len(pieces) - 1 << 20) + len(piece) > limit:
            raise LexfuseError(f"{origin}: is over the limit of {limit >> 20} MiB; check that it is a lexicon")
    return b"".join(pieces)


def _opened(file: File, packed: bool = False) -> list[File]:
    """Unpack an archive, but not one inside another, and parse what is not text."""
    try:
        if file.data.startswith(_GZIP_MAGIC) and not packed:
            limit = min(MAX_FILE_BYTES, max(MAX_PACKING_RATIO * len(file.data), 16 << 20))
            data = _read(gzip.GzipFile(fileobj=io.BytesIO(file.data)), f"{file.origin}, unpacked", limit)
            return _opened(File(file.origin, PurePath(str(file.path).removesuffix(".gz")), data), packed=True)
        if file.data.startswith(XLSX_MAGIC):
            archive = zipfile.ZipFile(io.BytesIO(file.data))
            if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
                return _sheets(file)
            return [file] if packed else _members(file, archive)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise LexfuseError(f"{file.origin}: is cut off, damaged or locked; download or save it again") from error
    if file.data.startswith(XLS_MAGIC):
        return _sheets(file)
    if file.data.startswith(b"PAR1"):
        return [replace(file, content=arrow.read_parquet(file.data, file.origin))]
    return [file]


def _members(file: File, archive: zipfile.ZipFile) -> list[File]:
    check_archive(archive, file.origin)
    if len(archive.namelist()) > MAX_FILES:
        raise LexfuseError(f"{file.origin}: holds over {MAX_FILES:,} files; unpack it and name the lexicon")
    paths = [PurePath(each) for each in sorted(archive.namelist()) if not each.endswith("/")]
    paths = [each for each in paths if not _PAPERWORK.search(each.name)]
    top = min((len(each.parts) for each in paths), default=0)
    members = (
        File(f"{file.origin}/{each}", file.path.with_suffix("") / each, archive.read(each.as_posix()))
        for each in paths
        if len(each.parts) == top and each.as_posix() in archive.NameToInfo
    )
    return [each for member in members for each in _opened(member, packed=True)]


def _sheets(file: File) -> list[File]:
    grids = {name: Grid.of_rows(file.origin, rows) for name, rows in sheets(file.data, file.origin)}
    grids = {name: grid for name, grid in grids.items() if len(grid)}
    if not grids:
        raise NotALexicon(f"{file.origin}: is empty; give a workbook that holds a lexicon")
    if len(grids) == 1:
        return [replace(file, content=grid) for grid in grids.values()]
    origins = {name: f"{file.origin}, sheet {name}" for name in grids}
    return [
        File(origins[name], file.path, file.data, replace(grid, origin=origins[name]), name)
        for name, grid in grids.items()
    ]
