"""Telling formats apart by name and content."""

import re
from pathlib import Path

from lexfuse.corpus.batch import Request
from lexfuse.corpus.options import INPUT_FORMATS, CorpusOptions

SUFFIXES = {".ndjson": "jsonl", ".tab": "tsv", ".pq": "parquet", ".xls": "xlsx", ".txt": "lines"}
SUFFIXES |= {f".{name}": name for name in INPUT_FORMATS if name != "lines"}
PACKED_SUFFIXES = (".gz", ".zst", ".zstd", ".bz2", ".xz")
MAGIC = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}

STRING = rb'"(?:[^"\\\n]|\\.)*"'
# An array of objects or of strings, an empty one, or a brace on a line of its own.
NOT_LINE_BY_LINE = rb'\s*(?:\[\s*(?:\{\s*["}]|' + STRING + rb"\s*[,\]]|\]?\s*$)|\{[ \t\r]*\n)"
OBJECT = rb"\s*\{\s*(?:" + STRING + rb"\s*:|\})"
MEANT_AS_JSON = rb"""\s*(?:\{\s*["']|\[\s*["\[{])"""


def unpacked_name(path: Path) -> Path:
    return Path(path.stem) if path.suffix.lower() in PACKED_SUFFIXES else path


def format_by_name(path: Path) -> str | None:
    return SUFFIXES.get(unpacked_name(path).suffix.lower())


def binary_format(head: bytes) -> str | None:
    return next((kind for magic, kind in MAGIC.items() if head.startswith(magic)), None)


def text_format(head: bytes, named: str | None, request: Request, options: CorpusOptions) -> str:
    """`named` is what the user or the file's name says. Only the user overrules the content."""
    if options.format and options.format != "json":
        return options.format
    if re.match(NOT_LINE_BY_LINE, head) or (named == "json" and head.lstrip().startswith(b"[")):
        return "json"
    if named in ("json", "jsonl") or re.match(OBJECT, head):
        return "jsonl"
    return named if named in ("csv", "tsv") else _table_or_lines(head, named == "lines", request, options)


def _table_or_lines(head: bytes, is_txt: bool, request: Request, options: CorpusOptions) -> str:
    """Anything can be read as lines, so a table or broken JSON must not pass for them and get wrong scores."""
    from lexfuse.corpus.header import find_layout

    layout = find_layout(head, request.needed, options.quotes is not False, ",")
    header = layout.header
    # Sentences have commas too, but with a space after them.
    like_names = not layout.spaced and not any(name.startswith(" ") or len(name) > 64 for name in header.names)
    is_heading = header.row <= 5 if len(header.names) > 1 else header.row == 0 and not is_txt
    if header.known and (layout.is_even or (like_names and is_heading)):
        return "csv"
    if not is_txt and any(re.match(MEANT_AS_JSON, line) for line in head.split(b"\n", 5)[:5]):
        return "jsonl"
    has_fields = bool(options.text_field or request.required)
    if is_txt:
        return "csv" if layout.is_even and like_names and (has_fields or layout.separator == "\t") else "lines"
    return "csv" if has_fields or (layout.is_even and like_names) else "lines"


def ends_lines_in_returns(head: bytes) -> bool:
    """As Excel for the Mac long saved them."""
    return bool(re.match(rb"[^\r\n]*\r+[^\r\n]", head)) and head.count(b"\r") > head.count(b"\n")
