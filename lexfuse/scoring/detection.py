"""A step of the loop that runs only when no language is given: which language a row is clearly in.

Most rows are settled by a glance for words that English has alone or lacks. In the rest, each word is evidence for the
languages in which it is common. English has a head start, so that short or doubtful rows stay English.
"""

from lexfuse.scoring.jit import Array, hot_step, step
from lexfuse.scoring.keys import extended, joined
from lexfuse.scoring.pieces import GLYPH_WORD, Pieces
from lexfuse.text.characters import ACCENT, DIGIT, GLYPH, LETTER, MARK, POINT, UPPER

# The languages that wordfreq lists in Latin, Cyrillic, Arabic or Chinese letters. `und` stands for any other.
CODES = (
    *("en", "und", "ar", "bg", "ca", "cs", "da", "de", "es", "fa", "fi", "fil", "fr", "hu", "id", "is", "it", "ja"),
    *("lt", "lv", "mk", "nb", "nl", "pl", "pt", "ro", "ru", "sh", "sk", "sl", "sv", "tr", "uk", "ur", "vi", "zh"),
)
ENGLISH, UNLISTED = 0, 1
LANGUAGE_COUNT = len(CODES)

# The clues are one array of 32-bit numbers, so that the file is used as it lies. In this order, it holds each
# language's head start, the fingerprints of telling words, where each bucket of postings starts, and the postings.
GLANCE_BITS, BUCKET_BITS = 15, 16
FOREIGN = 1 << 31  # Marks the fingerprint of a word that English lacks.
FIRST_GLANCE = LANGUAGE_COUNT
FIRST_BUCKET = FIRST_GLANCE + (1 << GLANCE_BITS)
# A posting is a fingerprint, a language, and the evidence for it in tenths of a power of ten.
LANGUAGE_SHIFT, FINGERPRINT_SHIFT = 8, 14
# Joined with a word's last letters, or with its first letter's block, these give the keys of further clues.
ENDING, SCRIPT = 1, 2
ENDING_LETTERS = 3
BLOCK_BITS = 4

_GLANCED_PIECES = 24
_WEIGHED_PIECES = 64
# Once a language is this far ahead, the rest of the row is not weighed, unless English may yet win it.
_WEIGHED_AT_ONCE, _SAFE_LEAD = 4, 70
_UNLISTED_WORD, _ACCENTED_WORD = 13, 12
# Names are alike in all languages, and say more about the subject than about the text.
_FULL_WEIGHT, _CAPITAL_WEIGHT = 5, 2
_LAST_LATIN = 0x36F


@hot_step
def fingerprint(key: Array) -> Array:
    """Takes a number or an array."""
    return key >> 26 & (1 << 32 - FINGERPRINT_SHIFT) - 1


@hot_step
def slot(key: Array, bits: int) -> Array:
    return key >> 62 - bits


@hot_step
def detect(chars: Array, pieces: Pieces, count: int, clues: Array, evidence: Array) -> int:
    """The language's place in CODES."""
    stride = count // _GLANCED_PIECES + 1
    english, foreign, enough = 0, 0, count // stride // 5 + 2
    for piece in range(0, count, stride):
        key, first = pieces.key[piece], chars[pieces.start[piece]]
        found = clues[FIRST_GLANCE + slot(key, GLANCE_BITS)] ^ fingerprint(key)
        english += found == 0
        foreign += (found == FOREIGN) | ((first & POINT > _LAST_LATIN) & (first & (LETTER | GLYPH) != 0))
        if english == enough:
            return ENGLISH
    return ENGLISH if english > 3 * foreign else _likeliest(chars, pieces, count, english > 0, clues, evidence)


@step
def _likeliest(chars: Array, pieces: Pieces, count: int, has_english: bool, clues: Array, evidence: Array) -> int:
    for language in range(LANGUAGE_COUNT):
        evidence[language] = clues[language] * _FULL_WEIGHT
    weighed = 0
    for piece in range(0, count, count // _WEIGHED_PIECES + 1):
        at, stop = pieces.start[piece], pieces.stop[piece]
        if pieces.kind[piece] > GLYPH_WORD or (piece > 0 and pieces.key[piece] == pieces.key[piece - 1]):
            continue  # "ha ha ha" says no more than "ha".
        while at < stop:  # "c'est" is two words here.
            end, traits = at, 0
            while end < stop and chars[end] & (LETTER | GLYPH):
                end, traits = end + 1, traits | chars[end]
            if end > at and not traits & DIGIT:
                is_name = piece > 0 and chars[at] & UPPER != 0 and not chars[at + 1] & UPPER
                weight = _CAPITAL_WEIGHT if is_name else _FULL_WEIGHT
                evidence[ENGLISH] -= _ACCENTED_WORD * weight if traits & ACCENT else 0
                _weigh_word(chars, at, end, weight, clues, evidence)
            at = end + 1
        weighed += 1
        if not has_english and weighed % _WEIGHED_AT_ONCE == 0 and _lead(evidence) > _SAFE_LEAD * _FULL_WEIGHT:
            break
    best = ENGLISH
    for language in range(LANGUAGE_COUNT):
        best = language if evidence[language] > evidence[best] else best
    return best


@hot_step
def _lead(evidence: Array) -> int:
    """Of the likeliest language over the next."""
    first = second = 0
    for language in range(LANGUAGE_COUNT):
        first, second = max(first, evidence[language]), max(second, min(first, evidence[language]))
    return first - second


@step
def _weigh_word(chars: Array, start: int, stop: int, weight: int, clues: Array, evidence: Array) -> None:
    point = chars[start] & POINT
    if point > _LAST_LATIN:
        if stop == start + 1 and not chars[start] & GLYPH:  # Formulas and faces borrow single letters.
            return
        _add(joined(SCRIPT, point >> BLOCK_BITS), _FULL_WEIGHT, clues, evidence)
    if not _add(_bare_key(chars, start, stop), weight, clues, evidence) and stop - start > ENDING_LETTERS:
        _add(joined(ENDING, _bare_key(chars, stop - ENDING_LETTERS, stop)), weight, clues, evidence)
        evidence[UNLISTED] += 0 if chars[start] & UPPER or point > _LAST_LATIN else _UNLISTED_WORD * weight


@hot_step
def _bare_key(chars: Array, start: int, stop: int) -> int:
    """Without accents, which people leave out."""
    key = 0
    for at in range(start, stop):
        key = key if chars[at] & MARK else extended(key, chars[at])
    return key


@hot_step
def _add(key: int, weight: int, clues: Array, evidence: Array) -> bool:
    """Returns whether the key has any postings."""
    bucket, wanted, found = FIRST_BUCKET + slot(key, BUCKET_BITS), fingerprint(key), False
    for at in range(clues[bucket] + 0, clues[bucket + 1] + 0):
        posting = clues[at] + 0  # The sum is signed, like every other number here.
        if posting >> FINGERPRINT_SHIFT == wanted:
            language = (posting & (1 << FINGERPRINT_SHIFT) - 1) >> LANGUAGE_SHIFT
            evidence[language] += weight * (posting & (1 << LANGUAGE_SHIFT) - 1)
            found = True
    return found
