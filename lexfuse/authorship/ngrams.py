"""Texts as sparse rows of term counts."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse

from lexfuse.adaptation.ratios import terms
from lexfuse.authorship.reviews import Index
from lexfuse.progress import Progress, no_progress
from lexfuse.scoring.panel import slices

MAX_TERMS = 400_000
# A term that only one review uses says nothing about another.
MIN_REVIEWS = 2


def common_terms(texts: pl.Series, progress: Progress, bigrams_only: bool = False) -> Index:
    """The terms that most texts use."""
    tallies = [pl.Schema({"term": pl.String, "reviews": pl.UInt32}).to_frame()]
    for _, part in _slices(texts, progress, "Finding terms"):
        found = terms(part).filter(pl.col("length") > int(bigrams_only))
        tallies.append(found.unique(["row", "term"]).group_by("term").len("reviews"))
        # Merging only when the newcomers outweigh the total keeps the work linear.
        if sum(map(len, tallies[1:])) > max(len(tallies[0]), 2_000_000):
            tallies = [_merged(tallies)]
    common = _merged(tallies).filter(pl.col("reviews") >= MIN_REVIEWS)
    return Index(common.sort("reviews", "term", descending=[True, False])["term"].head(MAX_TERMS))


def term_counts(texts: pl.Series, vocabulary: Index, progress: Progress = no_progress) -> sparse.csr_array:
    blocks = []
    for rows, part in _slices(texts, progress, "Counting terms"):
        found = terms(part)
        column = vocabulary(found["term"]).astype(np.int32)
        known = column < len(vocabulary)
        places = found["row"].to_numpy().astype(np.int32)[known], column[known]
        blocks.append(sparse.csr_array((np.ones(known.sum(), np.float32), places), shape=(rows, len(vocabulary))))
    return sparse.vstack(blocks, format="csr")


def inverse_frequencies(counts: sparse.csr_array) -> np.ndarray:
    reviews = np.bincount(counts.indices, minlength=counts.shape[1])
    return (np.log((1 + counts.shape[0]) / (1 + reviews)) + 1).astype(np.float32)


def tf_idf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """Rows of unit length."""
    weighted = counts.copy()
    weighted.data = (1 + np.log(counts.data)) * idf[counts.indices]
    weighted.data /= np.repeat(np.sqrt(weighted.power(2).sum(axis=1)), np.diff(counts.indptr))
    return weighted


def one_hot(numbers: np.ndarray, width: int) -> sparse.csr_array:
    """A number equal to `width`, such as the unknown author's, gives an empty row."""
    rows = np.flatnonzero(numbers < width).astype(np.int32)
    places = rows, numbers[rows].astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape=(len(numbers), width))


def _slices(texts: pl.Series, progress: Progress, doing: str) -> Iterator[tuple[int, pl.Series]]:
    for start, part in slices(texts):
        progress(doing, start, len(texts))
        yield len(part), part


def _merged(tallies: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tallies).group_by("term").sum()
