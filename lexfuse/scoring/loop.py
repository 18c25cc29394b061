"""The one scoring loop: text to tokens, tokens to matches, matches to totals, a row at a time."""

import math
from typing import NamedTuple

from lexfuse.scoring.context import Weights, weigh
from lexfuse.scoring.counting import Sums, count_categories
from lexfuse.scoring.detection import ENGLISH, detect
from lexfuse.scoring.jit import Array, hot_step, step
from lexfuse.scoring.mentions import Focus, blank_mentions, fade
from lexfuse.scoring.parts import FIRST_CHAR, FIRST_PLACE, MENTIONS, STOP_CHAR, STOP_PLACE, TOPIC, divide
from lexfuse.scoring.pieces import LINK, SENTENCE_END, Pieces, cut
from lexfuse.scoring.spelling import GARBLED, UNLEARNED, Spelled, spell
from lexfuse.scoring.tables import (
    BY_MATCHES,
    ENTRY,
    FIRST_ENTRY,
    FIRST_SLOT,
    LAYER_WIDTH,
    MIX,
    NEGATIVE_BIAS,
    NO_OWNER,
    OWNER,
    POSITIVE_BIAS,
    SLOPE,
    UNDIVIDED,
    UNITS,
    Tables,
)
from lexfuse.scoring.terms import Found, find_terms
from lexfuse.scoring.tokens import COUNTED, Tokens, tokenise
from lexfuse.text.characters import POINT

# The rows of `Results.shares` and `Results.counts`, for each layer.
SHARES = POLARITY, POSITIVE, NEGATIVE, P_NEGATIVE, P_NEUTRAL, P_POSITIVE = range(6)
COUNTS = TOKENS, MATCHED, CLASS, LANGUAGE, IS_GARBLED = range(5)
NO_CLASS = 3
# The columns of `Results.matches`. `rules` has a bit for each that acted, `token` counts the tokens before the match,
# `start` and `end` are character offsets into the text as given, and `units` is its value in its layer's unit.
MATCH_COLUMNS = ("row", "layer", "entry", "rules", "sentence", "token", "length", "start", "end", "units")
TOKEN_COLUMNS = ("row", "kind", "counted", "key", "start", "end")
# A text's evidence grows with the root of its length, until at about this many tokens it levels off.
LONG_TEXT = 400
POINTS_A_TOKEN = 4  # The room that `Results.points` has.
_PROBABILITY_UNITS = 1e6
_SPACE, _AT_SIGN, _FULL_STOP = b" @."


class Scratch(NamedTuple):
    """What each step leaves for the next. It is written over for each row."""

    spelled: Spelled
    pieces: Pieces
    tokens: Tokens
    found: Found
    weights: Weights
    sums: Sums
    focus: Focus
    evidence: Array  # For each language.


class Results(NamedTuple):
    """Their rows are the texts or, if those are divided, the rows of `parts`."""

    shares: Array  # Layers by SHARES by rows.
    counts: Array
    categories: Array  # Categories by rows, filled beforehand with what a text without a match has.
    matches: Array  # A row for each match, if this has room for any,
    factors: Array  # and what the rules multiplied it by.
    tokens: Array  # Likewise for each of the first layer's tokens,
    points: Array  # and their code points, with a space after each token.
    parts: Array
    filled: Array  # How many matches, tokens, points and rows there are so far.


