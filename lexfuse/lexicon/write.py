"""Writing a converted or fused table to a file or standard output."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc

from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath, check_output, whole_file, write_all
from lexfuse.io.spreadsheets import FORMULA, MAX_CELL_CHARACTERS, write_sheet
from lexfuse.lexicon import export
from lexfuse.lexicon.options import OUTPUT_FORMATS
from lexfuse.lexicon.provenance import METADATA_KEY
from lexfuse.lexicon.schema import provenance_of
from lexfuse.lexicon.syntax.arrow import as_text

_EXTENSIONS = {".parquet": "parquet", ".pq": "parquet", ".tsv": "tsv", ".tab": "tsv", ".dic": "liwc"}
_EXTENSIONS |= {".json": "json", ".csv": "csv", ".xlsx": "xlsx"}
_BATCH_ROWS = 50_000


def check_target(output: StrPath | None, to: str | None, inputs: Iterable[object] = ()) -> None:
    """`check_output` for a lexicon: it also refuses an unknown format, and knows that `lists` writes two files."""
    inputs = list(inputs)
    if _format(output, to) != "lists":
        check_output(_file(output), inputs)
        return
    for path in _list_paths(output):
        check_output(path if path.parent.exists() else path.parent, inputs)


def write_lexicon(table: pa.Table, output: StrPath | None = None, to: str | None = None) -> None:
    """`to` names the format; otherwise the extension does. Standard output gets TSV."""
    check_target(output, to)
    format, file = _format(output, to), _file(output)
    if format == "lists":
        _write_lists(table, _list_paths(output))
    elif file is None:
        sys.stdout.flush()
        write_all(_chunks(table, format, "standard output"), sys.stdout.buffer)
    else:
        with whole_file(file) as draft, draft.open("wb") as stream:
            stream.writelines(_chunks(table, format, str(file)))


def _file(output: StrPath | None) -> StrPath | None:
    return None if output == "-" else output


def _format(output: StrPath | None, to: str | None) -> str:
    by_extension = "tsv" if output in (None, "-") else _EXTENSIONS.get(Path(output or "").suffix.lower())
    format = to or by_extension
    if format not in OUTPUT_FORMATS:
        problem = f"--to {to}: is not a format" if to else f"{output}: its extension names no format"
        raise LexfuseError(f"{problem}; use --to with one of {', '.join(OUTPUT_FORMATS)}")
    return format


def _list_paths(output: StrPath | None) -> list[Path]:
    if output is None or output == "-":
        raise LexfuseError("--to lists: writes two files; name a folder for them with -o")
    path = Path(output)
    if path.suffix and not path.is_dir():
        return [path.with_stem(f"{path.stem}-{side}") for side in ("positive", "negative")]
    if path.is_file():
        raise LexfuseError(f"{path}: is a file; name a folder for the two lists")
    return [path / "positive-words.txt", path / "negative-words.txt"]


def _write_lists(table: pa.Table, paths: list[Path]) -> None:
    texts = export.word_lists(table)
    paths[0].parent.mkdir(exist_ok=True)
    with ExitStack() as drafts:
        for path, text in zip(paths, texts, strict=True):
            drafts.enter_context(whole_file(path)).write_bytes(text.encode())
    logging.getLogger("lexfuse").info(f"wrote {paths[0]} and {paths[1]}")


def _chunks(table: pa.Table, format: str, origin: str) -> Iterable[bytes]:
    match format:
        case "parquet":
            return [_parquet(table)]
        case "xlsx":
            return [_workbook(table, origin)]
        case "json":
            return _json(table)
        case "tsv" | "csv":
            return _delimited(table, "\t" if format == "tsv" else ",")
    return [{"vader": export.vader, "afinn": export.afinn, "liwc": export.liwc}[format](table).encode()]


def _parquet(table: pa.Table) -> bytes:
    from pyarrow.parquet import write_table

    sink = pa.BufferOutputStream()
    repeating = [f"{field.name}.list.element" if pa.types.is_list(field.type) else field.name for field in table.schema]
    write_table(table, sink, compression="zstd", compression_level=9, use_dictionary=repeating[1:])
    return sink.getvalue().to_pybytes()


def _provenance_cell(table: pa.Table, limit: int) -> str:
    """With the count of rows, by which a reader knows a cut-off file."""
    fields = {**json.loads(provenance_of(table).to_json()), "rows": len(table)}
    while len(json.dumps(fields)) > limit and fields["settings"]:
        longest = max(fields["settings"], key=lambda name: len(json.dumps(fields["settings"][name])))
        logging.getLogger("lexfuse").info(f"dropped the setting {longest}, which is too long for a cell")
        del fields["settings"][longest]
    return json.dumps(fields)


def _delimited(table: pa.Table, delimiter: str) -> Iterator[bytes]:
    for_spreadsheets = delimiter == ","

    def quoted(cells: pa.Array, is_text: bool = True) -> pa.Array:
        if is_text and for_spreadsheets:
            cells = pc.replace_substring_regex(cells, f"({FORMULA})", r"'\1")
        # A semicolon is quoted too, or a spreadsheet that splits there would find a formula after it.
        special = pc.match_substring_regex(cells, '[,;\t"\r\n]' if for_spreadsheets else '[\t"\r\n]')
        wrapped = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        return pc.if_else(special, wrapped, cells).fill_null("")

    provenance = _provenance_cell(table, MAX_CELL_CHARACTERS if for_spreadsheets else 500_000)
    header = delimiter.join(quoted(pa.array([*table.column_names, METADATA_KEY])).to_pylist())
    # Without a byte order mark, Excel takes a CSV for the local code page.
    yield f"{header}\n".encode("utf-8-sig" if for_spreadsheets else "utf-8")
    for start in range(0, len(table), _BATCH_ROWS):
        batch = table.slice(start, _BATCH_ROWS)
        columns = [quoted(as_text(column), column.type == pa.string()) for column in batch.columns]
        last = pa.array([provenance if start == 0 else ""] + [""] * (len(batch) - 1))
        yield _lines(pc.binary_join_element_wise(*columns, quoted(last), delimiter), "\n") + b"\n"


def _lines(rows: pa.Array, joint: str) -> bytes:
    return joint.join(rows.to_pylist()).encode()


def _json(table: pa.Table) -> Iterator[bytes]:
    yield f'{{"{METADATA_KEY}": {provenance_of(table).to_json()},\n"rows": [\n'.encode()
    for start in range(0, len(table), _BATCH_ROWS):
        pieces: list[str | pa.Array] = []
        for name, column in zip(table.column_names, table.slice(start, _BATCH_ROWS).columns, strict=True):
            if column.type == pa.string():
                cells = pa.array(map(json.JSONEncoder(ensure_ascii=False).encode, column.to_pylist()))
            else:
                cells = as_text(column).fill_null("null")
            pieces += [f"{', ' if pieces else '{'}{json.dumps(name)}: ", cells]
        yield b",\n" * bool(start) + _lines(pc.binary_join_element_wise(*pieces, "}", ""), ",\n")
    yield b"\n]}\n"


def _workbook(table: pa.Table, origin: str) -> bytes:
    def cells(column: pa.ChunkedArray) -> list[object]:
        if pa.types.is_floating(column.type):  # By way of text, so that 0.1 does not show as 0.100000001.
            return as_text(column).cast(pa.float64()).to_pylist()
        return (as_text(column) if pa.types.is_nested(column.type) else column).to_pylist()

    provenance = [_provenance_cell(table, MAX_CELL_CHARACTERS), *[None] * (len(table) - 1)]
    with TemporaryDirectory() as folder:
        path = Path(folder, "lexicon.xlsx")
        rows = zip(*map(cells, table.columns), provenance, strict=False)
        write_sheet(path, [*table.column_names, METADATA_KEY], rows, origin)
        return path.read_bytes()
