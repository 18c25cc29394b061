"""How common words are, from wordfreq's lists."""

from collections.abc import Iterable
from functools import partial
from itertools import islice

import numpy as np
import regex
from numpy.typing import NDArray

# wordfreq lists these under the code of a relative.
_LISTED_AS = {"no": "nb", "nn": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"}
is_plain_word = regex.compile(r"[\p{L}\p{M}]+").fullmatch


def word_list(language: str, size: str = "best") -> dict[str, float]:
    """Each word's share of all words, the commonest first. Empty for a language without a list."""
    import wordfreq

    language = _LISTED_AS.get(language, language)
    return wordfreq.get_frequency_dict(language, size) if language in wordfreq.available_languages(size) else {}


def common_words(language: str, count: int, size: str = "best") -> list[str]:
    """The commonest that hold only letters, in the spelling of `as_listed`."""
    return list(islice(filter(is_plain_word, word_list(language, size)), count))


def as_listed(words: Iterable[str], language: str) -> list[str]:
    """The words as wordfreq spells them: "grosse" for "große", and Arabic without its vowel marks."""
    from wordfreq.preprocess import preprocess_text

    respelled = partial(preprocess_text, language=language)  # type: ignore[arg-type]  # It takes a code too.
    return [word if word.isascii() and word.islower() else respelled(word) for word in words]


def frequencies(words: Iterable[str], language: str, size: str = "small") -> NDArray[np.float64] | None:
    """Each word's share of all words, and 0 if it is too rare. None in a language without a list."""
    if not (listed := word_list(language, size)):
        return None
    return np.array([listed.get(word, 0.0) for word in as_listed(words, language)])
