"""Where in a text, as it was typed, the scorer's matches lie."""

import re

import polars as pl

from lexfuse.scoring.scorer import Scorer
from lexfuse.scoring.spelling import without_tags

PIECES = pl.List(pl.Struct({"text": pl.String, "value": pl.Float64}))


def highlighted(scorer: Scorer, texts: pl.Series) -> pl.Series:
    """Each text, without its tags, as pieces; those in a match have its value. For showing, not for speed."""
    texts = without_tags(texts.fill_null(""))
    chunks = texts.str.split(" ").to_frame("text").with_row_index("row").explode("text")
    # A chunk's tokens do not depend on its neighbours, so these are the tokens that the matches count.
    tokens = scorer.tokenise(chunks["text"])
    matches, _ = scorer.match(texts)
    values = scorer.entries["value"].gather(matches["entry"]) * matches["factor"]
    value_at = {
        place: value
        for start, stop, value in zip(matches["start"], matches["stop"], values, strict=True)
        for place in range(start, stop)
    }
    found: list[list[tuple[str, float | None]]] = [[] for _ in range(len(chunks))]
    for place, (chunk, token) in enumerate(zip(tokens.row, tokens.column("text"), strict=True)):
        found[chunk].append((token, value_at.get(place)))
    rows: list[list[dict[str, object]]] = [[] for _ in range(len(texts))]
    for (row, chunk), in_chunk in zip(chunks.iter_rows(), found, strict=True):
        rows[row] += [{"text": text, "value": value} for text, value in _pieces(f"{chunk} ", in_chunk) if text]
    return pl.Series("pieces", rows, PIECES)


def _pieces(chunk: str, tokens: list[tuple[str, float | None]]) -> list[tuple[str, float | None]]:
    pieces: list[tuple[str, float | None]] = []
    done = 0
    for token, value in tokens:
        if place := re.compile(re.escape(token), re.IGNORECASE).search(chunk, done):
            pieces += [(chunk[done : place.start()], None), (place[0], value)]
            done = place.end()
        elif value is not None:
            # It was respelled, as "gooood" is, so the rest of the chunk stands for it.
            return [*pieces, (chunk[done:], value)]
    return [*pieces, (chunk[done:], None)]
