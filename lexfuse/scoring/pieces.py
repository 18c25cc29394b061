"""The loop's second step: characters to words, faces, links and punctuation. No lexicon has a say yet."""

from typing import NamedTuple

from lexfuse.scoring.jit import Array, hot_step, step
from lexfuse.scoring.keys import extended, find, joined, key_between, key_of
from lexfuse.scoring.spelling import DOMAIN
from lexfuse.text.characters import (
    BLANK,
    DIGIT,
    ENDS_CLAUSE,
    ENDS_LINK,
    ENDS_SENTENCE,
    EYES,
    FLAG_LETTER,
    FLAG_TAG,
    GLYPH,
    IN_HOST,
    IN_LINK,
    IN_NUMBER,
    JOINT,
    LETTER,
    LINE_BREAKS,
    MARK,
    PICTURE,
    PLAIN_EDGE,
    POINT,
    SILENT,
    STOP,
    UPPER,
)

# The kinds of piece. Up to FACE they count as tokens, and from FACE to SENTENCE_END they end a clause.
WORD = 0
ODD_WORD = 1  # It has simpler spellings: a compound, a hashtag, a possessive, or one with stretched letters.
GLYPH_WORD = 2  # One character of a script without spaces.
FACE = 3  # An emoji or an emoticon.
CLAUSE_END = 4
SENTENCE_END = 5
SYMBOL = 6
LINK = 7  # Links, addresses and handles hold words, but nobody's opinion.
QUOTE = 8

# Lexica are in lower case, where "d:" is a list's marker or a smile. The frown `D:` has a key of its own.
FROWN = joined(1, key_of("d:"))
_FULL_STOP, _QUESTION_MARK, _AT_SIGN = map(key_of, ".?@")
_WWW, _MAILTO, _HTTP, _HTTPS = map(key_of, ("www", "mailto", "http", "https"))
_MAX_HOST = 256

APOSTROPHE, HASH, JOINER = map(ord, "'#\u200d")
_AT, _DOT, _COMMA, _COLON, _SLASH, _BACKSLASH, _DASH, _UNDERSCORE, _STAR, _CARET = b"@.,:/\\-_*^"
_LESS, _GREATER, _OPEN, _CLOSE, _EQUALS, _PERCENT, _QUESTION, _THREE, _D, _P, _R, _U, _SPACE = b"<>()=%?3dpru "


class Pieces(NamedTuple):
    start: Array
    stop: Array
    kind: Array
    key: Array
    term: Array  # In the lexicon whose turn it is.


@hot_step
def cut(chars: Array, size: int, markup: Array, pieces: Pieces) -> int:
    """Fill `pieces`, and return their number."""
    count, at, line_breaks = 0, 1, 0
    while at < size:
        if chars[at] & BLANK:
            breaks = chars[at] >> LINE_BREAKS & 3
            line_breaks, at = line_breaks + breaks, at + 1
            if breaks and (breaks == 2 or (line_breaks == 2 and count)):  # A block's tag, or an empty line.
                count = _put(pieces, count, at, at, SENTENCE_END, _FULL_STOP)
            continue
        (stop, key), kind = _letters(chars, at), WORD
        if stop == at and chars[at] & PLAIN_EDGE and chars[at + 1] & BLANK:
            stop, kind, key = _punctuation(chars, at)
        # Most words stand before a blank, or a comma or full stop and then a blank.
        elif stop == at or not (chars[stop] & BLANK or (chars[stop + 1] & BLANK and chars[at] & POINT != _D)):
            stop, kind, key = _piece(chars, size, at, stop, key, markup)
        count, line_breaks = _put(pieces, count, at, stop, kind, key), 0
        at = stop + (chars[stop] & POINT == _SPACE)
    for piece in range(count if _is_stretched(chars, size) else 0):
        start = pieces.start[piece]
        if pieces.kind[piece] == WORD and _is_stretched(chars[start:], pieces.stop[piece] - start):
            pieces.kind[piece] = ODD_WORD
    return count


@hot_step
def _is_stretched(chars: Array, size: int) -> bool:
    """Whether one letter stands three times in a row. With no early exit, many characters are tested at once."""
    found = 0
    for at in range(size - 2):
        differences = (chars[at] ^ chars[at + 1] | chars[at] ^ chars[at + 2]) & POINT
        found |= (differences == 0) & (chars[at] & (LETTER | DIGIT) == LETTER)
    return found != 0


@hot_step
def _put(pieces: Pieces, count: int, start: int, stop: int, kind: int, key: int) -> int:
    pieces.start[count], pieces.stop[count], pieces.kind[count], pieces.key[count] = start, stop, kind, key
    return count + 1


