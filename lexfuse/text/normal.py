"""The form in which words are stored."""

import unicodedata


def normal_word(word: str) -> str:
    """NFC, lower case, and single spaces between the words of a phrase."""
    return " ".join(unicodedata.normalize("NFC", word.lower()).split())
