"""The arrays that the loop reads: each lexicon's terms, values and rules, and what their numbers mean."""

from typing import NamedTuple

from lexfuse.scoring.jit import Array, hot_step

# A term is one whole number: its entry plus 1, above that its cue plus 1, and above that these flags.
CUE_SHIFT, _FLAG_SHIFT = 26, 44
ENTRY = (1 << CUE_SHIFT) - 1
CUE = (1 << _FLAG_SHIFT) - 1 - ENTRY
(
    LISTED,  # It is a word or a phrase, and not only part of one.
    STARTS_PHRASE,
    ENDS_PHRASE,  # The word stands in a phrase, after its first.
    STARTS_WILD_PHRASE,
    STARTS_LITERAL,  # As `c` does `c++`.
    CONTRACTED,
) = (1 << bit for bit in range(_FLAG_SHIFT, _FLAG_SHIFT + 6))

# Joined with a word's key, each of these gives the key of something else about that word.
STEM, PREFIX, FIRST_HALF, SECOND_HALF = range(2, 6)

# The columns of `Tables.layers`, `scales`, `cues` and `rules`.
FIRST_SLOT, FIRST_ENTRY, LONGEST_STEM, LONGEST_PREFIX, BARE_PREFIXES, OPTIONAL_ACCENTS, BY_MATCHES, OWNER = range(8)
LAYER_WIDTH = OWNER + 1
UNITS, FAINT, SLOPE, MIX, NEGATIVE_BIAS, POSITIVE_BIAS = range(6)
ITS_RULES, ITS_CONDITIONS, CARRIES = range(3)
AHEAD, BEHIND, FAMILY, IN_SENTENCE, ENDS_ITS_CLAUSE, CONDITION, IS_MUTE, IS_SPENT = range(8)

NO_OWNER = -1  # Only a layer of categories has one: the layer whose tokens they are shares of.
NO_FAMILY, NEGATION, INTENSITY = range(3)
ALWAYS, ONLY_BEFORE, UNLESS_AFTER, LAST_IN_CLAUSE, CAPITALISED, ALONE = range(6)
DISTANCES = 12  # Beyond this many tokens, a rule's factor stays the same.


class Cells(NamedTuple):
    """The categories of all layers. An entry's cells run from its start to the next one's."""

    starts: Array  # Numbered as `Tables.values` is.
    categories: Array
    weights: Array
    unmatched: Array  # For each category, what a text without a match has: 0 for a share, and NaN for a mean.


class Dividing(NamedTuple):
    """How a text is divided into rows: one for each of its parts, and in a part for each topic."""

    unit: int  # A number of tokens, or one of those below.
    openers: Array  # The words that show a sentence to start after an abbreviation.
    topics: int  # How many there are. One more has the terms of them all.
    has_targets: int  # Whether each text has one topic of its own,
    targets: Array  # and which.
    terms: Array
    ignored: int  # The traits of the characters in which a mention may differ from its term.
    fading: Array


UNDIVIDED, SENTENCE, PARAGRAPH, DOCUMENT = range(0, -4, -1)


class Tables(NamedTuple):
    """A layer is one lexicon with its rules. All layers share one pass over the characters."""

    alphabet: Array
    markup: Array
    terms: Array  # Each layer's table from keys to terms, end to end,
    values: Array  # and its entries' values, as whole numbers of its unit.
    layers: Array  # End to end too, as Python cannot slice a memoryview of two dimensions.
    scales: Array
    cues: Array  # Layers by cues. A cue is a word that rules mention; its rules and conditions are bits.
    rules: Array  # Layers by rules.
    factors: Array  # Layers by rules by whether the entry is negative by distance.
    cells: Cells
    dividing: Dividing
    clues: Array  # What tells languages apart. If they are more than a 0, only English rows are scored.


@hot_step
def cue_of(term: int) -> int:
    """Cue 0 stands for none, and has no rules."""
    return (term & CUE) >> CUE_SHIFT
