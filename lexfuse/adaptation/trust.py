"""Fitting each lexicon's trust to labelled text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import optimize, sparse

from lexfuse.lexicon.scales import Floats
from lexfuse.scoring.scorer import Scorer
from lexfuse.scoring.usage import usage

# A few weights need no more rows than this, evenly spread over a corpus.
MAX_ROWS = 10_000
# What it costs, in correlation times rows, to move a weight by a factor of e. Few rows thus change little.
SHRINKAGE = 3.0
MAX_CHANGE = 20.0


@dataclass(frozen=True)
class Sample:
    usage: sparse.csr_array  # Texts by words, such that `usage @ values` is each text's polarity.
    labels: Floats


def sample_of(rows: pl.DataFrame, scorer: Scorer) -> Sample:
    rows = rows.gather_every(-(-len(rows) // MAX_ROWS))
    used = usage(scorer, rows["text"])
    return Sample(used.plain - used.negated, rows["label"].to_numpy())


def agreement(polarities: Floats, labels: Floats) -> float:
    """A smooth stand-in for rank correlation: Pearson's, with outlying polarities pulled in."""
    if np.ptp(polarities) == 0:
        return 0.0
    return float(np.corrcoef(np.tanh((polarities - polarities.mean()) / polarities.std()), labels)[0, 1])


def fit_trust(
    samples: Sequence[Sample], values_at: Callable[[Floats], Floats], start: Floats, free: NDArray[np.bool_]
) -> Floats:
    """The trust near `start` at which the fused values agree best with the labels. Every corpus counts alike."""
    rows = sum(len(sample.labels) for sample in samples)

    def trust_at(changes: Floats) -> Floats:
        trust = start.copy()
        trust[free] *= np.exp(changes)
        return trust

    def loss(changes: Floats) -> float:
        values = values_at(trust_at(changes))
        fit = np.mean([agreement(sample.usage @ values, sample.labels) for sample in samples])
        return float(100 * (SHRINKAGE / rows * (changes**2).sum() - fit))

    if not free.any():
        return start
    bounds = [(-np.log(MAX_CHANGE), np.log(MAX_CHANGE))] * int(free.sum())
    best = optimize.minimize(loss, np.zeros(len(bounds)), method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6})
    return trust_at(best.x).round(3)
