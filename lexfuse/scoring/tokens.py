"""The loop's third step: pieces to one lexicon's tokens.

What the lexicon lists stays whole. Anything else falls back to a simpler spelling, or to its parts.
"""

from typing import NamedTuple

from lexfuse.scoring.jit import Array, hot_step, step
from lexfuse.scoring.keys import extended, find, joined, key_between
from lexfuse.scoring.pieces import (
    APOSTROPHE,
    CLAUSE_END,
    FACE,
    GLYPH_WORD,
    HASH,
    JOINER,
    LINK,
    ODD_WORD,
    QUOTE,
    SENTENCE_END,
    SYMBOL,
    WORD,
    Pieces,
)
from lexfuse.scoring.tables import (
    BARE_PREFIXES,
    CONTRACTED,
    ENTRY,
    FIRST_HALF,
    LISTED,
    LONGEST_PREFIX,
    OPTIONAL_ACCENTS,
    PREFIX,
    SECOND_HALF,
    STARTS_LITERAL,
)
from lexfuse.text.characters import ACCENT, BLANK, DIGIT, EDGE, EYES, JOINT, LETTER, PLAIN_EDGE, POINT, UPPER

# A token's flags.
COUNTED = 1  # A compound or a contraction counts once, however many tokens it becomes.
IN_COMPOUND = 2

_MAX_LITERAL = 32
_MIN_REST = 2  # What a prefix must leave of a word.
_ANY_RUN = 1 << 30
_S, _PLUS, _STAR, _DASH, _CARET, _DOT = b"s+*-^."


class Tokens(NamedTuple):
    start: Array  # In the folded characters.
    stop: Array
    kind: Array
    flags: Array
    key: Array
    word: Array  # The term of this token by itself.


@hot_step
def tokenise(chars: Array, pieces: Pieces, piece_count: int, terms: Array, layer: Array, tokens: Tokens) -> int:
    """Fill `tokens`, and return their number."""
    # In a loop of their own, many look-ups wait for memory at once.
    for piece in range(piece_count):
        pieces.term[piece] = find(terms, pieces.key[piece])
    count = 0
    respells_any_word = layer[BARE_PREFIXES] + layer[OPTIONAL_ACCENTS] > 0
    piece = -1
    while True:
        first = piece + 1
        piece = _copy_plain(chars, pieces, first, piece_count, LISTED * respells_any_word, tokens, count)
        count += piece - first
        if piece == piece_count:
            return count
        start, stop, kind, key = pieces.start[piece], pieces.stop[piece], pieces.kind[piece], pieces.key[piece]
        term, is_alone = pieces.term[piece], chars[stop] & BLANK != 0
        if not is_alone and chars[start - 1] & (BLANK | EDGE) and kind != GLYPH_WORD and stop > start:
            end, literal = _literal(chars, start, stop, terms)
            if end:
                stop, kind, key, term = end, _literal_kind(chars, start, end), literal, find(terms, literal)
        if kind == QUOTE:
            continue
        if term & LISTED and kind == SYMBOL:  # A star or a note that a lexicon lists is used as an emoji.
            kind = FACE
        if not term & LISTED and kind == FACE:
            key = _simpler_face(chars, start, stop, terms)
            term = find(terms, key)
        if not term & LISTED and (kind == ODD_WORD or (kind == WORD and _may_be_respelled(chars, start, stop, layer))):
            count = _fall_back(chars, start, stop, kind, terms, layer, tokens, count)
        else:
            flags = COUNTED if kind <= FACE else 0
            count = _put_word(tokens, count, start, stop, kind, flags, key, 0 if kind == LINK else term, terms)
        while piece + 1 < piece_count and pieces.start[piece + 1] < stop:  # The other pieces of a literal.
            piece += 1


@hot_step
def _copy_plain(
    chars: Array, pieces: Pieces, first: int, piece_count: int, needed: int, tokens: Tokens, count: int
) -> int:
    """Most pieces are tokens as they stand. Returns the next that is not. A plain word has the `needed` flags."""
    for piece in range(first, piece_count):
        kind, term, stop = pieces.kind[piece], pieces.term[piece], pieces.stop[piece]
        if (kind == WORD) & (term & (CONTRACTED | STARTS_LITERAL | needed) == needed):
            flags = COUNTED
        elif chars[stop] & BLANK and CLAUSE_END <= kind <= SENTENCE_END:
            flags = 0
        elif chars[stop] & BLANK and kind == WORD and term & (CONTRACTED | needed) == needed:
            flags = COUNTED
        else:
            return piece
        count = _put(tokens, count, pieces.start[piece], stop, kind, flags, pieces.key[piece], term)
    return piece_count


@hot_step
def _may_be_respelled(chars: Array, start: int, stop: int, layer: Array) -> bool:
    """Whether a word of letters alone may be listed without its accents, or without a prefix."""
    traits = 0
    for at in range(start, stop * layer[OPTIONAL_ACCENTS]):
        traits |= chars[at]
    return layer[BARE_PREFIXES] + (traits & ACCENT) != 0


@hot_step
def _put(tokens: Tokens, count: int, start: int, stop: int, kind: int, flags: int, key: int, term: int) -> int:
    tokens.start[count], tokens.stop[count], tokens.kind[count], tokens.flags[count] = start, stop, kind, flags
    tokens.key[count], tokens.word[count] = key, term
    return count + 1


