"""The one scoring loop: text to tokens, tokens to matches, matches to totals, a row at a time."""

import math
from typing import NamedTuple

from lexfuse.scoring.context import Weights, weigh
from lexfuse.scoring.counting import Sums, count_categories
from lexfuse.scoring.detection import ENGLISH, detect
from lexfuse.scoring.jit import Array, hot_step, step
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
    evidence: Array  # For each language.


class Results(NamedTuple):
    shares: Array  # Layers by SHARES by rows.
    counts: Array
    categories: Array  # Categories by rows, filled beforehand with what a text without a match has.
    matches: Array  # A row for each match, if this has room for any,
    factors: Array  # and what the rules multiplied it by.
    tokens: Array  # Likewise for each of the first layer's tokens,
    points: Array  # and their code points, with a space after each token.
    filled: Array  # How many matches, tokens and points there are so far.


@hot_step
def score_rows(
    text: Array, bounds: Array, first_row: int, rows: int, tables: Tables, scratch: Scratch, results: Results
) -> int:
    """Score the rows that lie between the bounds. Stops early at a row that needs more letters or more room."""
    spelled, pieces, tokens, found, weights, sums, evidence = scratch
    for row in range(first_row, rows):
        size, state = spell(text[bounds[row] : bounds[row + 1]], tables.alphabet, tables.markup, spelled)
        if state == UNLEARNED or not _has_room(results, size * len(tables.scales)):
            return row
        piece_count = cut(spelled.chars, size, tables.markup, pieces)
        language = detect(spelled.chars, pieces, piece_count, tables.clues, evidence) if tables.clues[0] else ENGLISH
        piece_count *= language == ENGLISH
        for layer in range(len(tables.scales)):
            settings = tables.layers[layer * LAYER_WIDTH :]
            terms, values = tables.terms[settings[FIRST_SLOT] :], tables.values[settings[FIRST_ENTRY] :]
            count = tokenise(spelled.chars, pieces, piece_count, terms, settings, tokens)
            find_terms(spelled.chars, tokens, count, terms, settings, found)
            weigh(spelled.chars, tokens, count, found, values, tables, layer, weights)
            _add_up(scratch, count, piece_count > 0, settings[BY_MATCHES], tables, layer, row, results)
            results.counts[layer, LANGUAGE, row], results.counts[layer, IS_GARBLED, row] = language, state == GARBLED
            if settings[OWNER] != NO_OWNER:
                matched = results.counts[layer, MATCHED, row]
                divisor = matched if settings[BY_MATCHES] else results.counts[settings[OWNER], TOKENS, row]
                first = settings[FIRST_ENTRY]
                count_categories(found, weights, matched, divisor, tables.cells, first, sums, results.categories, row)
            if len(results.matches):
                _list_matches(scratch, count, layer, row, results)
            if len(results.tokens) and layer == 0:
                _list_tokens(scratch, count, row, results)
    return rows


@hot_step
def _has_room(results: Results, size: int) -> bool:
    """A character gives at most two tokens, and each of those a match, a point and a space."""
    matches, tokens, points = results.filled[0], results.filled[1], results.filled[2]
    return (not len(results.matches) or matches + 2 * size <= len(results.matches)) and (
        not len(results.tokens)
        or (tokens + 2 * size <= len(results.tokens) and points + 4 * size <= POINTS_A_TOKEN * len(results.tokens))
    )


@hot_step
def _units(weights: Weights, at: int) -> float:
    """Values are summed as whole numbers, so that those which cancel leave exactly 0."""
    value = weights.value[at] * weights.factor[at]
    return math.copysign(math.floor(abs(value) + 0.5), value)


@hot_step
def _add_up(
    scratch: Scratch, count: int, written: bool, by_matches: int, tables: Tables, layer: int, row: int, results: Results
) -> None:
    positive = negative = 0.0
    tokens = matched = 0
    for at in range(count):
        tokens += scratch.tokens.flags[at] & COUNTED
        scratch.weights.matches[matched] = at
        matched += not math.isnan(scratch.weights.value[at])
    for match in range(matched):
        units = _units(scratch.weights, scratch.weights.matches[match])
        positive, negative = positive + max(0.0, units), negative + max(0.0, -units)

    shares, counts, scales = results.shares, results.counts, tables.scales
    divisor = max(matched if by_matches else tokens, 1) * scales[layer, UNITS] if written else math.nan
    shares[layer, POLARITY, row] = (positive - negative) / divisor
    shares[layer, POSITIVE, row], shares[layer, NEGATIVE, row] = positive / divisor, negative / divisor
    counts[layer, TOKENS, row], counts[layer, MATCHED, row] = tokens, matched

    spread = evidence_divisor(max(tokens, 1)) * scales[layer, UNITS]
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
def _list_matches(scratch: Scratch, count: int, layer: int, row: int, results: Results) -> None:
    tokens, found, weights, offsets = scratch.tokens, scratch.found, scratch.weights, scratch.spelled.offsets
    sentence = counted = counted_before = 0
    for at in range(count):
        if not math.isnan(weights.value[at]):
            last, filled = at + found.length[at] - 1, results.filled[0]
            entry, units = (found.term[at] & ENTRY) - 1, int(_units(weights, at))
            start, end = offsets[tokens.start[at]], offsets[tokens.stop[last]]
            match = row, layer, entry, weights.rules[at], sentence, counted, found.length[at], start, end, units
            for column in range(len(match)):
                results.matches[filled, column] = match[column]
            results.factors[filled], results.filled[0] = weights.factor[at], filled + 1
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
