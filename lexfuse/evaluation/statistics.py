"""Intervals and tests for figures measured on a test split. scipy.stats would take a second to load."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import special

_Z = float(special.ndtri(0.975))


def accuracy_interval(correct: ArrayLike) -> tuple[float, float]:
    """Wilson's 95% interval, which holds on a test split of fifteen rows too."""
    hits = np.asarray(correct, dtype=bool)
    share, pull = float(hits.mean()), _Z**2 / hits.size
    centre, reach = (share + pull / 2) / (1 + pull), (pull * share * (1 - share) + pull**2 / 4) ** 0.5 / (1 + pull)
    return centre - reach if share > 0 else 0.0, centre + reach if share < 1 else 1.0


def paired_p(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p of a difference between two systems, from their results on the same rows.

    Right-or-wrong results get McNemar's exact test, and any others a paired t-test.
    """
    differences = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    unequal = differences[differences != 0]
    if not unequal.size:
        return 1.0
    if np.ptp(np.abs(unequal)) == 0:
        fewer = min((unequal > 0).sum(), (unequal < 0).sum())
        return min(1.0, 2 * float(special.bdtr(fewer, unequal.size, 0.5)))
    error = differences.std(ddof=1) / np.sqrt(differences.size)
    return 2 * float(special.stdtr(differences.size - 1, -abs(differences.mean()) / error))


def spearman(values: ArrayLike, labels: ArrayLike) -> float | None:
    """None where either side is constant, and no correlation is defined."""
    if np.ptp(values) == 0 or np.ptp(labels) == 0:
        return None
    pairs = pl.DataFrame({"value": np.asarray(values, float), "label": np.asarray(labels, float)})
    return pairs.select(pl.corr("value", "label", method="spearman").clip(-1, 1)).item()


def spearman_interval(rho: float, rows: int) -> tuple[float, float]:
    """95%, by Fisher's transformation with Bonett and Wright's (2000) standard error."""
    if rows <= 3:
        return -1.0, 1.0
    # No sample of this size can tell a correlation any closer to 1 from 1 itself.
    centre = np.arctanh(np.clip(rho, 1 / rows - 1, 1 - 1 / rows))
    reach = _Z * np.sqrt((1 + rho**2 / 2) / (rows - 3))
    return min(rho, float(np.tanh(centre - reach))), max(rho, float(np.tanh(centre + reach)))


def macro_f1(truth: ArrayLike, predicted: ArrayLike) -> float:
    from sklearn.metrics import f1_score

    # As ranks, since scikit-learn takes half stars for a continuous target.
    ranks = np.unique(np.append(truth, predicted), return_inverse=True)[1]
    return float(f1_score(*np.split(ranks, 2), average="macro", zero_division=0))
