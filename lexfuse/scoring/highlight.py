"""Texts cut at their matches, for showing to a person."""

from collections.abc import Iterator
from typing import Any

import polars as pl

_STRETCHES = pl.List(pl.Struct({"text": pl.String, "value": pl.Float64}))


def highlighted(texts: pl.Series, scores: pl.DataFrame) -> pl.DataFrame:
    """With each text in `pieces`, those in a match with its value, and all further `category_matches` as one."""
    rows = zip(texts.fill_null(""), scores["matches"].to_list(), strict=True)
    pieces = pl.Series("pieces", [list(_stretches(text, found or [])) for text, found in rows], _STRETCHES)
    lists = (column for column in scores if isinstance(column.dtype, pl.List) and column.name != "matches")
    counted = [column for column in lists if "category" in column.head(0).explode().struct.fields]
    return scores.with_columns(pieces, category_matches=pl.concat_list(counted) if counted else [])


def _stretches(text: str, matches: list[dict[str, Any]]) -> Iterator[dict[str, object]]:
    done = 0
    for match in matches:
        yield {"text": text[done : match["start"]], "value": None}
        yield {"text": text[max(done, match["start"]) : match["end"]], "value": match["value"]}
        done = match["end"]
    yield {"text": text[done:], "value": None}
