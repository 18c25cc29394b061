"""Reading the tables that lexfuse writes, also after a trip through a spreadsheet or a data frame."""

import json
import logging
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexfuse.errors import LexfuseError
from lexfuse.lexicon.adapter import built_in, check_scale
from lexfuse.lexicon.cells import marks, numbers
from lexfuse.lexicon.entries import Entries, check_labels, check_lengths, normal_words, number_lists
from lexfuse.lexicon.grid import NUL_PROBLEM, Grid, mask, matches
from lexfuse.lexicon.inputs import File
from lexfuse.lexicon.merge import Lexicon, merged
from lexfuse.lexicon.native import source_of
from lexfuse.lexicon.options import ReadOptions
from lexfuse.lexicon.own import own_scale
from lexfuse.lexicon.provenance import METADATA_KEY, Provenance, Scale, Source
from lexfuse.lexicon.scales import Floats, described, label_matrix
from lexfuse.lexicon.schema import CONVERTED, LABEL, fused_schema, provenance_of, with_provenance
from lexfuse.lexicon.syntax import json_entries

_HEADER = re.compile(r'(?i)[\t,;|] *"?(lexfuse|lexicon)"? *([\t,;|:]|$)', re.MULTILINE)
_CONVERTED = {"word", "lexicon", "label"}


def stored_table(file: File) -> pa.Table | None:
    """A converted or fused table, or None if the file is neither. Only a converted one may lack its provenance."""
    try:
        if isinstance(file.content, pa.Table):
            return _from_arrow(file.content, file.origin)
        if file.is_json and '"format_version"' in file.text and f'"{METADATA_KEY}"' in file.text:
            stored = json_entries.parse(file.text, file.origin)
            if isinstance(stored, dict) and METADATA_KEY in stored:
                return _from_json(stored, file.origin)
        return _from_grid(file) if not file.text or _HEADER.search(file.text[:5_000]) else None
    except (pa.ArrowException, KeyError, TypeError, AttributeError, OverflowError, UnicodeError) as error:
        raise LexfuseError(f"{file.origin}: a column is missing or of the wrong type; make the table again") from error


def provenance_if_any(table: pa.Table, origin: str) -> Provenance | None:
    return provenance_of(table, origin) if METADATA_KEY.encode() in (table.schema.metadata or {}) else None


def _schema(provenance: Provenance | None, origin: str) -> pa.Schema:
    try:
        for source in provenance.sources if provenance else ():
            check_scale(source.scale)
    except ValueError as error:
        raise LexfuseError(f"{origin}: its lexfuse metadata is damaged ({error}); make the table again") from error
    if provenance and provenance.kind == "fused":
        return fused_schema(source.name for source in provenance.sources)
    return CONVERTED


def _from_arrow(table: pa.Table, origin: str) -> pa.Table | None:
    provenance = provenance_if_any(table, origin)
    schema = _schema(provenance, origin)
    names = set(table.column_names)
    if schema is CONVERTED:
        if not (names >= _CONVERTED and (provenance or pa.types.is_nested(table["label"].type))):
            return None
    elif not names >= set(schema.names):
        return None  # Some columns of a fused table are a list like any other.
    for field in schema:
        if field.name in names:
            table = table.set_column(table.column_names.index(field.name), field, table[field.name].cast(field.type))
    if not table.num_rows:
        raise LexfuseError(f"{origin}: has no rows; give a table that holds a lexicon")
    for name in schema.names[:3]:
        _rows(table, origin).refuse(
            mask(pc.is_null(table[name], nan_is_null=True).combine_chunks()), f"has no {name}; remove the row"
        )
    return table


def _from_json(stored: dict[str, Any], origin: str) -> pa.Table | None:
    provenance = Provenance.from_json(json.dumps(stored[METADATA_KEY]), origin)
    schema, rows = _schema(provenance, origin), stored["rows"]
    types = dict(zip(schema.names, schema.types, strict=True))
    names = rows[0] if rows else schema.names
    table = pa.table({name: pa.array([row.get(name) for row in rows], types.get(name)) for name in names})
    return _from_arrow(with_provenance(table, provenance), origin)


def _from_grid(file: File) -> pa.Table | None:
    headers = ([cell.lower() for cell in row] for row in file.grid.sample[:20])
    top = next(
        (at for at, row in enumerate(headers) if {"word", METADATA_KEY} <= set(row) or set(row) >= _CONVERTED), None
    )
    if top is None:
        return None
    grid, header = file.grid[top + 1 :], file.grid.sample[top]
    if not len(grid):
        raise LexfuseError(f"{file.origin}: has a header but no rows; it may be cut off, so write it again")
    cells = {name.lower(): grid.column(index) for index, name in enumerate(header) if name}
    provenance = _provenance_cell(cells.pop(METADATA_KEY, None), file, grid, len(header))
    if not provenance and not ("label" in cells and matches(cells["label"], r"^\[").all()):
        return None
    schema = _schema(provenance, file.origin)
    fields = {field.name.lower(): field for field in schema}
    typed = {
        fields[name].name if name in fields else name: _typed(each, fields[name].type, grid) if name in fields else each
        for name, each in cells.items()
    }
    table = pa.table(typed)
    return _from_arrow(with_provenance(table, provenance) if provenance else table, file.origin)


