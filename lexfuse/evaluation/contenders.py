"""The lexica that `bench` compares under the paper's protocol, each with its label vectors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lexfuse.errors import LexfuseError
from lexfuse.evaluation.features import WordFeatures, label_vectors, two_sided
from lexfuse.lexicon import scales
from lexfuse.lexicon.loaded import Lexicon

_RESERVED = ("combined", "majority")
_PARTS = ("positive", "negative", "neutral")


def entrants(lexica: Sequence[Lexicon], restrict_to: str | None, plain: bool) -> list[Lexicon]:
    """Fusions first. In the paper's protocol, which `plain` keeps, every entry is a match, however faint."""
    found = sorted(lexica, key=lambda each: not each.is_fusion)
    if restrict_to:
        vocabulary = _vocabulary(restrict_to, found)
        kept = (each for each in found if each.is_fusion or each.name == restrict_to)
        found = [each.only(np.flatnonzero([word in vocabulary for word in each.words])) for each in kept]
    return [
        replace(each, name=each.name + "_2" * (each.name in _RESERVED), faint=0.0 if plain else each.faint)
        for each in found
    ]


def vectors_of(lexicon: Lexicon) -> dict[str, WordFeatures]:
    """By the name of its row in the benchmark. A fusion has two, for its beta and its mean."""
    if lexicon.table is None or lexicon.provenance is None:
        raise LexfuseError(f"the {lexicon.name}: has no scale, which bench needs; save it as a file, and name that")
    if not lexicon.is_fusion:
        labels = scales.label_matrix(lexicon.table["label"])
        return {lexicon.name: label_vectors(lexicon.provenance.sources[0].scale, labels)}
    return {
        f"{lexicon.name}:{name}": two_sided(np.array([lexicon.table[prefix + part] for part in _PARTS], float).T)
        for name, prefix in (("beta", "beta_"), ("mean", ""))
    }


def _vocabulary(name: str, lexica: list[Lexicon]) -> set[str]:
    """The words of a lexicon that was given, or of one that went into a fusion."""
    vocabularies = {
        source.name: each.table["word"].filter(each.table[f"{source.name}_label"].is_valid()).to_pylist()
        for each in lexica
        if each.is_fusion and each.provenance and each.table
        for source in each.provenance.sources
    } | {each.name: each.words for each in lexica}
    if name not in vocabularies:
        raise LexfuseError(f"--restrict-to {name}: no such lexicon was given; name one of {', '.join(vocabularies)}")
    return set(vocabularies[name])
