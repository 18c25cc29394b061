"""A small network that reads a lexicon's values off a word's vector, and so carries them to words that it never saw."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from lexfuse.adaptation.encoder import Vectors
from lexfuse.fusion.device import seeded
from lexfuse.progress import Progress, no_progress

HIDDEN = 256
DROPOUT = 0.1
# Longer training learns the examples by heart, and carries less to another language.
STEPS = 700
STEPS_A_CATEGORY = 10
BATCH = 256
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.1
COMPARED_AT_ONCE = 1000


@dataclass(frozen=True)
class Examples:
    """The tables are words by outputs."""

    words: list[str]
    numbers: Vectors  # NaN where a word has none.
    members: NDArray[np.bool_]  # Whether the word is in each category.
    weights: Vectors  # How often each word is drawn.
    listed: int  # The words after these are common ones that the lexicon leaves out.


class Carrier:
    def __init__(
        self,
        examples: Examples,
        vectors: Vectors,
        device: torch.device,
        seed: int = 0,
        progress: Progress = no_progress,
    ) -> None:
        self._centre, self._device, self._split = vectors.mean(axis=0), device, examples.numbers.shape[1]
        # Outputs of any scale count alike.
        self._offset = np.nanmean(examples.numbers, axis=0)
        self._spread = np.nanstd(examples.numbers, axis=0)
        with seeded(seed, device):
            outputs = self._split + examples.members.shape[1]
            layers = nn.Dropout(DROPOUT), nn.Linear(vectors.shape[1], HIDDEN), nn.GELU(), nn.Linear(HIDDEN, outputs)
            self._network = nn.Sequential(*layers).to(device)
            self._taught = self._inputs(vectors)
            self._train(examples, self._taught, progress)
        self._network.eval()

    @torch.inference_mode()
    def __call__(self, vectors: Vectors) -> tuple[Vectors, NDArray[np.bool_]]:
        """The numbers and the memberships of these words."""
        outputs = self._network(self._inputs(vectors)).cpu().numpy()
        return outputs[:, : self._split] * self._spread + self._offset, outputs[:, self._split :] > 0

    @torch.inference_mode()
    def neighbours(self, vectors: Vectors, count: int) -> NDArray[np.int64]:
        """For each of these words, the places of the likest examples, the nearest first."""
        parts, count = self._inputs(vectors).split(COMPARED_AT_ONCE), min(count, len(self._taught))
        return torch.cat([(part @ self._taught.T).topk(count).indices for part in parts]).cpu().numpy()

    def _inputs(self, vectors: Vectors) -> torch.Tensor:
        directions = nn.functional.normalize(self._tensor(vectors - self._centre))
        return directions * vectors.shape[1] ** 0.5

    def _tensor(self, array: NDArray[np.generic]) -> torch.Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self._device)

    def _train(self, examples: Examples, inputs: torch.Tensor, progress: Progress) -> None:
        numbers = self._tensor((examples.numbers - self._offset) / np.where(self._spread > 0, self._spread, 1))
        known, numbers = ~numbers.isnan(), numbers.nan_to_num()
        members, weights = self._tensor(examples.members), self._tensor(examples.weights)
        # Without more weight on its few members, a small category is best predicted to be empty.
        rarity = (weights.sum() / (weights @ members).clamp(min=1e-6)).sqrt()
        steps = STEPS + STEPS_A_CATEGORY * members.shape[1]
        optimiser = torch.optim.AdamW(self._network.parameters(), weight_decay=WEIGHT_DECAY)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
        draws = torch.multinomial(weights, steps * BATCH, replacement=True).view(steps, BATCH)
        for step, rows in enumerate(draws):
            progress("Learning the values", step, steps)
            outputs = self._network(inputs[rows])
            errors = (outputs[:, : self._split] - numbers[rows]).square() * known[rows]
            surprise = nn.functional.binary_cross_entropy_with_logits(
                outputs[:, self._split :], members[rows], pos_weight=rarity, reduction="sum"
            )
            optimiser.zero_grad()
            ((errors.sum() + surprise) / BATCH).backward()
            optimiser.step()
            schedule.step()
