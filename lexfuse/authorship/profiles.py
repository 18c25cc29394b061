"""Each author's place in the network, with the ratings and terms that explain it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import torch

from lexfuse.authorship.embedding import embed
from lexfuse.authorship.names import Numbering
from lexfuse.authorship.network import NEGATIVE, POSITIVE, Network, bigram_counts
from lexfuse.authorship.reviews import Levels, rating_counts, require_authors
from lexfuse.authorship.settings import TrainingSettings
from lexfuse.errors import LexfuseError
from lexfuse.messages import note
from lexfuse.progress import Progress

TYPICAL_TERMS = 5
# One glowing review does not make the most positive author.
LISTED_FROM = 5


@dataclass(frozen=True)
class Profiles:
    authors: pl.DataFrame  # The most positive first.
    terms: pl.DataFrame  # term, mean_rating, vector
    labels: list[float]  # What the counts in `ratings` count.
    mean_rating: float


def profile_authors(
    reviews: pl.DataFrame, origin: str, settings: TrainingSettings, device: torch.device, progress: Progress
) -> Profiles:
    require_authors(reviews, settings.author, origin, "the network")
    if unsigned := reviews["author"].null_count():
        note(f"Reviews without an author, used only to weigh terms: {unsigned:,}")
    names, labels = Numbering.of(reviews["author"]), reviews["label"].to_numpy()
    author, levels = names(reviews["author"]), Levels.of(labels)
    bigrams, counts = bigram_counts(reviews, progress)
    network = Network.build(counts, labels, author, len(names))
    if not (network.uses.nnz and network.ratios.min() < 0 < network.ratios.max()):
        raise LexfuseError(f"{origin}: too few pairs of words recur to link authors to both polarities; add reviews")
    first_author = 2 + len(network.terms)
    edges = network.edges(np.arange(2, first_author), first_author)
    vectors = embed(edges, first_author + len(names), settings.seed, device, progress)

    subjective = counts[:, network.terms]
    terms = pl.DataFrame(
        {
            "term": bigrams.gather(network.terms),
            "mean_rating": subjective.T @ labels / subjective.sum(axis=0),
            "vector": vectors[2:first_author],
        }
    )
    own, written = vectors[first_author:], np.bincount(author)[: len(names)]
    authors = pl.DataFrame(
        {
            "author": names.names,
            "polarity": np.where(own.any(1), own @ (vectors[POSITIVE] - vectors[NEGATIVE]), np.nan).astype(float),
            "reviews": written,
            "mean_rating": np.bincount(author, labels)[: len(names)] / written,
            "ratings": rating_counts(author, levels(labels), len(names), len(levels))[:-1],
            "terms": _typical_terms(network, terms["term"]),
            "vector": own,
        }
    ).with_columns(pl.col("polarity").fill_nan(None).round(6), pl.col("ratings", "vector").arr.to_list())
    ranked = authors.sort("polarity", descending=True, nulls_last=True, maintain_order=True)
    return Profiles(ranked, terms, levels.labels.tolist(), float(labels.mean()))


def extremes(authors: pl.DataFrame, count: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The most positive authors and the most negative, of those who wrote enough to tell. Nobody is in both."""
    placed = authors.drop_nulls("polarity")
    known = placed.filter(pl.col("reviews") >= pl.col("reviews").median().clip(upper_bound=LISTED_FROM))
    return known.head(min(count, (len(known) + 1) // 2)), known.reverse().head(min(count, len(known) // 2))


def _typical_terms(network: Network, terms: pl.Series) -> pl.Series:
    """Those that lean far, and that an author uses often and more than others do."""
    uses = network.uses.tocoo()
    expected = uses.sum(axis=1)[uses.row] * uses.sum(axis=0)[uses.col] / uses.sum()
    weight = np.abs(network.ratios[uses.col]) * np.log1p(uses.data) * np.log1p(uses.data / expected)
    links = pl.DataFrame({"author": uses.row, "term": uses.col, "weight": weight})
    best = links.sort("weight", "term", descending=[True, False]).group_by("author").head(TYPICAL_TERMS)
    lists = best.with_columns(term=terms.gather(best["term"])).group_by("author").agg("term")
    everyone = pl.DataFrame({"author": np.arange(uses.shape[0], dtype=uses.row.dtype)})
    return everyone.join(lists, "author", "left", maintain_order="left")["term"].fill_null([])
