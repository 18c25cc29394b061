"""What kind of term a lexicon's entry is, and whether a text can ever match it."""

import re
from enum import IntEnum

from lexfuse.text import patterns

_UNMATCHED = re.compile(f"{patterns.NEVER_MATCHED}|{patterns.NUMBER_OR_BRACKET}")
_WORDS = re.compile(r"#?\w*[^\W\d_][\w']*(?:[ *./&-]+[\w']+)*\.?")


class TermKind(IntEnum):
    WORD = 0
    PHRASE = 1
    EMOTICON = 2
    EMOJI = 3


def can_match(word: str) -> bool:
    """False for numbers, ordinary brackets and punctuation, links and handles, which carry no sentiment."""
    return not _UNMATCHED.match(word)


def kind_of(word: str) -> TermKind:
    if word.isalpha():
        return TermKind.WORD
    if " " in word or _WORDS.fullmatch(word):
        return TermKind.PHRASE if " " in word or "-" in word else TermKind.WORD
    if word.isascii():
        return TermKind.EMOTICON
    return TermKind.WORD if word[0].isalpha() else TermKind.EMOJI
