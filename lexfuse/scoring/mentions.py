"""Steps of the loop for topics: where a text mentions one, and how near each token is to a mention."""

import math
from typing import NamedTuple

from lexfuse.scoring.context import NO_RULE, Weights
from lexfuse.scoring.jit import Array, hot_step, step
from lexfuse.scoring.keys import extended, find, joined
from lexfuse.scoring.pieces import APOSTROPHE, CLAUSE_END, LINK, SENTENCE_END, WORD, Pieces
from lexfuse.scoring.tables import ENDS_ITS_CLAUSE, Dividing, Tables
from lexfuse.scoring.tokens import COUNTED, Tokens
from lexfuse.text.characters import BLANK, GLYPH, JOINT, LETTER, POINT

# What `Dividing.terms` holds for each beginning of a topic's term.
IS_BEGINNING, IS_TERM, IS_STEM = 1, 2, 4
# The places in `Dividing.fading`: what a weight keeps past a token, a comma, a word such as "but", and a full stop.
BY_TOKEN, BY_MARK, BY_CLAUSE, BY_SENTENCE, LEAST_WEIGHT = range(5)
GAP = BLANK | JOINT  # In a term, any run of these is one space.
SPACE, _T = b" t"


class Focus(NamedTuple):
    places: Array  # The characters at which one of the row's topics is mentioned.
    tokens: Tokens  # A part's tokens, with the topic's own words blanked,
    nearness: Array  # and the weight of each.


@hot_step
def topic_key(topic: Array) -> Array:
    """What the keys of its terms start from. Takes a number or an array."""
    return joined(1, topic)


@step
def mention_end(chars: Array, at: int, size: int, topic: int, dividing: Dividing) -> int:
    """Where the topic's longest term that starts here stops, or 0."""
    key, end = topic_key(topic), 0
    while at < size:
        char, at = chars[at], at + 1
        while at < size and chars[at] & (GAP if char & GAP else dividing.ignored):
            at += 1
        key = extended(key, SPACE if char & GAP else char)
        found = find(dividing.terms, key)
        if not found:
            break
        is_negation = chars[at] & POINT == APOSTROPHE and chars[at + 1] & POINT == _T  # "don't" is no Don.
        if found & IS_STEM:
            end = max(end, at)
            while chars[end] & LETTER:
                end += 1
        elif found & IS_TERM and not (char & chars[at] & LETTER or is_negation):
            end = max(end, at)
    return end


@step
def find_places(
    chars: Array, size: int, pieces: Pieces, count: int, topic: int, dividing: Dividing, places: Array
) -> int:
    """Fill `places`, and return their number. A term may start inside a compound, a hashtag or a handle."""
    found = 0
    for piece in range(count):
        start, stop, kind = pieces.start[piece], pieces.stop[piece], pieces.kind[piece]
        for at in range(start, min(stop, start + 2) if kind in (WORD, LINK) else stop):
            if at == start or not chars[at - 1] & (LETTER | GLYPH):
                places[found] = at
                found += mention_end(chars, at, size, topic, dividing) != 0
    return found


@step
def count_mentions(
    chars: Array, size: int, places: Array, first: int, stop: int, topic: int, dividing: Dividing
) -> int:
    mentions = done = 0
    for place in range(first, stop):
        end = mention_end(chars, places[place], size, topic, dividing) if places[place] >= done else 0
        mentions, done = mentions + (end != 0), max(done, end)
    return mentions


@step
def blank_mentions(
    chars: Array,
    size: int,
    tokens: Tokens,
    span: tuple[int, int, int, int],
    topic: int,
    dividing: Dividing,
    focus: Focus,
) -> None:
    """Copy a span of tokens and places. A mention's words match nothing, start no rule and are part of no phrase."""
    first, stop, place, last_place = span
    copy, done = focus.tokens, 0
    for at in range(first, stop):
        while place < last_place and focus.places[place] < tokens.stop[at]:
            done, place = max(done, mention_end(chars, focus.places[place], size, topic, dividing)), place + 1
        to, start, is_own = at - first, tokens.start[at], tokens.start[at] < done
        copy.start[to], copy.flags[to], focus.nearness[to] = start, tokens.flags[at], is_own
        if is_own:
            copy.stop[to], copy.kind[to], copy.key[to], copy.word[to] = start, WORD, 0, 0
        else:
            copy.stop[to], copy.kind[to] = tokens.stop[at], tokens.kind[at]
            copy.key[to], copy.word[to] = tokens.key[at], tokens.word[at]


@step
def fade(focus: Focus, count: int, tables: Tables, layer: int, weights: Weights) -> tuple[int, int, float]:
    """Weigh each match by its nearest mention. Returns the tokens and the matches, each counted by its weight.

    Then how far a sum so weighted strays by chance, as a share of how far that of so many whole tokens does.
    """
    tokens, nearness, fading = focus.tokens, focus.nearness, tables.dividing.fading
    for direction in (1, -1):
        weight = 0.0
        for distance in range(count):
            at = distance if direction > 0 else count - 1 - distance
            kind, rule = tokens.kind[at], weights.rule[at]
            if kind == WORD and tokens.start[at] == tokens.stop[at]:
                weight = 1.0
                continue
            nearness[at] = max(nearness[at], weight if weight >= fading[LEAST_WEIGHT] else 0.0)
            if kind == SENTENCE_END:
                weight *= fading[BY_SENTENCE]
            elif rule != NO_RULE and tables.rules[layer, rule, ENDS_ITS_CLAUSE]:
                weight *= fading[BY_CLAUSE]
            elif kind == CLAUSE_END or tokens.flags[at] & COUNTED:
                weight *= fading[BY_MARK if kind == CLAUSE_END else BY_TOKEN]
    counted = squares = matched = 0.0
    for at in range(count):
        weights.factor[at] *= nearness[at]
        weights.value[at] = weights.value[at] if nearness[at] else math.nan
        counted += nearness[at] * (tokens.flags[at] & COUNTED)
        squares += nearness[at] ** 2 * (tokens.flags[at] & COUNTED)
        matched += 0.0 if math.isnan(weights.value[at]) else nearness[at]
    return math.ceil(counted), math.ceil(matched), math.sqrt(max(squares, 1.0) / max(math.ceil(counted), 1))
