"""What the default model counts as evidence about a word: labels, trust, silence and base forms."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexfuse.fusion.views import SILENT, Ints, View, Vocabulary
from lexfuse.lexicon.provenance import Source
from lexfuse.lexicon.scales import Floats
from lexfuse.text.entries import TermKind, kind_of
from lexfuse.text.rules import Rules

DEFAULT_TRUST = 1.0
# Cast by a lexicon of trust 1. Against the prior's three, one such source keeps over half of its label.
PSEUDOCOUNTS = 4.0
PRIOR_PSEUDOCOUNTS = 3.0
# How polar a label is that gives only a side.
VERDICT_STRENGTH = 0.75
# The share of a pseudocount that "love" lends to "loved", where a lexicon lists only the former.
LENT_SHARE = 0.6
MIN_STEM = 3
# Silence about a word of Zipf frequency 4 weighs this much of a label, and grows by this factor for each further unit.
SILENCE, SILENCE_GROWTH = 0.8, 2.6
# Of a word too rare for the frequency list, which ends at 3.
MIN_ZIPF = 2.5
# With this many terms of a kind, a lexicon could have listed any of them. No lexicon tries to list all phrases.
FULL_SIZE = {TermKind.WORD: 1500, TermKind.EMOTICON: 500, TermKind.EMOJI: 500}


@dataclass(frozen=True)
class Evidence:
    """The arrays are words by lexica."""

    label_of: Ints  # The word's own label, or else its base form's.
    said: Floats  # The share of a pseudocount that the label casts.
    silent: Floats  # The share that silence casts for neutral.

    def kept(self, pseudocounts: Floats) -> Floats:
        """The share of a word's polarity that silence leaves."""
        spoken = PRIOR_PSEUDOCOUNTS + self.said @ pseudocounts
        return spoken / (spoken + self.silent @ pseudocounts)


def default_trust(sources: Iterable[Source]) -> dict[str, float]:
    return {source.name: DEFAULT_TRUST if source.trust is None else source.trust for source in sources}


def with_silence(omega: Any, kept: Any, neutral: Any) -> Any:
    """Silence turns pseudocounts neutral and adds none, so that few sources never look like certainty.

    The polarity is what it would be had each silent lexicon cast neutral ones. Takes arrays or tensors.
    """
    return kept * omega + (1 - kept) * omega.sum(-1)[:, None] * neutral


def shares(polarity: Floats) -> Floats:
    """A polarity as shares of positive, negative and neutral."""
    return np.stack([polarity.clip(min=0), (-polarity).clip(min=0), 1 - np.abs(polarity)], axis=-1)


def anchor(view: View) -> Floats:
    """The pseudocount of each distinct label, before any learning."""
    polarity = view.polarity.clip(-1, 1)
    match view.source.scale.kind:
        case "binary":
            return shares(VERDICT_STRENGTH * polarity)
        case "classes":
            # One verdict gives only a side, and three sightings of an emoji give little more.
            verdicts = view.labels.sum(axis=1)
            return shares(polarity * verdicts / (verdicts + 1 / VERDICT_STRENGTH - 1))
    return shares(polarity)


def gather_evidence(vocabulary: Vocabulary, language: str, rules: Rules) -> Evidence:
    listed = vocabulary.listed
    label_of = _with_base_forms(vocabulary, rules)
    said = np.where(listed, 1.0, LENT_SHARE * (label_of != SILENT))
    stems = [word[:-1] if wild else word for word, wild in zip(vocabulary.words, vocabulary.wildcard, strict=True)]
    kinds = np.array([kind_of(stem) for stem in stems])
    conspicuous = SILENCE * SILENCE_GROWTH ** (_zipf(stems, language) - 4)
    return Evidence(label_of, said, (1 - said) * _reach(listed, kinds)[kinds] * conspicuous[:, None])


def _reach(listed: NDArray[np.bool_], kinds: Ints) -> Floats:
    """Kinds by lexica: how far each lexicon could have listed a term of that kind."""
    reach = np.zeros((len(TermKind), listed.shape[1]))
    for kind, full_size in FULL_SIZE.items():
        sizes = listed[kinds == kind].sum(axis=0)
        reach[kind] = (sizes / np.clip(sizes.max(), 1, full_size)).clip(max=1)
    return reach


def _zipf(words: list[str], language: str) -> Floats:
    """The log of each word's uses in a billion. In a language without a frequency list, all words are middling."""
    import wordfreq

    if language not in wordfreq.available_languages("small"):
        return np.full(len(words), 4.0)
    frequencies = wordfreq.get_frequency_dict(language, "small")
    per_billion = np.array([frequencies.get(word.casefold(), 0.0) for word in words]) * 1e9
    return np.log10(per_billion.clip(min=10**MIN_ZIPF))


def _with_base_forms(vocabulary: Vocabulary, rules: Rules) -> Ints:
    own = np.stack([view.label_of for view in vocabulary.views], axis=1)
    label_of = own.copy()
    index = {word: number for number, word in enumerate(vocabulary.words) if word.isalpha()}
    endings = tuple(ending for ending, _ in rules.inflections)
    inflected = [word for word in index if word.endswith(endings)]
    for ending, base_ending in rules.inflections:
        bases = ((word, word[: -len(ending)] + base_ending) for word in inflected if word.endswith(ending))
        pairs = [(index[word], index[base]) for word, base in bases if len(base) >= MIN_STEM and base in index]
        if pairs:
            forms, base_forms = np.array(pairs).T
            label_of[forms] = np.where(label_of[forms] == SILENT, own[base_forms], label_of[forms])
    return label_of
