"""What kind of term a lexicon's entry is, and whether a text can ever match it."""

import re

from lexfuse.text import patterns

_NEVER_MATCHED = re.compile(patterns.NEVER_MATCHED)


def can_match(word: str) -> bool:
    """False for numbers, ordinary brackets and punctuation, links and handles, which carry no sentiment."""
    return not _NEVER_MATCHED.match(word)
