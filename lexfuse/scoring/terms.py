"""The loop's fourth step: the entries and rule words among the tokens, with phrases and wildcards."""

from typing import NamedTuple

from lexfuse.scoring.jit import Array, hot_step, step
from lexfuse.scoring.keys import extended, find, joined
from lexfuse.scoring.pieces import FACE, GLYPH_WORD, SENTENCE_END
from lexfuse.scoring.tables import (
    ENDS_PHRASE,
    ENTRY,
    LISTED,
    LONGEST_STEM,
    STARTS_PHRASE,
    STARTS_WILD_PHRASE,
    STEM,
)
from lexfuse.scoring.tokens import COUNTED, Tokens
from lexfuse.text.characters import MARK


class Found(NamedTuple):
    """For each token."""

    term: Array  # The term that starts here; 0 inside a phrase.
    length: Array  # Its tokens; 0 inside a phrase.
    phrase_length: Array  # Of the longest phrase that could start here.
    starts: Array  # The tokens at which one could.


@hot_step
def find_terms(chars: Array, tokens: Tokens, count: int, terms: Array, layer: Array, found: Found) -> None:
    """Of phrases that overlap, the longest wins, and then the leftmost."""
    starts = longest = 0
    for at in range(count):
        term = tokens.word[at]
        if layer[LONGEST_STEM] and not term & ENTRY and tokens.kind[at] <= GLYPH_WORD:
            term |= _wildcard(chars, tokens.start[at], tokens.stop[at], STEM, terms, layer)
        found.term[at], found.length[at], found.starts[starts] = term, 1, at
        goes_on = (term & STARTS_PHRASE != 0) & (tokens.word[at + 1] & ENDS_PHRASE != 0)
        starts += (goes_on | (term & STARTS_WILD_PHRASE != 0)) & (at + 1 < count)
    candidates, starts = starts, 0
    for candidate in range(candidates):
        at = found.starts[candidate]
        length, _ = _longest_phrase(chars, tokens, at, count, terms, layer)
        found.starts[starts], found.phrase_length[at] = at, length
        starts, longest = starts + (length > 0), max(longest, length)

    for length in range(longest, 1, -1):
        for start in range(starts):
            at = found.starts[start]
            if found.phrase_length[at] != length:
                continue
            free = at
            while free < at + length and found.length[free] == 1:
                free += 1
            # Where another phrase is in the way, a shorter one may still fit, in its turn.
            found.phrase_length[at], term = _longest_phrase(chars, tokens, at, free, terms, layer)
            if found.phrase_length[at] == length:
                found.term[at], found.length[at] = term, length
                for inside in range(at + 1, free):
                    found.term[inside] = found.length[inside] = 0
                    if tokens.kind[inside] == GLYPH_WORD:  # These characters are one word.
                        tokens.flags[inside] &= ~COUNTED


@hot_step
def _longest_phrase(
    chars: Array, tokens: Tokens, start: int, limit: int, terms: Array, layer: Array
) -> tuple[int, int]:
    """Its length, or 0, and its term."""
    length = best = 0
    key, term = tokens.key[start], tokens.word[start]
    for at in range(start + 1, limit):
        if not term & (STARTS_PHRASE | STARTS_WILD_PHRASE):
            break
        before, may_be_wild = key, term & STARTS_WILD_PHRASE
        key = joined(before, tokens.key[at])
        term = find(terms, key)
        if may_be_wild and not term & ENTRY:
            term |= _wildcard(chars, tokens.start[at], tokens.stop[at], joined(STEM, before), terms, layer)
        # "? No" is a phrase as a whole answer. In "? No good" it would hide the next sentence's negator.
        goes_on = tokens.kind[start] == SENTENCE_END and at + 1 < limit and tokens.kind[at + 1] < FACE
        if term & LISTED and not goes_on:
            length, best = at + 1 - start, term
    return length, best


@step
def _wildcard(chars: Array, start: int, stop: int, before: int, terms: Array, layer: Array) -> int:
    """The term of the longest wildcard that completes to this word, or 0."""
    key = best = 0
    for at in range(start, min(stop, start + layer[LONGEST_STEM])):
        key = extended(key, chars[at])
        term = find(terms, joined(before, key))
        # "cafe*" does not match "café", whose accent is a character of its own here.
        if term and not chars[at + 1] & MARK:
            best = term
    return best
