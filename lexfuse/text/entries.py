"""What kind of term a lexicon's entry is, and whether a text can ever match it."""

import re
from enum import IntEnum

_MARKER = r"(?:[0-9]+|[a-z%$*])"
_NUMBER_OR_BRACKET = re.compile(
    rf"[0-9]+(?:[.,:-][0-9]+)*%?|{_MARKER}?[)\]][.,:;]?|[(\[]{_MARKER}?[)\]]?|{_MARKER}[:;]"
)
_NEVER_MATCHED = re.compile(
    "|".join(
        [
            r"""[.,!?…"'`]+|-+""",
            r"[!-/:-@\[-`{-~¡-¿–-⁞、。！-･\ufffd]",  # One mark of punctuation.
            r"[℀-⅏①-⓿㈀-㏿🄀-🅏🈀-🋿]",  # A letter in a circle or a box, which a text's normal form reads as that letter.
            r"@[a-z0-9_].*|(?:https?://|www\.).*",
        ]
    )
)
_WILDCARD = re.compile(r".*[^\W\d_]{2}\*")
_WORDS = re.compile(r"#?\w*[^\W\d_][\w']*(?:[ *./&-]+[\w']+)*\.?")


class TermKind(IntEnum):
    WORD = 0
    PHRASE = 1
    EMOTICON = 2
    EMOJI = 3


def can_match(word: str, numbers: bool = False) -> bool:
    """False for numbers, ordinary brackets and punctuation, links and handles, which carry no sentiment."""
    return not _NEVER_MATCHED.fullmatch(word) and (numbers or not _NUMBER_OR_BRACKET.fullmatch(word))


def is_wildcard(word: str) -> bool:
    """`abandon*` is one. `:*` and `f*` are not."""
    return bool(_WILDCARD.fullmatch(word))


def kind_of(word: str) -> TermKind:
    if word.isalpha():
        return TermKind.WORD
    if " " in word or _WORDS.fullmatch(word):
        return TermKind.PHRASE if " " in word or "-" in word else TermKind.WORD
    if word.isascii():
        return TermKind.EMOTICON
    return TermKind.WORD if word[0].isalpha() else TermKind.EMOJI