@hot_step
def score_rows(
    text: Array, bounds: Array, first_row: int, rows: int, tables: Tables, scratch: Scratch, results: Results
) -> int:
    """Score the rows that lie between the bounds. Stops early at a row that needs more letters or more room."""
    spelled, pieces, tokens, found, weights, _, focus, evidence = scratch
    chars, dividing, parts, filled = spelled.chars, tables.dividing, results.parts, results.filled
    is_divided = dividing.unit != UNDIVIDED
    for row in range(first_row, rows):
        size, state = spell(text[bounds[row] : bounds[row + 1]], tables.alphabet, tables.markup, spelled)
        if state == UNLEARNED or not _has_room_for_tokens(results, size):
            return row
        piece_count = cut(chars, size, tables.markup, pieces)
        language = detect(chars, pieces, piece_count, tables.clues, evidence) if tables.clues[0] else ENGLISH
        piece_count *= language == ENGLISH
        first_part, stop_part, listed = row, row + 1, filled[0]
        for layer in range(len(tables.scales)):
            settings = tables.layers[layer * LAYER_WIDTH :]
            count = tokenise(chars, pieces, piece_count, tables.terms[settings[FIRST_SLOT] :], settings, tokens)
            _match(chars, tokens, count, tables, layer, found, weights)
            if len(results.tokens) and layer == 0:
                _list_tokens(scratch, count, row, results)
            if is_divided and layer == 0:
                sizes, first_part = (size, piece_count, count), filled[3]
                stop_part = divide(spelled, pieces, tokens, sizes, row, dividing, focus.places, parts, first_part)
                if stop_part > len(parts):
                    return row
            first, stop, first_char = 0, 0 if is_divided else count, 0
            for part in range(first_part, stop_part):
                if is_divided and parts[part, FIRST_CHAR] != first_char:  # Its topics share a part's tokens.
                    first_char = parts[part, FIRST_CHAR]
                    first, stop = _tokens_of(tokens, stop, count, first_char, parts[part, STOP_CHAR])
                _score(scratch, (first, stop), size, piece_count > 0, tables, layer, part, results)
                results.counts[layer, LANGUAGE, part] = language
                results.counts[layer, IS_GARBLED, part] = state == GARBLED
        if filled[0] > len(results.matches):
            filled[0] = listed
            return row
        filled[3] = stop_part
    return rows


@step
def _match(
    chars: Array, tokens: Tokens, count: int, tables: Tables, layer: int, found: Found, weights: Weights
) -> None:
    settings = tables.layers[layer * LAYER_WIDTH :]
    find_terms(chars, tokens, count, tables.terms[settings[FIRST_SLOT] :], settings, found)
    weigh(chars, tokens, count, found, tables.values[settings[FIRST_ENTRY] :], tables, layer, weights)


@hot_step
def _tokens_of(tokens: Tokens, first: int, count: int, first_char: int, stop_char: int) -> tuple[int, int]:
    while first < count and tokens.start[first] < first_char:
        first += 1
    stop = first
    while stop < count and tokens.start[stop] < stop_char:
        stop += 1
    return first, stop


@hot_step
def _score(
    scratch: Scratch,
    span: tuple[int, int],
    size: int,
    written: bool,
    tables: Tables,
    layer: int,
    row: int,
    results: Results,
) -> None:
    """Fill one row of the results from a span of tokens. For a topic they are matched again, without its own words."""
    chars, tokens, found, weights = scratch.spelled.chars, scratch.tokens, scratch.found, scratch.weights
    settings, parts, (first, stop) = tables.layers[layer * LAYER_WIDTH :], results.parts, span
    near = 0, 0, 1.0
    if tables.dividing.topics:
        written = parts[row, MENTIONS] > 0
        stretch = first, stop if written else first, parts[row, FIRST_PLACE], parts[row, STOP_PLACE]
        blank_mentions(chars, size, tokens, stretch, parts[row, TOPIC], tables.dividing, scratch.focus)
        tokens, first, stop = scratch.focus.tokens, 0, stretch[1] - first
        _match(chars, tokens, stop, tables, layer, found, weights)
        near = fade(scratch.focus, stop, tables, layer, weights)
    counted = matches = 0
    for at in range(first, stop):
        counted += tokens.flags[at] & COUNTED
        weights.matches[matches] = at
        matches += not math.isnan(weights.value[at])
    counted, matched, noise = near if tables.dividing.topics else (counted, matches, 1.0)
    results.counts[layer, TOKENS, row], results.counts[layer, MATCHED, row] = counted, matched
    _add_up(weights, matches, noise, written, settings[BY_MATCHES], tables, layer, row, results)
    if settings[OWNER] != NO_OWNER:
        divisor = matched if settings[BY_MATCHES] else results.counts[settings[OWNER], TOKENS, row]
        entry = settings[FIRST_ENTRY]
        count_categories(found, weights, matches, divisor, tables.cells, entry, scratch.sums, results.categories, row)
    if len(results.matches):
        _list_matches(scratch, tokens, first, stop, layer, row, results)


@hot_step
def _has_room_for_tokens(results: Results, size: int) -> bool:
    """A character gives at most two tokens, and each of those a point and a space."""
    room, tokens, points = len(results.tokens), results.filled[1], results.filled[2]
    return not room or (tokens + 2 * size <= room and points + 4 * size <= POINTS_A_TOKEN * room)


