"""Texts cut at their matches, for showing to a person."""

from collections.abc import Iterator
from typing import Any

import polars as pl

_STRETCHES = pl.List(pl.Struct({"text": pl.String, "value": pl.Float64}))


def highlighted(texts: pl.Series, matches: pl.Series) -> pl.Series:
    """Each text in pieces; those in a match have its value."""
    rows = zip(texts.fill_null(""), matches.to_list(), strict=True)
    return pl.Series("pieces", [list(_stretches(text, found or [])) for text, found in rows], _STRETCHES)


def _stretches(text: str, matches: list[dict[str, Any]]) -> Iterator[dict[str, object]]:
    done = 0
    for match in matches:
        yield {"text": text[done : match["start"]], "value": None}
        yield {"text": text[max(done, match["start"]) : match["end"]], "value": match["value"]}
        done = match["end"]
    yield {"text": text[done:], "value": None}
