"""One spelling for all the ways of writing the same text."""

import html
from collections.abc import Callable

import polars as pl

from lexfuse.scoring.arrays import where
from lexfuse.text import patterns


def rewrite(strings: pl.Series, needed: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Apply a costly change to the few strings that need it."""
    if not needed.any():
        return strings
    return strings.clone().scatter(where(needed), change(strings.filter(needed)))


def without_tags(texts: pl.Series) -> pl.Series:
    """Tags hold spaces, so they go before a text is split. One that starts a new block ends the sentence."""
    return rewrite(
        texts,
        texts.str.contains("<[a-zA-Z/!]"),
        lambda tagged: tagged.str.replace_all(patterns.BLOCK_TAG, " . ").str.replace_all(patterns.INLINE_TAG, " "),
    )


def respell(chunks: pl.Series) -> pl.Series:
    """Lower-case NFKC, with entities resolved, each link reduced to `@`, and all blanks made spaces."""
    chunks = rewrite(chunks, chunks.str.contains("&[^;]+;"), _without_entities)
    chunks = rewrite(chunks, chunks.str.contains("[^ -~]"), _unicode_forms)
    chunks = rewrite(
        chunks,
        chunks.str.contains("#", literal=True),
        lambda hashtags: hashtags.str.replace_all(patterns.CAMEL_CASE, "${1}_$2"),
    ).str.to_lowercase()
    return rewrite(
        chunks, chunks.str.contains(patterns.MAY_HOLD_LINK), lambda links: links.str.replace_all(patterns.LINK, " @ ")
    )


def _without_entities(chunks: pl.Series) -> pl.Series:
    found = chunks.str.extract_all(patterns.ENTITY).explode().drop_nulls().unique()
    # Scraped text is often escaped more than once: "&amp;lt;3". Of two entities that start alike, the first wins.
    meanings = {entity: html.unescape(entity.replace("amp;", "")) for entity in sorted(found, key=len, reverse=True)}
    return chunks.str.replace_many(meanings, leftmost=True) if meanings else chunks


def _unicode_forms(chunks: pl.Series) -> pl.Series:
    return (
        chunks.str.replace_many(patterns.SPELLINGS)
        .str.replace_all(patterns.COLOUR_CODE, "")
        .str.replace_all(patterns.PARAGRAPH, " . ")
        .str.replace_all(patterns.BLANK, " ")
        .str.replace_all(patterns.INVISIBLE, "")
        .str.normalize("NFKC")
    )
