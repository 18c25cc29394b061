"""The one fitter: logistic ridge regression from how texts use terms to the texts' labels.

A term's value is where it starts, plus a linear function of its features (such as an embedding), plus a departure of
its own. The last two are shrunk toward nothing, so a term moves only as far as the texts insist.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from lexfuse.lexicon.scales import Floats

# Log odds for each unit of evidence: a text of nine tokens whose values add up to 0.5 has odds of about four to one.
GAIN = 8.0
MAX_STEPS = 100
# The loss's usual curvature in the log odds, which only sets the size of the first steps.
_BEND = 0.15
# Where the starting values say little about the labels, their scale is kept only down to this share.
_LEAST_KEPT = 0.5


@dataclass(frozen=True)
class TextLabels:
    targets: Floats  # Texts by targets, each from 0 to 1. NaN where a text's corpus does not label that target.
    corpus: NDArray[np.int64]  # Each corpus has its own scale and offset, as its raters had their own.
    weights: Floats


@dataclass(frozen=True)
class TermPrior:
    start: Floats  # Terms by targets.
    spread: Floats  # How far each term may be expected to depart, on its own.
    features: NDArray[np.float32]  # Terms by features, each as large as what it may be expected to add.
    parts: sparse.csr_array  # Terms by terms: what each is worth when it is read word by word, and 1 for itself.


@dataclass(frozen=True)
class TermFit:
    values: Floats  # Terms by targets, on the scale of the starting values.
    predicted: Floats  # Texts by targets, from 0 to 1.
    errors: Floats  # Terms by targets: about how uncertain each value still is.


def fit(uses: sparse.csr_array, labels: TextLabels, prior: TermPrior) -> TermFit:
    """`uses` is texts by terms: the weight of a term's matches, over the root of the text's length."""
    by_parts = uses @ prior.parts
    fits = [_fit_target(by_parts, labels, prior, target) for target in range(labels.targets.shape[1])]
    values, predicted, errors = (np.stack(each, axis=1) for each in zip(*fits, strict=True))
    return TermFit(prior.parts @ values, predicted, errors)


def gains(uses: sparse.csr_array, labels: TextLabels, known: TermFit, spread: float) -> Floats:
    """For each new term, about how much log likelihood it would add to a fit, on the target that it serves best."""
    weights = labels.weights[:, None] * ~np.isnan(labels.targets)
    slope = GAIN * (uses.T @ (weights * (known.predicted - np.nan_to_num(labels.targets))))
    bend = GAIN**2 * (uses.power(2).T @ (weights * known.predicted * (1 - known.predicted)))
    return np.max(slope**2 / (bend + spread**-2) / 2, axis=1)


def _fit_target(uses: sparse.csr_array, labels: TextLabels, prior: TermPrior, target: int) -> tuple[Floats, ...]:
    wanted, start = np.nan_to_num(labels.targets[:, target]), prior.start[:, target]
    weights = labels.weights * ~np.isnan(labels.targets[:, target])
    corpus, corpora = labels.corpus, int(labels.corpus.max()) + 1
    share = np.bincount(corpus, weights, corpora) / weights.sum()
    # The first feature stretches the starting values, as labels may follow them more or less steeply than GAIN says.
    features = np.column_stack([start.astype(np.float32), prior.features])

    # Each unknown is measured in units of its own uncertainty. Otherwise "the" would set the step for every rare word.
    own_unit = 1 / np.sqrt(_BEND * GAIN**2 * (uses.power(2).T @ weights) * prior.spread**2 + 1)
    corpus_unit = 1 / np.sqrt(_BEND * np.bincount(corpus, weights, corpora) + 1)
    every = 1 + len(wanted) // 20_000
    sample = GAIN * np.sqrt(_BEND * every * weights[::every, None]) * (uses[::every] @ features)
    shared_unit = np.linalg.inv(np.linalg.cholesky(sample.T @ sample + np.eye(features.shape[1]))).T
    cuts = np.cumsum([len(own_unit), len(shared_unit), corpora])

    def unknowns(point: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        own, shared, scale, offset = np.split(point, cuts)
        return own * own_unit, shared_unit @ shared, scale * corpus_unit, offset * corpus_unit

    def values(own: Floats, shared: Floats) -> Floats:
        return start + prior.spread * own + features @ shared.astype(np.float32)

    def relative(scale: Floats) -> Floats:
        """The scales average 1, or they would all grow to spare the values their penalty."""
        return np.exp(scale) / (share @ np.exp(scale))

    def loss(point: Floats) -> tuple[float, Floats]:
        own, shared, scale, offset = unknowns(point)
        gain = GAIN * relative(scale)[corpus]
        evidence = gain * (uses @ values(own, shared))
        odds = evidence + offset[corpus]
        error = weights * (special.expit(odds) - wanted)
        by_value, by_scale = uses.T @ (gain * error), np.bincount(corpus, error * evidence, corpora)
        gradient = [
            (prior.spread * by_value + own) * own_unit,
            shared_unit.T @ (by_value.astype(np.float32) @ features + shared),
            (by_scale - share * relative(scale) * by_scale.sum() + scale) * corpus_unit,
            np.bincount(corpus, error, corpora) * corpus_unit,
        ]
        penalty = (own @ own + shared @ shared + scale @ scale) / 2
        return float(weights @ (np.logaddexp(0, odds) - wanted * odds) + penalty), np.concatenate(gradient)

    options = {"maxiter": MAX_STEPS, "ftol": 1e-6, "maxcor": 5}
    best = optimize.minimize(loss, np.zeros(cuts[-1] + corpora), jac=True, method="L-BFGS-B", options=options)
    own, shared, scale, offset = unknowns(best.x)
    fitted = values(own, shared)
    predicted = special.expit(GAIN * relative(scale)[corpus] * (uses @ fitted) + offset[corpus])
    # Back to the starting values' scale, as the terms in use show it.
    telling = start * np.sqrt(abs(uses).T @ weights)
    stretch = max(telling @ fitted / (telling @ start), _LEAST_KEPT) if telling.any() else 1.0
    return np.where(prior.spread > 0, fitted / stretch, start), predicted, prior.spread * own_unit