@hot_step
def _letters(chars: Array, at: int) -> tuple[int, int]:
    """Where a run of letters stops, and its key."""
    key = 0
    while chars[at] & LETTER:
        key, at = extended(key, chars[at]), at + 1
    return at, key


@step
def _piece(chars: Array, size: int, at: int, letters: int, key: int, markup: Array) -> tuple[int, int, int]:
    """Where the piece that starts here stops, its kind and its key. Its first run of letters has been read."""
    char, kind = chars[at], WORD
    if chars[letters] & POINT == _COLON:  # A link may be typed with no space before it.
        for scheme in range(max(at + 1, letters - len("https")), letters):
            if key_between(chars, scheme, letters) in (_HTTP, _HTTPS):
                return scheme, kind, key_between(chars, at, scheme)
    stop = _link(chars, at, letters, key, markup)
    if stop:
        return stop, LINK, _AT_SIGN
    if letters > at or (char & POINT == HASH and chars[at + 1] & LETTER):
        stop = _frown(chars, size, at) if char & POINT == _D else 0
        if stop:
            return stop, FACE, FROWN
        stop = _number(chars, at)
        if not stop:
            stop = _compound(chars, max(letters, at + 1))
            kind = kind if stop == letters else ODD_WORD
    elif char & GLYPH:
        stop, kind = _run(chars, at + 1, MARK), GLYPH_WORD
    elif char & (PICTURE | FLAG_LETTER):
        stop, kind = _emoji(chars, at), FACE
    elif _emoticon(chars, at):
        stop = _emoticon(chars, at)
        # "<30" and "<3.5" are numbers, and no hearts.
        after = chars[stop] & POINT
        decimals = (after in (_DOT, _COMMA)) and chars[stop + 1] & DIGIT
        kind = FACE
        if chars[stop - 1] & DIGIT and (chars[stop] & DIGIT or after == _PERCENT or decimals):
            stop, kind = _run(chars, stop + 1, DIGIT), WORD
    else:
        return _punctuation(chars, at)
    return stop, kind, key if stop == letters else key_between(chars, at, stop)


@hot_step
def _punctuation(chars: Array, at: int) -> tuple[int, int, int]:
    char = chars[at]
    if char & STOP:
        stop, key = _run(chars, at, STOP), _FULL_STOP
        for each in range(at, stop):
            key = _QUESTION_MARK if chars[each] & POINT == _QUESTION else key
        return stop, SENTENCE_END, key
    stop = _repeats(chars, at, _DASH) if char & POINT == _DASH else at + 1
    kind = QUOTE if char & SILENT else CLAUSE_END if char & ENDS_CLAUSE else SYMBOL
    return stop, SENTENCE_END if char & ENDS_SENTENCE else kind, key_between(chars, at, stop)


@hot_step
def _run(chars: Array, at: int, traits: int) -> int:
    while chars[at] & traits:
        at += 1
    return at


@hot_step
def _repeats(chars: Array, at: int, point: int) -> int:
    while chars[at] & POINT == point:
        at += 1
    return at


@step
def _number(chars: Array, at: int) -> int:
    """Where a number such as 1,000.50 or 9:30 stops; 0 if it has only one group of digits."""
    stop = first = _run(chars, at, DIGIT)
    while stop > at and chars[stop] & IN_NUMBER and chars[stop + 1] & DIGIT:
        stop = _run(chars, stop + 1, DIGIT)
    return stop if stop > first else 0


@step
def _compound(chars: Array, at: int) -> int:
    """Letters go on after one apostrophe, hyphen or underscore, or any number of stars."""
    while True:
        at = _run(chars, at, LETTER)
        point = chars[at] & POINT
        after = _repeats(chars, at, _STAR) if point == _STAR else at + 1
        if not ((chars[at] & JOINT or point == APOSTROPHE) and chars[after] & LETTER):
            return at
        at = after


@step
def _emoji(chars: Array, at: int) -> int:
    if chars[at] & FLAG_LETTER:
        return at + 2 if chars[at + 1] & FLAG_LETTER else at + 1
    at = _run(chars, at + 1, FLAG_TAG)
    while chars[at] & POINT == JOINER and chars[at + 1] & PICTURE:
        at += 2
    return at