def _provenance_cell(cells: pa.Array | None, file: File, grid: Grid, width: int) -> Provenance | None:
    """It is written in the first row, and may have been sorted to any other."""
    filled = [] if cells is None else cells.filter(pc.not_equal(cells, "")).to_pylist()
    if cells is not None and file.delimiter and not file.text.endswith("\n") and grid.widths[-1] < width:
        raise LexfuseError(f"{grid.place(-1)}: stops in the middle of a row; write the table again")
    if not filled:
        return None
    try:
        fields = json.loads(filled[0])
        rows = int(fields.pop("rows", 0))
    except (ValueError, RecursionError) as error:
        raise LexfuseError(f"{grid.place(0)}: its lexfuse metadata is cut off or damaged; write it again") from error
    if rows > len(grid):
        if file.delimiter and not file.text.endswith("\n"):
            raise LexfuseError(f"{grid.place(-1)}: is cut off after {len(grid):,} of {rows:,} rows; write it again")
        logging.getLogger("lexfuse").info(f"{file.origin}: has {len(grid):,} of the {rows:,} rows that were written")
    return Provenance.from_json(json.dumps(fields), file.origin)


def _typed(cells: pa.Array, kind: pa.DataType, grid: Grid) -> pa.Array:
    filled = mask(pc.not_equal(cells, ""))
    if kind == pa.bool_():
        return pa.array(marks(cells))
    if kind == LABEL:
        values = number_lists(cells.filter(filled), grid[filled], "correct it")
    else:
        values = cells.filter(filled) if kind == pa.string() else pa.array(numbers(cells.filter(filled), grid[filled]))
    return values.cast(kind).take(pa.array(filled.cumsum() - 1, mask=~filled))


def _rows(table: pa.Table, origin: str) -> Grid:
    """A grid with no cells, for naming a row in a message."""
    return Grid(origin, pa.nulls(len(table), pa.list_(pa.string())), np.arange(1, len(table) + 1), "entry")


def lexica_in(table: pa.Table, file: File, options: ReadOptions) -> list[Lexicon]:
    """Each lexicon is checked and merged again, since anyone may have edited the table."""
    provenance = provenance_if_any(table, file.origin)
    if provenance and provenance.kind == "fused":
        table, provenance = _as_one_lexicon(table, provenance, file)
    sources = {source.name: source for source in provenance.sources} if provenance else {}
    present = table["lexicon"].unique().to_pylist()
    lexica = []
    for name in dict.fromkeys([*(each for each in sources if each in present), *present]):
        chosen = mask(pc.equal(table["lexicon"], name).combine_chunks())
        rows, places = table.filter(chosen), _rows(table, file.origin)[chosen]
        check_lengths(rows["label"].combine_chunks(), places)
        labels = label_matrix(rows["label"])
        source = sources.get(name) or _unstated_source(name, labels, file, options)
        if name not in sources:
            logging.getLogger("lexfuse").info(
                f"{file.origin}: states no scale for {name}; read as {described(source.scale)}"
            )
        check_labels(labels, source.scale, places)
        words = normal_words(rows["word"].combine_chunks())
        places.refuse(mask(pc.equal(words, "")), "has no word; remove the row")
        places.refuse(matches(words, r"\x00"), NUL_PROBLEM)
        wildcards = matches(words, r".\*$")
        wildcards &= mask(rows["wildcard"].combine_chunks()) if "wildcard" in rows.column_names else False
        lexicon = merged([Entries(words, labels, np.ones(len(rows)), wildcards, len(rows))], source, file.origin)
        lexica.append(replace(lexicon, account="") if len(lexicon.table) == len(rows) else lexicon)
    return lexica


def _as_one_lexicon(table: pa.Table, provenance: Provenance, file: File) -> tuple[pa.Table, Provenance]:
    """A fusion as a source of another: its polarities, under the terms of all that went into it."""
    parts = provenance.sources
    source = Source(
        file.path.stem,
        Scale("real", -1.0, 1.0),
        "fused",
        provenance.settings.get("language"),
        "; ".join(f"{part.name}: {part.licence}" for part in parts),
        any(part.restricted for part in parts),
        " ".join(part.citation for part in parts if part.citation),
        sha256=file.sha256,
    )
    labels = pa.FixedSizeListArray.from_arrays(table["polarity"].combine_chunks(), 1).cast(LABEL)
    columns = [table["word"], pa.repeat(source.name, len(table)), labels, table["wildcard"]]
    return pa.table(columns, CONVERTED.names), Provenance("converted", (source,))


def _unstated_source(name: str, labels: Floats, file: File, options: ReadOptions) -> Source:
    """A table that lost its metadata: a known name gives the scale, and otherwise the width of the labels does."""
    if name in built_in() and not (options.range or options.neutral is not None):
        return source_of(built_in()[name], name, file.sha256)
    width = 0 if np.isnan(labels).any() else labels.shape[1]
    if width == 1:
        scale = own_scale(labels[:, 0], f"{file.origin}, lexicon {name}", options)
    elif width in (2, 3) and labels.min() >= 0 and not options.range:
        scale = Scale("pair", 0.0, 1.0) if width == 2 else Scale("classes")
    else:
        stated = own_scale(np.array([np.nanmin(labels), np.nanmax(labels)]), f"{file.origin}, lexicon {name}", options)
        reach = float(np.nanmax(np.abs(labels - stated.neutral))) or 1.0
        scale = Scale("ratings", *(options.range or (stated.neutral - reach, stated.neutral + reach)), stated.neutral)
    return Source(name, scale, "table", options.language, sha256=file.sha256)
