"""For each scale, what its encoder reads and how its decoder's output becomes a label."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyro.distributions as dist
import torch
from pyro.distributions import constraints
from torch import Tensor

from lexfuse.fusion.views import View
from lexfuse.lexicon.scales import Floats

PAIR_SD = 0.1
# A learned variance would otherwise shrink without end on a lexicon with a handful of distinct values.
MIN_SD = 0.01
# An emoji seen ten thousand times must not outweigh a thousand words.
MAX_VERDICTS = 10
MAX_LEVELS = 21


class CategoricalCounts(dist.TorchDistribution):
    """Independent draws from one categorical distribution, observed as a count for each class."""

    arg_constraints = {}  # noqa: RUF012
    support = constraints.independent(constraints.nonnegative, 1)

    def __init__(self, logits: Tensor) -> None:
        self.logits = logits
        super().__init__(logits.shape[:-1], logits.shape[-1:])

    def log_prob(self, value: Tensor) -> Tensor:
        return (value * self.logits.log_softmax(-1)).sum(-1)


@dataclass(frozen=True)
class Emission:
    x: Floats  # A row for each distinct label, as the likelihood observes it.
    inputs: Floats  # The same, as the encoder reads it.
    leaning: Floats  # `inputs @ leaning` is about the label's polarity.
    rho_size: int
    likelihood: Callable[[Tensor], dist.TorchDistribution]


def emission_of(view: View) -> Emission:
    labels = view.labels
    match view.source.scale.kind:
        case "binary":
            return Emission(labels, 2 * labels - 1, np.ones(1), 1, _bernoulli)
        case "real":
            return Emission(view.polarity[:, None], view.polarity[:, None], np.ones(1), 2, _gaussian)
        case "pair":
            return Emission(labels, labels, np.array([1.0, -1.0]), 2, _gaussian_pair)
        case "classes":
            return _tallies(labels)
        case "ratings":
            return _tallies(_rating_counts(view))


def _tallies(counts: Floats) -> Emission:
    total = counts.sum(axis=1, keepdims=True)
    shares, levels = counts / total, counts.shape[1]
    return Emission(
        shares * total.clip(max=MAX_VERDICTS), shares, np.linspace(-1, 1, levels), levels, CategoricalCounts
    )


def _rating_counts(view: View) -> Floats:
    scale, ratings = view.source.scale, view.labels
    low = np.nanmin(ratings) if scale.low is None else scale.low
    high = np.nanmax(ratings) if scale.high is None else scale.high
    levels = int(np.clip(round(high - low) + 1, 3, MAX_LEVELS))
    level = np.rint((ratings - low) / (high - low or 1) * (levels - 1))
    return (level[:, :, None] == np.arange(levels)).sum(axis=1).astype(float)


def _bernoulli(rho: Tensor) -> dist.TorchDistribution:
    return dist.Bernoulli(logits=rho).to_event(1)


def _gaussian(rho: Tensor) -> dist.TorchDistribution:
    return dist.Normal(rho[:, :1].tanh(), torch.nn.functional.softplus(rho[:, 1:]) + MIN_SD).to_event(1)


def _gaussian_pair(rho: Tensor) -> dist.TorchDistribution:
    return dist.Normal(rho.tanh(), torch.full_like(rho, PAIR_SD)).to_event(1)
