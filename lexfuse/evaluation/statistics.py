"""Intervals and tests for figures measured on a test split."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


def accuracy_interval(correct: ArrayLike) -> tuple[float, float]:
    """Wilson's 95% interval, which holds on a test split of fifteen rows too."""
    hits = np.asarray(correct, dtype=bool)
    low, high = stats.binomtest(int(hits.sum()), hits.size).proportion_ci(method="wilson")
    return float(low), float(high)


def paired_p(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p of a difference between two systems, from their results on the same rows.

    Right-or-wrong results get McNemar's exact test, and any others a paired t-test.
    """
    differences = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    unequal = differences[differences != 0]
    if not unequal.size:
        return 1.0
    if np.ptp(np.abs(unequal)) == 0:
        return float(stats.binomtest(int((unequal > 0).sum()), unequal.size).pvalue)
    return float(stats.ttest_1samp(differences, 0).pvalue)


def spearman(values: ArrayLike, labels: ArrayLike) -> float | None:
    """None where either side is constant, and no correlation is defined."""
    if np.ptp(values) == 0 or np.ptp(labels) == 0:
        return None
    return float(stats.spearmanr(values, labels).statistic)


def spearman_interval(rho: float, rows: int) -> tuple[float, float]:
    """95%, by Fisher's transformation with Bonett and Wright's (2000) standard error."""
    if rows <= 3:
        return -1.0, 1.0
    # No sample of this size can tell a correlation any closer to 1 from 1 itself.
    centre = np.arctanh(np.clip(rho, 1 / rows - 1, 1 - 1 / rows))
    reach = stats.norm.ppf(0.975) * np.sqrt((1 + rho**2 / 2) / (rows - 3))
    return min(rho, float(np.tanh(centre - reach))), max(rho, float(np.tanh(centre + reach)))


def macro_f1(truth: ArrayLike, predicted: ArrayLike) -> float:
    from sklearn.metrics import f1_score

    # As ranks, since scikit-learn takes half stars for a continuous target.
    ranks = np.unique(np.append(truth, predicted), return_inverse=True)[1]
    return float(f1_score(*np.split(ranks, 2), average="macro", zero_division=0))
