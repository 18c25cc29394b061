"""The default model's posterior for every word, from the pseudocount of each lexicon's labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from lexfuse.fusion.evidence import PSEUDOCOUNTS, anchor, gather_evidence, shares, with_silence
from lexfuse.fusion.posterior import Posterior, polarity_of
from lexfuse.fusion.prior import NEGATIVE, NEUTRAL, POSITIVE
from lexfuse.fusion.views import Vocabulary
from lexfuse.lexicon.scales import Floats
from lexfuse.text.rules import Rules, rules_if_any

# Words added up could pass the end of the scale.
MAX_LITERAL_POLARITY = 0.9


class Phrases:
    """A phrase hides its words from the scorer, so one that only weak sources list is read mostly as its words."""

    def __init__(self, vocabulary: Vocabulary, rules: Rules) -> None:
        index = {word: number for number, word in enumerate(vocabulary.words)}
        rows: list[int] = []
        negators, phrase_of, words, factors = set(rules.negators), [], [], []
        for phrase, row in index.items():
            if " " not in phrase and "-" not in phrase.strip("-"):
                continue
            parts = phrase.replace("-", " ").split()
            if len(parts) < 2 or not parts[0].isalpha():
                continue
            factor = 1.0
            for part in parts:
                if part in negators:
                    factor = rules.negation_factor
                elif part in index:
                    phrase_of.append(len(rows))
                    words.append(index[part])
                    factors.append(factor)
            rows.append(row)
        self._rows, self._phrase_of, self._words = (np.array(each, dtype=int) for each in (rows, phrase_of, words))
        self._factors = np.array(factors)

    def blend(self, beta: Floats, spoken: Floats) -> Floats:
        parts = polarity_of(beta)[self._words] * self._factors
        literal = np.bincount(self._phrase_of, parts, len(self._rows)).clip(-MAX_LITERAL_POLARITY, MAX_LITERAL_POLARITY)
        own, doubt = beta[self._rows], (1 - spoken[self._rows, None] / PSEUDOCOUNTS).clip(min=0)
        # The prior keeps its place in the remainder, so that the phrase stays as uncertain as its sources leave it.
        literal_beta = (shares(literal) * [1, 1, 0] + (1 - np.abs(literal))[:, None] / 3) * own.sum(axis=1)[:, None]
        blended = beta.copy()
        blended[self._rows] = (1 - doubt) * own + doubt * literal_beta
        return blended


class Pooling:
    """All of the default model that needs no training."""

    def __init__(self, vocabulary: Vocabulary, language: str) -> None:
        self.vocabulary = vocabulary
        self.rules = rules_if_any(language)
        self.evidence = gather_evidence(vocabulary, language, self.rules)
        self.phrases = Phrases(vocabulary, self.rules)
        self.anchors = [anchor(view) for view in vocabulary.views]

    def pseudocounts(self, trust: Mapping[str, float]) -> Floats:
        return PSEUDOCOUNTS * np.array([trust[view.source.name] for view in self.vocabulary.views], dtype=float)

    def posterior(self, trust: Mapping[str, float], omegas: Sequence[Floats] | None = None) -> Posterior:
        """`omegas` holds the shares that each lexicon's distinct labels cast; the anchors give a weighted average."""
        evidence, pseudocounts = self.evidence, self.pseudocounts(trust)
        by_lexicon = zip(omegas or self.anchors, evidence.label_of.T, strict=True)
        cast = np.stack([omega[labels] for omega, labels in by_lexicon], axis=1)
        spoken = evidence.said * pseudocounts
        omega = np.einsum("wd,wdk->wk", spoken, cast)
        beta = 1 + with_silence(omega, evidence.kept(pseudocounts)[:, None], np.eye(3)[NEUTRAL])
        weights = spoken + evidence.silent * pseudocounts
        polarities = (cast[..., POSITIVE] - cast[..., NEGATIVE]) * spoken / np.where(weights > 0, weights, 1)
        return Posterior(self.phrases.blend(beta, spoken.sum(axis=1)), weights, polarities + 0.0)
