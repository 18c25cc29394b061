"""The entries that are spelled most like a word."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

MIN_LIKENESS = 75


class Speller:
    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._lengths, self._letters = _outlines(words)

    def alike(self, word: str, most: int) -> list[str]:
        """Each letter that only one of two words has costs an edit, which rules out most entries at a glance."""
        if not word:
            return []
        [length], [letters] = _outlines([word])
        unshared = pl.Series(self._letters ^ letters).bitwise_count_ones().to_numpy()
        edits = np.maximum(unshared.astype(np.int32), np.abs(self._lengths - length))
        possible = np.flatnonzero(100 * edits <= (100 - MIN_LIKENESS) * (self._lengths + length))
        words = [self._words[each] for each in possible.tolist()]
        found = process.extract(word, words, scorer=fuzz.ratio, limit=most, score_cutoff=MIN_LIKENESS)
        return [each for each, _, _ in found]


def _outlines(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each word's length, and its letters as the bits of a number."""
    lengths = np.fromiter(map(len, words), np.int32, len(words))
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    return lengths, np.bitwise_or.reduceat(np.uint32(1) << (codes & 31), lengths.cumsum() - lengths)
