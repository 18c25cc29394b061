"""The loop's fifth step: each rule word scales the matches within its reach."""

from typing import NamedTuple

from lexfuse.scoring.jit import Array, hot_step
from lexfuse.scoring.pieces import FACE, SENTENCE_END
from lexfuse.scoring.tables import (
    AHEAD,
    ALONE,
    ALWAYS,
    BEHIND,
    CAPITALISED,
    CARRIES,
    CONDITION,
    DISTANCES,
    ENDS_ITS_CLAUSE,
    ENTRY,
    FAINT,
    FAMILY,
    IN_SENTENCE,
    INTENSITY,
    IS_MUTE,
    IS_SPENT,
    ITS_CONDITIONS,
    ITS_RULES,
    LAST_IN_CLAUSE,
    NEGATION,
    NO_FAMILY,
    ONLY_BEFORE,
    UNLESS_AFTER,
    Tables,
    cue_of,
)
from lexfuse.scoring.terms import Found
from lexfuse.scoring.tokens import COUNTED, IN_COMPOUND, Tokens
from lexfuse.text.characters import UPPER

NO_RULE = -1


class Weights(NamedTuple):
    """For each token."""

    value: Array  # Of the entry that matches here, or NaN.
    factor: Array
    rules: Array  # A bit for each rule that acted on it,
    families: Array  # and for each of their families.
    rule: Array  # The rule whose word this is.
    cues: Array  # The tokens that have a rule,
    matches: Array  # and those that match.


@hot_step
def weigh(
    chars: Array, tokens: Tokens, count: int, found: Found, values: Array, tables: Tables, layer: int, weights: Weights
) -> None:
    """Fill `weights`."""
    cues = 0
    for at in range(count):
        term = found.term[at]
        weights.value[at] = values[term & ENTRY]
        weights.factor[at], weights.rules[at], weights.families[at], weights.rule[at] = 1.0, 0, 0, NO_RULE
        weights.cues[cues] = at
        cues += tables.cues[layer, cue_of(term), ITS_RULES] != 0
    for cue in range(cues):
        weights.rule[weights.cues[cue]] = _rule_of(chars, tokens, count, found, weights.cues[cue], tables, layer)

    for cue in range(cues):
        at = weights.cues[cue]
        rule = weights.rule[at]
        if rule == NO_RULE:
            continue
        # A word such as "nicht" reaches back only if it finds nothing ahead.
        acted = False
        for direction in (1, -1):
            acted = acted or _reach(tokens, count, found, at, direction, tables, layer, weights)
        # "pretty" is a word of its own in "she is pretty", and only an intensifier in "pretty bad".
        if tables.rules[layer, rule, IS_MUTE] or (acted and not tables.rules[layer, rule, ENDS_ITS_CLAUSE]):
            weights.value[at] = values[0]


@hot_step
def _rule_of(chars: Array, tokens: Tokens, count: int, found: Found, at: int, tables: Tables, layer: int) -> int:
    """The first of a word's rules whose condition holds."""
    rules, rule = tables.cues[layer, cue_of(found.term[at]), ITS_RULES], 0
    while rules >> rule:
        if rules >> rule & 1 and _holds(chars, tokens, count, found, at, tables, layer, rule):
            return rule
        rule += 1
    return NO_RULE


@hot_step
def _holds(
    chars: Array, tokens: Tokens, count: int, found: Found, at: int, tables: Tables, layer: int, rule: int
) -> bool:
    condition, after = tables.rules[layer, rule, CONDITION], at + found.length[at]
    if condition == LAST_IN_CLAUSE:
        return after == count or FACE <= tokens.kind[after] <= SENTENCE_END
    if condition == ALONE:
        return at == 0 and (after == count or (after + 1 == count and tokens.kind[after] == SENTENCE_END))
    if condition == CAPITALISED:  # Any word is that starts a sentence, or is shouted.
        start = tokens.start[at]
        return at > 0 and tokens.kind[at - 1] != SENTENCE_END and chars[start] & ~chars[start + 1] & UPPER != 0
    if condition == UNLESS_AFTER:
        return at == 0 or tables.cues[layer, cue_of(tokens.word[at - 1]), ITS_CONDITIONS] >> rule & 1 == 0
    if condition == ONLY_BEFORE:
        other = after
        while other < min(after + tables.rules[layer, rule, AHEAD], count) and tokens.kind[other] < FACE:
            # A rule phrase hides its words: "any more" is no "more".
            is_phrase = found.length[other] > 1 and cue_of(found.term[other]) != 0
            cue = cue_of(found.term[other] if is_phrase else tokens.word[other])
            if tables.cues[layer, cue, ITS_CONDITIONS] >> rule & 1:
                return True
            other += found.length[other] if is_phrase else 1
    return condition == ALWAYS


@hot_step
def _reach(
    tokens: Tokens, count: int, found: Found, cue: int, direction: int, tables: Tables, layer: int, weights: Weights
) -> bool:
    """Scale the matches on one side of a rule word. Returns whether any of them was more than faint."""
    rule = weights.rule[cue]
    family, in_sentence = tables.rules[layer, rule, FAMILY], tables.rules[layer, rule, IN_SENTENCE]
    first = cue + found.length[cue] if direction > 0 else cue - 1
    window = min(tables.rules[layer, rule, AHEAD if direction > 0 else BEHIND], count - first if direction > 0 else cue)
    # A negator inside a compound reaches no further than the compound: "non-stop fun".
    confined = family == NEGATION and found.length[cue] == 1 and tokens.flags[cue] & IN_COMPOUND != 0
    acted = False
    for distance in range(window):
        at = first + direction * distance
        kind, other, value = tokens.kind[at], weights.rule[at], weights.value[at]
        ends_clause = FACE <= kind <= SENTENCE_END or (other != NO_RULE and tables.rules[layer, other, ENDS_ITS_CLAUSE])
        if kind == SENTENCE_END or (ends_clause and not in_sentence):
            break
        if confined and tokens.flags[at if direction > 0 else at + 1] & COUNTED:
            break
        other_family = tables.rules[layer, other, FAMILY] if other != NO_RULE else -1
        if other_family == family == NEGATION:  # A negator is never negated: "no, no" and "no no" say the same.
            break
        if value == value:
            factor = tables.factors[layer, rule, int(value < 0), min(distance, DISTANCES - 1)]
            acted |= abs(value) >= tables.scales[layer, FAINT] and factor != 1
            # One rule of a family acts on a match, and "not very good" is no worse than "not good".
            if factor != 1 and not weights.families[at] & (1 << family | (1 << NEGATION if family == INTENSITY else 0)):
                weights.factor[at] *= factor
                weights.rules[at] |= 1 << rule
                weights.families[at] |= 1 << family
        elif acted and tables.rules[layer, rule, IS_SPENT] and found.length[at] and other_family != INTENSITY:
            # In "didn't like the ugly curtains", the negation is used up on "like".
            carries = tables.cues[layer, cue_of(found.term[at]), CARRIES]
            if not carries:
                break
        if other_family == family != NO_FAMILY:  # The nearer rule word takes over.
            break
    return acted
