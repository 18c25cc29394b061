"""The default model's posterior for every word, from each source's trust and the polarities that it casts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lexfuse.fusion.phrases import Phrases
from lexfuse.fusion.posterior import Posterior
from lexfuse.fusion.views import Vocabulary
from lexfuse.fusion.votes import PRIOR_PSEUDOCOUNTS, PSEUDOCOUNTS, REVISING_FORMATS, revises
from lexfuse.lexicon.scales import Floats
from lexfuse.text.rules import Rules


@dataclass(frozen=True)
class Interpretation:
    """How the sources are read, as was learned."""

    cast: Floats  # Words by sources: the polarity of each label,
    silence: Floats  # and what leaving the word out weighs, in labels.
    copies: list[list[str]]  # Of each source.


class Pooling:
    """`raised` has the share of each source's trust that the user added."""

    def __init__(self, vocabulary: Vocabulary, reading: Interpretation, raised: Floats, rules: Rules) -> None:
        self.vocabulary, self.rules = vocabulary, rules
        self._listed, self._reading, self._cast, self._raised = vocabulary.listed, reading, reading.cast, raised
        self._sources = [view.source for view in vocabulary.views]
        self._phrases = Phrases(vocabulary.words, rules)
        revisions = [d for d, source in enumerate(self._sources) if revises(source)]
        self._revisions = sorted(revisions, key=lambda d: REVISING_FORMATS.index(self._sources[d].format))

    def posterior(self, trust: Mapping[str, float]) -> Posterior:
        given = np.array([trust[source.name] for source in self._sources], dtype=float)
        weights, pinned = self._weights(self._listed + self._reading.silence, given), self._pinned(given)
        pins = pinned.any(axis=1)
        weights[pins] = pinned[pins] * weights[pins].sum(axis=1, keepdims=True)
        total, cast = PRIOR_PSEUDOCOUNTS + weights.sum(axis=1), weights * self._cast
        literal = self._phrases.literal(cast.sum(axis=1) / total) * ~pins
        # Silence turns pseudocounts neutral and adds none, so that few sources never look like certainty.
        count = PRIOR_PSEUDOCOUNTS + self._weights(self._listed, given).sum(axis=1)
        floor = 1 - abs(literal)

        def towards(side: int) -> Floats:
            votes = (side * cast).clip(min=0).sum(axis=1) + PRIOR_PSEUDOCOUNTS * (side * literal).clip(min=0)
            return floor + count * votes / total

        positive, negative = towards(1), towards(-1)
        beta = np.stack([positive, negative, np.maximum(count - positive - negative, floor)], axis=1)
        return Posterior(beta, weights, self._cast + 0.0)

    def _weights(self, say: np.ndarray, trust: Floats) -> Floats:
        """A revision of trust t takes t parts in 1 + t of the say that the prior and the lexica it corrects had."""
        weights = say * (PSEUDOCOUNTS * trust * [not revises(source) for source in self._sources])
        for d in self._revisions:
            rows, yielded = self._listed[:, d], self._corrected_by(d) * (1 - self._raised)
            taken = trust[d] * (PRIOR_PSEUDOCOUNTS + weights[rows] @ yielded)
            # The prior's three pseudocounts are fixed, so what does not yield has to grow.
            weights[rows] *= 1 + trust[d] * (1 - yielded)
            weights[rows, d] = taken
        return weights

    def _corrected_by(self, d: int) -> np.ndarray:
        """The sources that a revision was built on, and their copies. Any other list that is added keeps its say."""
        credited = {each.name for each in self._sources[d].built_from if each.kind == "lexicon"}
        aliases = zip(self._sources, self._reading.copies, strict=True)
        named = np.array([not credited.isdisjoint([source.name, *copies]) for source, copies in aliases])
        return named if named.any() else ~named

    def _pinned(self, trust: Floats) -> np.ndarray:
        """Words by sources: the zeros that are listed for a reason."""
        holds = (trust > 0) & [revises(source) and bool(source.reason) for source in self._sources]
        return holds & self._listed & (self._cast == 0)