@step
def _emoticon(chars: Array, at: int) -> int:
    """Where a face stops that is safe to find next to a word, or 0. Any other must stand alone and be listed."""
    first, second = chars[at] & POINT, chars[at + 1] & POINT
    if first == _LESS:
        start = at + 2 if second == _SLASH else at + 1
        return _repeats(chars, start, _THREE) if chars[start] & POINT == _THREE else 0
    if first == _CARET:
        stop = at + 1
        while chars[stop] & POINT == _UNDERSCORE or chars[stop] & POINT == _DOT or chars[stop] & POINT == _DASH:
            stop += 1
        return stop + 1 if chars[stop] & POINT == _CARET else 0
    if first == _DASH:
        stop = _repeats(chars, at + 1, _UNDERSCORE)
        return stop + 1 if stop > at + 1 and chars[stop] & POINT == _DASH else 0
    if first == _GREATER and (second in (_DOT, _UNDERSCORE)):
        return at + 3 if chars[at + 2] & POINT == _LESS else 0

    eyes = at + 1 if first == _GREATER else at
    if not chars[eyes] & EYES:
        return 0
    nose = eyes + 2 if chars[eyes + 1] & POINT == APOSTROPHE else eyes + 1
    start = nose + 1 if chars[nose] & POINT == _DASH or chars[nose] & POINT == _CARET else nose
    mouth = chars[start] & POINT
    if mouth not in (_OPEN, _CLOSE, _D, _P, _SLASH, _BACKSLASH):
        return 0
    stop = _repeats(chars, start, mouth)
    ends_word = not chars[stop] & LETTER
    if mouth == _OPEN:  # Not the bracket in "items:(a)".
        return stop if ends_word or start > eyes + 1 or not chars[at - 1] & LETTER else 0
    plain = eyes == at and nose == at + 1 and first != _EQUALS and ends_word
    is_mouth = mouth in (_D, _P) or (first == _COLON and (mouth in (_SLASH, _BACKSLASH)))
    return stop if mouth == _CLOSE or (plain and is_mouth) else 0


@step
def _frown(chars: Array, size: int, at: int) -> int:
    """Where the face `D:` stops, or 0. After a capital, as in "Plan D:", or before the first word, it is a label."""
    eyes = at + 2 if chars[at + 1] & POINT == _DASH else at + 1
    if not (chars[at] & UPPER and chars[at - 1] & BLANK and chars[eyes] & POINT == _COLON and chars[eyes + 1] & BLANK):
        return 0
    if at == 1 or chars[at - 1] >> LINE_BREAKS & 3:
        return 0 if eyes + 2 < size and chars[eyes + 2] & LETTER else eyes + 1
    word = at - 1
    while word > 1 and chars[word - 1] & LETTER:
        word -= 1
    return 0 if chars[word] & UPPER and chars[eyes + 2] & LETTER else eyes + 1


@step
def _link(chars: Array, at: int, letters: int, key: int, markup: Array) -> int:
    """Where a handle, a link or an e-mail address stops, or 0."""
    first, after = chars[at] & POINT, chars[letters] & POINT
    if first == _AT:
        return 0 if chars[at - 1] & LETTER else _handle(chars, at + 1, 1)
    if (first in (_R, _U)) and letters == at + 1 and after == _SLASH and not chars[at - 2] & chars[at - 1] & IN_LINK:
        return _handle(chars, letters + 1, 3)  # Reddit's r/name and u/name.
    if letters == at or not chars[at] & IN_HOST:
        return 0
    if after == _COLON:
        slashes = chars[letters + 1] & POINT == _SLASH and chars[letters + 2] & POINT == _SLASH
        return _link_end(chars, letters + 1) if slashes or key == _MAILTO else 0
    if after == _DOT and key == _WWW:
        return _link_end(chars, letters + 1)

    stop, domain, is_address = at, 0, False
    while stop < at + _MAX_HOST and (chars[stop] & IN_HOST or chars[stop] & POINT == _AT):
        is_address |= chars[stop] & POINT == _AT
        if chars[stop] & POINT == _DOT and chars[stop - 1] & LETTER:
            end, label = _letters(chars, stop + 1)
            domain = end if label and (is_address or find(markup, joined(DOMAIN, label))) else domain
        stop += 1
    return max(domain, _link_end(chars, domain + 1)) if domain and chars[domain] & POINT == _SLASH else domain


@step
def _handle(chars: Array, start: int, shortest: int) -> int:
    stop = start
    while chars[stop] & LETTER or chars[stop] & POINT == _UNDERSCORE:
        stop += 1
    return stop if stop - start >= shortest else 0


@step
def _link_end(chars: Array, at: int) -> int:
    """The sentence's punctuation, or a face, is no part of the link before it."""
    stop = 0
    while chars[at] & IN_LINK:
        at += 1
        stop = at if chars[at - 1] & ENDS_LINK else stop
    return stop
