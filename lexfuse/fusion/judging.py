"""Putting the lexica before a witness, and what the default model makes of them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from lexfuse.fusion.anchored import Anchored, Hearing, directions
from lexfuse.fusion.findings import MIN_SHARED, Finding
from lexfuse.fusion.pooling import Interpretation
from lexfuse.fusion.training import Run, train_anchored
from lexfuse.fusion.views import Ints, View, Vocabulary
from lexfuse.fusion.votes import Votes, revises
from lexfuse.fusion.witness import COPY_LIKENESS, Witness, agreement_with, likeness, witnesses
from lexfuse.lexicon.scales import Floats

# An error costs more the more often its word is met. Past "happy", the witness knows its corpora more than the word.
WEIGHT_GROWTH, MAX_COMMONNESS = 3.0, 1.0
# The witness errs alike on related words, so a middling word is far less than one independent observation.
MIDDLING_WEIGHT = 0.1


@dataclass(frozen=True)
class CrossCheck:
    """Each source beside one witness."""

    witness: Witness | None
    agreement: Floats
    shared: Ints
    direction: Ints
    disputed_by: str = ""  # Where none can judge, one that is at odds with the lexica that have `shared` words.


@dataclass(frozen=True)
class Judgement:
    findings: list[Finding]
    reading: Interpretation  # Before any list is turned round.
    settings: dict[str, Any]


class Court:
    """The model and its data. Sources that are `left_out` have no part in what is learned of the others."""

    def __init__(
        self, vocabulary: Vocabulary, votes: Votes, language: str, left_out: NDArray[np.bool_], device: torch.device
    ) -> None:
        self._views, self._votes, self._device = vocabulary.views, votes, device
        self._heard = ~left_out & [not revises(view.source) for view in self._views]
        self._alike = np.maximum(likeness(votes) * np.outer(self._heard, self._heard), np.eye(len(left_out)))
        self._compared = self._compare(vocabulary, language, left_out)
        self._standing_in = np.zeros_like(left_out)
        if (witness := self._compared.witness) and witness.peer is not None:
            self._standing_in = self._alike[witness.peer] > COPY_LIKENESS
        direction = self._compared.direction * (self._heard & ~self._standing_in)
        labels = votes.label.min(axis=0), votes.label.max(axis=0), votes.label.sum(axis=0) / votes.listed.sum(axis=0)
        self.model = Anchored(*map(self._tensor, (direction, self._alike.sum(axis=1), votes.graded, *labels)))
        self.hearing = self._hearing(witness, direction != 0) if witness else None
        # A lexicon that stands in lists only words with a feeling, and so would show all silence to be worthless.
        self.model.free["silence"].requires_grad_(not self._standing_in.any())

    def judgement(self, run: Run) -> Judgement:
        if not (self.hearing and self._compared.witness):
            return self.as_it_stands({})
        if not len(self.hearing.verdict):  # All are noise.
            return self.as_it_stands({"witness": self._compared.witness.name})
        curve, steps = train_anchored(self.model, self.hearing, run.progress)
        return self.as_it_stands({"witness": self._compared.witness.name, **run.settings(curve, steps)})

    def as_it_stands(self, settings: dict[str, Any]) -> Judgement:
        with torch.no_grad():
            found = self.model.estimates()
            scale = found["neutral"], found["strength"], found["bend"]
            read = self.model.encode(self._tensor(self._votes.label), *scale)
        numbers = {name: value.detach().double().cpu().numpy() for name, value in found.items()}
        trust = numbers["trust"] * np.abs(self._compared.direction)
        trust[self._standing_in] = trust[self._heard & ~self._standing_in].max(initial=0) or 1
        numbers |= {"trust": trust / self._alike.sum(axis=1), "neutral": numbers["neutral"] * self._votes.graded}
        is_revision = [revises(view.source) for view in self._views]
        cast = np.where(is_revision, self._votes.label, read.cpu().numpy() * self._votes.listed)
        silence = self._votes.omitted * numbers["silence"]
        findings = [self._finding(d, numbers) for d in range(len(self._views))]
        return Judgement(findings, Interpretation(cast, silence, [each.copies for each in findings]), settings)

    def _compare(self, vocabulary: Vocabulary, language: str, left_out: NDArray[np.bool_]) -> CrossCheck:
        """With the first witness that some source bears out. One that none does may not speak their language."""
        can_be_judged = ~left_out & [view.source.language in (None, language) for view in self._views]
        can_be_judged &= self._votes.label.any(axis=0)  # A list of neutral words has no way up.
        nothing = np.zeros(len(self._views), dtype=np.int64)
        inconclusive = CrossCheck(None, np.zeros(len(nothing)), nothing, nothing + 1)
        for witness in witnesses(vocabulary, self._votes, self._heard, language):
            agreement, shared = agreement_with(witness.values, self._votes)
            shared = shared * can_be_judged * (np.arange(len(shared)) != witness.peer)
            error = (shared - MIN_SHARED).clip(min=1e-6) ** -0.5
            direction = directions(torch.tensor(agreement), torch.tensor(error)).numpy().reshape(-1)
            if witness.can_judge and ((shared > MIN_SHARED) & (direction != 0)).any():
                return CrossCheck(witness, agreement, shared, direction)
            if (direction != 1).any() and not inconclusive.disputed_by:
                inconclusive = CrossCheck(None, agreement, shared * (direction != 1), nothing + 1, witness.description)
        return inconclusive

    def _hearing(self, witness: Witness, has_say: NDArray[np.bool_]) -> Hearing:
        """A list that is too short to be judged keeps its prior, as the model hears nothing of it."""
        votes, judged = self._votes, has_say & (self._compared.shared > MIN_SHARED)
        known = ~np.isnan(witness.values) & votes.listed[:, judged].any(axis=1)
        verdict = witness.values[known]
        weight = MIDDLING_WEIGHT * WEIGHT_GROWTH ** votes.commonness[known].clip(max=MAX_COMMONNESS)
        verdict = verdict / np.sqrt(verdict**2 @ weight / (weight.sum() or 1))
        listed, omitted = (each[known] * judged for each in (votes.listed, votes.omitted))
        return Hearing(*map(self._tensor, (votes.label[known], listed, omitted, verdict, weight)))

    def _finding(self, d: int, numbers: dict[str, Floats]) -> Finding:
        source, compared = self._views[d].source, self._compared
        if revises(source):
            return Finding(source.name, 1.0, "assumed", "pins" if source.reason else "revision")
        trust, shift, strength, bend = (float(numbers[name][d]) for name in ("trust", "neutral", "strength", "bend"))
        alike = np.flatnonzero(self._alike[d] > COPY_LIKENESS)
        finding = Finding(
            source.name,
            float(f"{trust:.2g}"),
            shared=int(compared.shared[d]),
            agreement=round(float(compared.agreement[d]), 2) + 0.0,  # Never -0.
            direction=int(compared.direction[d]),
            shift=round(shift, 2),
            neutral=round(_on_its_own_scale(shift, self._views[d]), 3),
            strength=round(strength, 2),
            bend=round(bend, 2),
            silence=round(float(numbers["silence"][d]), 2),
            copies=[self._views[other].source.name for other in alike if other != d],
        )
        if compared.witness and compared.witness.peer == d:
            return replace(finding, origin="assumed", role="witness")
        if compared.witness and finding.shared > MIN_SHARED:
            return finding
        disputed_by = compared.disputed_by if finding.shared else ""
        return replace(finding, origin="assumed", role="unjudged", disputed_by=disputed_by)

    def _tensor(self, values: NDArray[np.generic]) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self._device)


def _on_its_own_scale(polarity: float, view: View) -> float:
    if view.source.scale.kind not in ("real", "ratings"):
        return polarity
    order = np.argsort(view.polarity)
    return float(np.interp(polarity, view.polarity[order], np.nanmean(view.labels, axis=1)[order]))
