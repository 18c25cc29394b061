"""The intersubjectivity network of Gui et al. (2016): authors link to the terms they use, and terms to a polarity."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse, special

from lexfuse.adaptation.terms import common_terms, term_counts
from lexfuse.authorship.ratios import log_count_ratio, rating_sides
from lexfuse.authorship.tf_idf import one_hot
from lexfuse.progress import Progress

TERMS_PER_SIDE = 10_000
POSITIVE, NEGATIVE = 0, 1


@dataclass(frozen=True)
class Edges:
    """Undirected, between numbered nodes."""

    first: np.ndarray
    second: np.ndarray
    weight: np.ndarray

    @classmethod
    def joined(cls, parts: list["Edges"]) -> "Edges":
        return cls(*(np.concatenate(column) for column in zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Network:
    terms: np.ndarray  # The subjective terms, as columns of the counts.
    ratios: np.ndarray
    uses: sparse.csr_array  # By author and subjective term.

    @classmethod
    def build(cls, counts: sparse.csr_array, labels: np.ndarray, author: np.ndarray, authors: int) -> "Network":
        terms, ratios = _subjective_terms(counts, labels)
        return cls(terms, ratios, (one_hot(author, authors).T @ counts[:, terms]).tocsr())

    def edges(self, term_nodes: np.ndarray, first_author_node: int) -> Edges:
        """Nodes 0 and 1 are the polarities; the caller numbers the rest."""
        poles = np.where(self.ratios > 0, POSITIVE, NEGATIVE)
        uses = self.uses.tocoo()
        return Edges.joined(
            [
                Edges(poles, term_nodes, standardised(np.abs(self.ratios))),
                Edges(first_author_node + uses.row.astype(np.int64), term_nodes[uses.col], standardised(uses.data)),
            ]
        )


def bigram_counts(reviews: pl.DataFrame, progress: Progress) -> tuple[pl.Series, sparse.csr_array]:
    terms = common_terms(reviews["text"], reviews["author"], progress=progress)["term"]
    bigrams = terms.filter(terms.str.contains(" ", literal=True))
    return bigrams, term_counts(reviews["text"], bigrams, progress)


def standardised(values: np.ndarray) -> np.ndarray:
    """The normal CDF of each value's z-score, which puts ratios and counts on one scale."""
    if not len(values) or np.ptp(values) == 0:
        return np.full(len(values), 0.5)
    return special.ndtr((values - values.mean(dtype=float)) / values.std(dtype=float))


def _subjective_terms(counts: sparse.csr_array, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(np.unique(labels)) < 2:
        return np.empty(0, int), np.empty(0)
    sides = pl.DataFrame({"label": labels}).select(rating_sides(pl.col("label"), labels.min(), labels.max()))
    ranked = (
        pl.DataFrame({side: counts.T @ sides[side].to_numpy() for side in sides.columns})
        .with_row_index("term")
        .filter(pl.col("positive") + pl.col("negative") > 0)
        .with_columns(log_count_ratio(pl.col("positive"), pl.col("negative")))
        .sort("ratio", "term", descending=[True, False])
    )
    ratio = pl.col("ratio")
    kept = pl.concat([ranked.filter(ratio > 0).head(TERMS_PER_SIDE), ranked.filter(ratio < 0).tail(TERMS_PER_SIDE)])
    return kept["term"].cast(pl.Int64).to_numpy(), kept["ratio"].to_numpy()
