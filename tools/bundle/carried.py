"""What every other language gets from English: values read off a multilingual encoder's word vectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from lexfuse.adaptation.carrier import Carrier, Examples
from lexfuse.adaptation.encoder import MODEL, SentenceEncoder, Vectors
from lexfuse.lexicon.loaded import Lexicon
from lexfuse.text.frequencies import as_listed, common_words
from tools.bundle.forms import Forms
from tools.bundle.word_lists import LISTS, read_list

# The encoder knows little of rarer words, which take the value of their commoner forms instead.
ENCODED_WORDS = 30_000
# A fusion gives an estimate half of the say, and passes over what is then under 0.04.
GAIN, MIN_VALUE, STEP = 1.4, 0.08, 0.02
# The other languages' model-labelled words teach the carrier too, but they are mostly forms of a few.
LISTED_WEIGHT = 0.3
# This brings their lists to the scale of the English values, which the calibration expects.
LISTS_SCALE = 0.8
# The slightest error in so common a word would be in every text.
FUNCTION_WORD_SHARE = 1e-3
TRANSLATION_LIKENESS = 0.8
CPU = torch.device("cpu")

Values = dict[str, float]


class CachedEncoder:
    """Encoding takes a minute a language, and all the rest takes seconds."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / Path(MODEL.name).name
        self._vectors: dict[str, Vectors] = {}
        for saved in map(np.load, sorted(self._folder.glob("*.npz"))):
            self._vectors.update(zip(saved["words"].tolist(), saved["vectors"], strict=True))

    def embed(self, words: Sequence[str]) -> Vectors:
        if new := sorted(set(words) - self._vectors.keys()):
            vectors = SentenceEncoder(MODEL.name, CPU).embed(new).astype(np.float16)
            self._folder.mkdir(parents=True, exist_ok=True)
            np.savez(self._folder / f"{len(self._vectors)}.npz", words=new, vectors=vectors)
            self._vectors.update(zip(new, vectors, strict=True))
        return np.array([self._vectors[word] for word in words]).astype(np.float32)


class Carried:
    def __init__(self, english: Lexicon, cache: Path) -> None:
        self._encoder, words = CachedEncoder(cache), common_words("en", ENCODED_WORDS)
        polarity = dict(zip(english.words, english.values.tolist(), strict=True))
        rows = [(word, polarity.get(word, 0.0), 1.0) for word in words]
        rows += [(word, value, LISTED_WEIGHT) for word, value in _listed_words()]
        taught, (numbers, weights) = [row[0] for row in rows], np.array([row[1:] for row in rows], np.float32).T
        examples = Examples(taught, numbers[:, None], np.empty((len(rows), 0), dtype=bool), weights, len(rows))
        self._carrier = Carrier(examples, self._encoder.embed(taught), CPU)
        vectors = self._encoder.embed(words)
        self._centre = vectors.mean(axis=0)
        self._english_words, self._english = words, self._directions(vectors)

    def estimates(self, language: str) -> Values:
        """Of the commonest words."""
        words = common_words(language, ENCODED_WORDS)
        return dict(zip(words, self._carrier(self._encoder.embed(words))[0][:, 0].tolist(), strict=True))

    def values(self, forms: Forms, estimates: Values) -> Values:
        """Each word's estimate is steadied by those of its other forms, and a form with none takes theirs."""
        heads = {word: [word, *forms.bases(word)] for word in forms.words}
        families: defaultdict[str, list[float]] = defaultdict(list)
        for word in filter(estimates.__contains__, heads):
            for head in heads[word]:
                families[head].append(estimates[word])
        values = {}
        for word, its in heads.items():
            if kin := [value for head in its for value in families.get(head, ())]:
                is_function_word = forms.shares[word] > FUNCTION_WORD_SHARE
                values[word] = 0.0 if is_function_word else _as_value((estimates.get(word, fmean(kin)) + fmean(kin)) / 2)
        return values

    def zeros(self, english_list: str, forms: Forms, listed: Values) -> Values:
        """The words whose nearest English word is in that list, with their forms, unless they are listed."""
        words = common_words(forms.language, ENCODED_WORDS)
        is_zero = np.isin(self._english_words, list(read_list(english_list)))
        directions = self._directions(self._encoder.embed(words))
        (near,) = np.nonzero((directions @ self._english[is_zero].T).max(axis=1) > TRANSLATION_LIKENESS)
        found = near[is_zero[(directions[near] @ self._english.T).argmax(axis=1)]]
        names = [forms.spelled(words[at]) for at in found]
        return {form: 0.0 for name in names for form in [name, *forms.inflected(name)] if not listed.get(form)}

    def _directions(self, vectors: Vectors) -> Vectors:
        return (vectors - self._centre) / np.linalg.norm(vectors - self._centre, axis=1, keepdims=True)


def own_list(language: str, name: str) -> Values:
    """One of a language's model-labelled lists, if it has it."""
    listed = read_list(f"{language}/{name}") if (LISTS / language / f"{name}.txt").exists() else {}
    return {term: round(LISTS_SCALE * value, 2) for term, value in listed.items()}


def _listed_words() -> Iterator[tuple[str, float]]:
    """The common words of all the other languages that their lists have, as they stand or by their longest stem."""
    for language in sorted(folder.name for folder in LISTS.iterdir() if folder.is_dir()):
        listed = own_list(language, "evaluative") | own_list(language, "groups")
        values = dict(zip(as_listed(listed, language), listed.values(), strict=True))
        for word in common_words(language, ENCODED_WORDS):
            terms = [word, *(f"{word[:end]}*" for end in range(len(word), 0, -1))]
            if term := next(filter(values.__contains__, terms), None):
                yield word, values[term]


def _as_value(estimate: float) -> float:
    value = round(round(max(-1, min(GAIN * estimate, 1)) / STEP) * STEP, 2)
    return value if abs(value) >= MIN_VALUE else 0.0