@hot_step
def _put_word(
    tokens: Tokens, count: int, start: int, stop: int, kind: int, flags: int, key: int, term: int, terms: Array
) -> int:
    """A contraction becomes its two words, so that "not working" is found in "isn't working"."""
    if term & CONTRACTED:
        first, key = find(terms, joined(FIRST_HALF, key)), find(terms, joined(SECOND_HALF, key))
        if first:
            count = _put(tokens, count, start, stop, kind, flags, first, find(terms, first) & ~ENTRY)
            flags &= ~COUNTED
        own = term & ENTRY
        term = find(terms, key) & ~ENTRY | own if own else find(terms, key)
    return _put(tokens, count, start, stop, kind, flags, key, term)


@step
def _literal(chars: Array, start: int, stop: int, terms: Array) -> tuple[int, int]:
    """The end and key of an entry of several pieces, such as `c++`, that runs up to a blank or to punctuation."""
    end = stop
    while not chars[end] & BLANK:
        end += 1
        if end > start + _MAX_LITERAL:
            return 0, 0
    for edges in (0, PLAIN_EDGE, EDGE):
        while end > stop and chars[end - 1] & edges:
            end -= 1
        if end == stop:
            break
        key = key_between(chars, start, end)
        if find(terms, key) & LISTED:
            return end, key
    return 0, 0


@step
def _literal_kind(chars: Array, start: int, stop: int) -> int:
    second = chars[start + 1] & POINT
    is_word = chars[start] & LETTER != 0 and (second in (_PLUS, HASH, _STAR))
    is_word |= chars[start] & LETTER != 0 and chars[stop - 1] & POINT == _DOT
    for at in range(start + 1, stop):
        is_word |= chars[at - 1] & chars[at] & LETTER != 0
    return WORD if is_word else FACE


@step
def _simpler_face(chars: Array, start: int, stop: int, terms: Array) -> int:
    """Joined emoji fall back to their first, and `:-)))` to `:-))`, `:-)` and `:)`."""
    for at in range(start, stop):
        if chars[at] & POINT == JOINER:
            return key_between(chars, start, at)
    for longest_run in (2, 1):
        key = _key_without(chars, start, stop, 0, longest_run, 2)
        if find(terms, key) & LISTED:
            return key
    nose = chars[start + 1] & POINT
    if chars[start] & EYES and (nose in (_DASH, _CARET)):
        return extended(extended(0, chars[start]), chars[start + 2])
    return key_between(chars, start, stop)


@step
def _key_without(chars: Array, start: int, stop: int, dropped: int, longest_run: int, stretched: int) -> int:
    """The key without characters of these traits, and with each run of `stretched` or more cut to `longest_run`."""
    key, at = 0, start
    while at < stop:
        end = at + 1
        while end < stop and chars[end] & POINT == chars[at] & POINT:
            end += 1
        for _ in range(0 if chars[at] & dropped else min(end - at, longest_run) if end - at >= stretched else end - at):
            key = extended(key, chars[at])
        at = end
    return key


@step
def _simpler_word(chars: Array, start: int, stop: int, kind: int, terms: Array, layer: Array) -> int:
    """The key of the first spelling that is listed, or 0."""
    accents = ACCENT if layer[OPTIONAL_ACCENTS] else 0
    spellings = (0, _ANY_RUN), (accents, _ANY_RUN), (JOINT, _ANY_RUN), (accents, 2), (accents, 1)
    for spelling in range(len(spellings) if kind == ODD_WORD else 1 + (accents != 0)):
        dropped, longest_run = spellings[spelling]
        key = _key_without(chars, start, stop, dropped, longest_run, 3)
        if find(terms, key) & LISTED:
            return key
    return 0


@step
def _prefix_end(chars: Array, start: int, stop: int, kind: int, terms: Array, layer: Array) -> int:
    """Where the word starts after a prefix, such as an article. One with no apostrophe needs a listed word."""
    key = 0
    for at in range(start + 1, min(start + layer[LONGEST_PREFIX], stop - 1) + 1):
        key = extended(key, chars[at - 1])
        if find(terms, joined(PREFIX, key)) and (
            chars[at - 1] & POINT == APOSTROPHE
            or (stop - at >= _MIN_REST and _simpler_word(chars, at, stop, kind, terms, layer) != 0)
        ):
            return at
    return start


@step
def _fall_back(
    chars: Array, start: int, stop: int, kind: int, terms: Array, layer: Array, tokens: Tokens, count: int
) -> int:
    """Add the tokens of a word that is not listed as it stands."""
    is_hashtag = chars[start] & POINT == HASH
    start += is_hashtag
    if stop - start > 2 and chars[stop - 2] & POINT == APOSTROPHE and chars[stop - 1] & POINT == _S:
        stop -= 2
    key = _simpler_word(chars, start, stop, kind, terms, layer)
    rest = start if key else _prefix_end(chars, start, stop, kind, terms, layer)
    if rest > start:
        key = key_between(chars, start, rest)
        count = _put(tokens, count, start, rest, WORD, 0, key, find(terms, key))
        start, key = rest, _simpler_word(chars, rest, stop, kind, terms, layer)
    if key:
        return _put_word(tokens, count, start, stop, WORD, COUNTED, key, find(terms, key), terms)

    flags, at = COUNTED, start
    while at < stop:
        end = at + 1
        while end < stop and not chars[end] & JOINT:
            if is_hashtag and chars[end] & UPPER and not chars[end - 1] & (UPPER | DIGIT):
                break
            end += 1
        flags |= IN_COMPOUND if end < stop else 0
        key = key_between(chars, at, end)
        count = _put_word(tokens, count, at, end, WORD, flags, key, find(terms, key), terms)
        flags, at = flags & ~COUNTED, end
        while at < stop and chars[at] & JOINT:
            at += 1
    return count