@hot_step
def _units(weights: Weights, at: int) -> float:
    """Values are summed as whole numbers, so that those which cancel leave exactly 0."""
    value = weights.value[at] * weights.factor[at]
    return math.copysign(math.floor(abs(value) + 0.5), value)


@hot_step
def _add_up(
    weights: Weights,
    matches: int,
    noise: float,
    written: bool,
    by_matches: int,
    tables: Tables,
    layer: int,
    row: int,
    results: Results,
) -> None:
    positive = negative = 0.0
    for match in range(matches):
        units = _units(weights, weights.matches[match])
        positive, negative = positive + max(0.0, units), negative + max(0.0, -units)

    shares, counts, scales = results.shares, results.counts, tables.scales
    tokens, matched = counts[layer, TOKENS, row], counts[layer, MATCHED, row]
    divisor = max(matched if by_matches else tokens, 1) * scales[layer, UNITS] if written else math.nan
    shares[layer, POLARITY, row] = (positive - negative) / divisor
    shares[layer, POSITIVE, row], shares[layer, NEGATIVE, row] = positive / divisor, negative / divisor

    spread = evidence_divisor(max(tokens, 1)) * noise * scales[layer, UNITS]
    leaning = scales[layer, SLOPE] * (positive - negative) / spread
    feeling = scales[layer, MIX] * (positive + negative) / spread
    against, towards = (
        scales[layer, NEGATIVE_BIAS] + feeling - leaning,
        scales[layer, POSITIVE_BIAS] + feeling + leaning,
    )
    top = max(against, towards, 0.0)
    total = (math.exp(against - top) + math.exp(-top) + math.exp(towards - top)) / _PROBABILITY_UNITS
    p_negative, p_positive = math.floor(math.exp(against - top) / total), math.floor(math.exp(towards - top) / total)
    whole = _PROBABILITY_UNITS if written else math.nan
    shares[layer, P_NEGATIVE, row], shares[layer, P_POSITIVE, row] = p_negative / whole, p_positive / whole
    shares[layer, P_NEUTRAL, row] = (whole - p_negative - p_positive) / whole
    chosen = 1 if top == 0 or against == towards else 0 if against > towards else 2
    counts[layer, CLASS, row] = chosen if written else NO_CLASS


@hot_step
def evidence_divisor(tokens: Array) -> Array:
    """What a text's sums are divided by before they are turned into probabilities. Takes a number or an array."""
    return (tokens * (1 + tokens / LONG_TEXT)) ** 0.5


@step
def _list_matches(
    scratch: Scratch, tokens: Tokens, first: int, stop: int, layer: int, row: int, results: Results
) -> None:
    """Those that have no room are only counted."""
    found, weights, offsets = scratch.found, scratch.weights, scratch.spelled.offsets
    sentence = counted = counted_before = 0
    for at in range(first, stop):
        filled, is_match = results.filled[0], not math.isnan(weights.value[at])
        results.filled[0] += is_match
        if is_match and filled < len(results.matches):
            last = at + found.length[at] - 1
            entry, units = (found.term[at] & ENTRY) - 1, int(_units(weights, at))
            start, end = offsets[tokens.start[at]], offsets[tokens.stop[last]]
            match = row, layer, entry, weights.rules[at], sentence, counted, found.length[at], start, end, units
            for column in range(len(match)):
                results.matches[filled, column] = match[column]
            results.factors[filled] = weights.factor[at]
        counted += tokens.flags[at] & COUNTED
        if tokens.kind[at] == SENTENCE_END and counted > counted_before:
            sentence, counted_before = sentence + 1, counted


@step
def _list_tokens(scratch: Scratch, count: int, row: int, results: Results) -> None:
    tokens, chars, offsets = scratch.tokens, scratch.spelled.chars, scratch.spelled.offsets
    for at in range(count):
        start, stop, kind, filled = tokens.start[at], tokens.stop[at], tokens.kind[at], results.filled[2]
        token = row, kind, tokens.flags[at] & COUNTED, tokens.key[at], offsets[start], offsets[stop]
        for column in range(len(token)):
            results.tokens[results.filled[1], column] = token[column]
        if kind == LINK or start == stop:
            results.points[filled], filled = _AT_SIGN if kind == LINK else _FULL_STOP, filled + 1
        else:
            for char in range(start, stop):
                results.points[filled], filled = chars[char] & POINT, filled + 1
        results.points[filled] = _SPACE
        results.filled[1], results.filled[2] = results.filled[1] + 1, filled + 1
