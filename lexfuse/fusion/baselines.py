"""Two ways to fuse without a neural network, to measure the others against."""

from itertools import combinations

import numpy as np

from lexfuse.fusion.posterior import Posterior
from lexfuse.fusion.prior import NEUTRAL
from lexfuse.fusion.views import Vocabulary
from lexfuse.lexicon.scales import Floats

# Lexica that copy one another would otherwise seem free of noise. A share of the prior's variance.
MIN_VARIANCE = 0.05


def shares(polarity: Floats) -> Floats:
    """A polarity as shares of positive, negative and neutral."""
    return np.stack([polarity.clip(min=0), (-polarity).clip(min=0), 1 - np.abs(polarity)], axis=-1)


def mean(vocabulary: Vocabulary) -> Posterior:
    """The plain average of the rescaled labels, silence counting as zero."""
    polarities = vocabulary.polarities.clip(-1, 1)
    return Posterior(shares(polarities).sum(axis=1), np.ones_like(polarities), polarities)


def sentimerge(vocabulary: Vocabulary) -> Posterior:
    """Emerson and Declerck (2014): bring the lexica to one spread, and treat each as the truth plus Gaussian noise."""
    listed, polarities = vocabulary.listed, vocabulary.polarities
    shared = listed & (listed.sum(axis=1, keepdims=True) > 1)
    compared = np.where(shared.any(axis=0), shared, listed)
    spreads = np.sqrt((polarities**2 * compared).sum(axis=0) / compared.sum(axis=0))
    target = spreads.mean() or 1.0
    polarities = (polarities * target / np.where(spreads > 0, spreads, target)).clip(-1, 1)
    prior_variance = target**2
    variances = _noise(listed, polarities, prior_variance).clip(min=MIN_VARIANCE * prior_variance)
    weights = listed * prior_variance / variances
    # The prior, centred on zero, counts as one neutral pseudocount.
    beta = np.einsum("wd,wdk->wk", weights, shares(polarities)) + np.eye(3)[NEUTRAL]
    return Posterior(beta, weights, polarities, sd=np.sqrt(prior_variance / beta.sum(axis=1)))


def _noise(listed: np.ndarray, polarities: Floats, unknown: float) -> Floats:
    """Two lexica's mean squared difference is the sum of their variances; solve for each by least squares."""
    lexica = listed.shape[1]
    pairs, differences = [], []
    for a, b in combinations(range(lexica), 2):
        if (both := listed[:, a] & listed[:, b]).any():
            weight = np.sqrt(both.sum())
            pairs.append(weight * np.isin(range(lexica), (a, b)))
            differences.append(weight * np.mean((polarities[both, a] - polarities[both, b]) ** 2))
    if not pairs:
        return np.full(lexica, unknown)
    return np.where(np.any(pairs, axis=0), np.linalg.lstsq(pairs, differences, rcond=None)[0], unknown)
