"""The vocabulary as minibatches. One row stands for all the words that the lexica label alike."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lexfuse.fusion.emissions import Emission
from lexfuse.fusion.prior import prior
from lexfuse.fusion.views import SILENT, Vocabulary, distinct_rows

BATCH_ROWS = 3000
# One sample of z stands for at most this share of the words; more would make the gradient noisy.
MAX_SHARE_OF_A_ROW = 1 / 4000
# A small vocabulary gets several samples a word, which costs next to nothing.
MIN_ROWS = 500


@dataclass(frozen=True)
class Observed:
    """What one lexicon says in one batch."""

    rows: Tensor
    x: Tensor
    count: Tensor
    distinct: Tensor  # The lexicon's labels that occur here, which are all that the encoder need see,
    which: Tensor  # and which of them each row has.


@dataclass(frozen=True)
class Minibatch:
    count: Tensor  # How many words each row stands for.
    alpha: Tensor
    labels: dict[int, Observed]


def minibatches_of(vocabulary: Vocabulary, emissions: list[Emission], device: torch.device) -> list[Minibatch]:
    def tensor(values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else torch.int64, device=device)

    label_of = np.stack([view.label_of for view in vocabulary.views], axis=1)
    firsts, pattern_of = distinct_rows(label_of)
    words = np.bincount(pattern_of)
    copies = np.ceil(words / max(len(label_of) * MAX_SHARE_OF_A_ROW, min(1, len(label_of) / MIN_ROWS))).astype(int)
    count, alpha = words / copies, prior(vocabulary)[firsts]

    def batch(patterns: np.ndarray) -> Minibatch:
        labels = {}
        for d, (emission, label) in enumerate(zip(emissions, label_of[firsts[patterns]].T, strict=True)):
            if (rows := np.flatnonzero(label != SILENT)).size:
                distinct, which = np.unique(label[rows], return_inverse=True)
                labels[d] = Observed(
                    *map(tensor, (rows, emission.x[label[rows]], count[patterns[rows]], distinct, which))
                )
        return Minibatch(tensor(count[patterns]), tensor(alpha[patterns]), labels)

    # Dealt out like cards from a sorted pack, so that every batch is a fair sample.
    pack = np.repeat(np.arange(len(firsts)), copies)
    hands = -(-len(pack) // BATCH_ROWS)
    return [batch(pack[hand::hands]) for hand in range(hands)]
