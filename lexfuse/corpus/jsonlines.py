"""Rows as JSON Lines. A row that came as a JSON object goes out as the same bytes, with our fields added."""

import json
import re
from collections.abc import Sequence

import polars as pl

from lexfuse.corpus import jsontext
from lexfuse.corpus.batch import JsonText, Rows
from lexfuse.corpus.columns import as_series
from lexfuse.corpus.fields import renames


def json_lines(rows: Rows, computed: pl.DataFrame, keep: Sequence[str] | None) -> bytes:
    if not computed.height:
        return b""
    if rows.objects is not None:
        opened = _clear_of(rows.objects, computed.columns).str.strip_suffix("}").str.strip_chars_end(jsontext.SPACE)
    else:
        moves = renames(keep or rows.carried, computed.columns)
        values = {
            moves.get(name, name): jsontext.respelled(each.values)
            if isinstance(each, JsonText)
            else jsontext.encode(as_series(each))
            for name, each in rows.carried.items()
        }
        opened = "{" + jsontext.joined(values, computed.height)
    comma = pl.when(pl.col("opened") == "{").then(pl.lit("")).otherwise(pl.lit(","))
    line = pl.concat_str("opened", comma, pl.col("ours").str.strip_prefix("{"), pl.lit("\n"))
    parts = pl.DataFrame({"opened": opened, "ours": computed.to_struct().struct.json_encode()})
    return parts.select(line.str.join("").cast(pl.Binary)).item()


def _clear_of(objects: pl.Series, ours: Sequence[str]) -> pl.Series:
    """Rename the fields that are named like ours, in the rows that have any."""
    suspects = objects.str.contains(rf'"(?:{"|".join(map(_spellings, ours))})"[ \t\r]*:').arg_true()
    if not suspects.len():
        return objects
    members = jsontext.members(objects.gather(suspects))
    # How a key moves depends on the row's other keys of its kind, of which there are few combinations.
    alike = pl.col("key").filter(pl.col("key").str.contains(f"(?:{'|'.join(map(pl.escape_regex, ours))})$"))
    members = members.with_columns(kind=jsontext.encode(members.select(alike.implode().over("row")).to_series()))
    moves = [(kind, *move) for kind in members["kind"].unique() for move in renames(json.loads(kind), ours).items()]
    moved = pl.DataFrame(moves, dict.fromkeys(["kind", "key", "new"], pl.String), orient="row")
    members = members.join(moved, on=["kind", "key"], how="left", maintain_order="left")
    keys = jsontext.encode(members["new"].fill_null(members["key"]))
    rebuilt = members.with_columns(member=keys + ":" + members["value"]).group_by("row", maintain_order=True)
    insides = rebuilt.agg(pl.col("member").str.join(","))["member"]
    return jsontext.patched(objects, suspects, "{" + insides + "}")


def _spellings(name: str) -> str:
    """A pattern for a key however its letters are escaped."""

    def escaped(letter: str) -> str:
        return re.sub("(.{4})", r"\\\\u\1", letter.encode("utf-16-be").hex())

    return "".join(
        f"(?:{pl.escape_regex(json.dumps(letter, ensure_ascii=False)[1:-1])}|(?i:{escaped(letter)}))" for letter in name
    )
