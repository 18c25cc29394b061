"""What every model arrives at, and the fused table that holds it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from lexfuse.fusion.prior import NEGATIVE, POSITIVE
from lexfuse.fusion.views import Vocabulary
from lexfuse.lexicon.scales import Floats
from lexfuse.lexicon.schema import fused_schema


@dataclass(frozen=True)
class Posterior:
    beta: Floats  # Words by positive, negative, neutral.
    weights: Floats  # Words by lexica: the pseudocounts that each cast,
    polarities: Floats  # and their polarity.
    sd: Floats | None = None  # None takes the Dirichlet's.
    settings: dict[str, Any] = field(default_factory=dict)


def polarity_of(beta: Floats) -> Floats:
    return (beta[:, POSITIVE] - beta[:, NEGATIVE]) / beta.sum(axis=1)


def dirichlet_sd(beta: Floats) -> Floats:
    """Of the positive share less the negative share."""
    total = beta.sum(axis=1)
    polar = (beta[:, POSITIVE] + beta[:, NEGATIVE]) / total
    return np.sqrt(((polar - polarity_of(beta) ** 2) / (total + 1)).clip(min=0))


def fused_table(vocabulary: Vocabulary, posterior: Posterior) -> pa.Table:
    beta = posterior.beta
    mean = beta / beta.sum(axis=1, keepdims=True)
    sd = dirichlet_sd(beta) if posterior.sd is None else posterior.sd
    columns = [vocabulary.words, polarity_of(beta), *mean.T, *beta.T, sd]
    columns += [vocabulary.listed.sum(axis=1), vocabulary.wildcard]
    for view, weights, polarities in zip(vocabulary.views, posterior.weights.T, posterior.polarities.T, strict=True):
        columns += [view.stored.take(pa.array(view.label_of, mask=~view.lists)), weights, polarities]
    schema = fused_schema(view.source.name for view in vocabulary.views)
    return pa.table([pa.array(column) for column in columns], names=schema.names).cast(schema)
