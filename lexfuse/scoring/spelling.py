"""The loop's first step: UTF-8 to folded characters, without markup, each with its offset in the text as given."""

from functools import cache
from html.entities import name2codepoint
from typing import NamedTuple

from lexfuse.scoring.jit import Array, hot_step, step
from lexfuse.scoring.keys import Ints, extended, find, joined, key_of, table_for
from lexfuse.text.characters import INVISIBLE, MARKUP, PAGE_BITS, STRAY_BYTE, WIDTH, folded

# What a word can be in markup or in a link. Together with the word's key, each is a key of `markup_table`.
ENTITY, BLOCK, HIDDEN_BLOCK, DOMAIN = range(1, 5)
_WORDS = {
    BLOCK: "br hr p div li ul ol td th tr table h1 h2 h3 h4 h5 h6 blockquote pre title",
    HIDDEN_BLOCK: "script style",
    DOMAIN: "com org net edu gov io ly de uk",
}
# What `spell` found: nothing of note, signs of wrong decoding, or characters that the alphabet has yet to learn.
CLEAN, GARBLED, UNLEARNED = range(3)
PADDING = 8  # Blanks after the last character, so that no step need check for the end before it looks ahead.

_SPACE = folded(" ")
_LESS, _GREATER, _SLASH, _BANG, _DASH, _COLON, _EQUALS, _AMPERSAND, _HASH, _SEMICOLON = b"<>/!-:=&#;"
_DOUBLE, _SINGLE, _BRACKET, _UNDERSCORE, _SMALL_A, _SMALL_M, _SMALL_X, _ZERO = b"\"'[_amx0"
_BLANK_POINT, _PARAGRAPH_POINT, _LAST_POINT = 0x20, 0x2029, 0x10FFFF
_LOWER_CASE = 0x20
_DOCTYPE = key_of("doctype")


class Spelled(NamedTuple):
    chars: Array  # From 1 on; a blank stands before the first.
    offsets: Array
    pages: Array  # Marks the pages of the alphabet that this text needs and lacks.


@cache
def markup_table() -> Ints:
    words = {joined(role, key_of(word)): 1 for role, listed in _WORDS.items() for word in listed.split()}
    entities = name2codepoint | {"apos": ord("'"), "AMP": ord("&"), "LT": ord("<"), "GT": ord(">"), "QUOT": ord('"')}
    return table_for(words | {joined(ENTITY, key_of(name)): point for name, point in entities.items()})


@hot_step
def spell(text: Array, alphabet: Array, markup: Array, spelled: Spelled) -> tuple[int, int]:
    """Fill `spelled`. Returns where its characters stop, and what was found."""
    chars, offsets = spelled.chars, spelled.offsets
    chars[0], size, found = _SPACE, 1, CLEAN
    at = offset = 0
    due = due_at = 0  # How many stray bytes, from this offset on, would complete a character that was torn apart.
    unclosed = False
    while at < len(text):
        plain = _copy_plain(text[at:], alphabet, chars[size:], offsets[size:], offset)
        size, at, offset = size + plain, at + plain, offset + plain
        if at == len(text):
            break
        letters = _copy_letters(text[at:], alphabet, chars[size:], offsets[size:], offset)
        if letters:
            size, at, offset = size + letters, at + 2 * letters, offset + letters
            continue
        point, start = _byte(text, at), offset
        if point < 0x80:
            point, stop, unclosed = _markup(text, at, markup, unclosed)
            for byte in range(at, stop):
                offset += text[byte] >> 6 != 2
        else:
            point, stop = _decoded(text, at)
            offset += 1
        at, char = stop, alphabet[WIDTH * point]
        if not char:
            spelled.pages[point >> PAGE_BITS], found = 1, UNLEARNED
        if due and due_at == start and char & STRAY_BYTE:
            due, due_at = due - 1, offset
            found = max(found, CLEAN if due else GARBLED)
        else:
            due, due_at = (0 if not 0xC2 <= point <= 0xF4 else 1 + (point >= 0xE0) + (point >= 0xF0)), offset
        for part in range(0 if char & INVISIBLE else WIDTH):
            if not alphabet[WIDTH * point + part]:
                break
            chars[size], offsets[size] = alphabet[WIDTH * point + part], start
            size += 1
    for pad in range(size, size + PADDING):
        chars[pad], offsets[pad] = _SPACE, offset
    return size, found


@hot_step
def _copy_plain(text: Array, alphabet: Array, chars: Array, offsets: Array, offset: int) -> int:
    """The ASCII up to the next markup. Returns its length."""
    for at in range(len(text)):
        point = text[at] + 0
        if point >= 0x80 or alphabet[WIDTH * point] & MARKUP:
            return at
        chars[at], offsets[at] = alphabet[WIDTH * point], offset + at
    return len(text)


@hot_step
def _copy_letters(text: Array, alphabet: Array, chars: Array, offsets: Array, offset: int) -> int:
    """The run of two-byte characters from Cyrillic to Arabic that each fold to one. Returns their number."""
    for count in range(len(text) // 2):
        if text[2 * count] >> 4 != 0xD:
            return count
        place = WIDTH * ((text[2 * count] & 0x1F) << 6 | text[2 * count + 1] & 0x3F)
        if not alphabet[place] or alphabet[place] & INVISIBLE or alphabet[place + 1]:
            return count
        chars[count], offsets[count] = alphabet[place], offset + count
    return len(text) // 2


@hot_step
def _decoded(text: Array, at: int) -> tuple[int, int]:
    """The code point of several bytes that starts here, and where it stops."""
    length = 2 + (text[at] >= 0xE0) + (text[at] >= 0xF0)
    point = text[at] & 0x7F >> length
    for byte in range(at + 1, at + length):
        point = point << 6 | text[byte] & 0x3F
    return point, at + length


@step
def _markup(text: Array, at: int, markup: Array, unclosed: bool) -> tuple[int, int, bool]:
    """The code point that the tag, entity or colour code here stands for, and where it stops.

    Once a comment or a script has no end, none is looked for again, so that time stays linear.
    """
    first = _byte(text, at)
    if first == _AMPERSAND:
        point, stop = _entity(text, at + 1, markup)
        while point == _AMPERSAND:  # Scraped text is often escaped more than once: "&amp;lt;3".
            point, further = _entity(text, stop, markup)
            if not point:
                return first, stop, unclosed
            stop = further
        return (point, stop, unclosed) if point else (first, at + 1, unclosed)
    if first != _LESS:
        stop = at + 2
        while _is_digit(_byte(text, stop)) or _byte(text, stop) == _SEMICOLON:
            stop += 1
        is_colour = _byte(text, at + 1) == _BRACKET and _byte(text, stop) == _SMALL_M
        return (0xAD, stop + 1, unclosed) if is_colour else (first, at + 1, unclosed)  # As invisible as a soft hyphen.

    second = _byte(text, at + 1)
    is_comment = second == _BANG and _byte(text, at + 2) == _DASH and _byte(text, at + 3) == _DASH
    start = at + 2 if second in (_SLASH, _BANG) else at + 1
    name, stop = _name(text, start, _LOWER_CASE)
    if not unclosed and (is_comment or (start == at + 1 and find(markup, joined(HIDDEN_BLOCK, name)))):
        end = _hidden_end(text, stop + 2 * is_comment, name)
        if end:
            return _PARAGRAPH_POINT, end, False
        unclosed = True
    is_doctype = second == _BANG and name == _DOCTYPE
    is_tag = is_doctype or (second != _BANG and _is_letter(_byte(text, start)))
    end = _tag_end(text, stop, is_doctype) if is_tag else 0
    if not end:
        return first, at + 1, unclosed
    if is_doctype or find(markup, joined(BLOCK, name)):
        return _PARAGRAPH_POINT, end, unclosed
    return _BLANK_POINT, end, unclosed


@step
def _entity(text: Array, start: int, markup: Array) -> tuple[int, int]:
    """Of the name or number after an ampersand: its code point, or 0, and where its semicolon stops."""
    if _byte(text, start) == _HASH:
        base = 16 if _byte(text, start + 1) | _LOWER_CASE == _SMALL_X else 10
        point, stop = 0, start + 1 + (base == 16)
        while point <= _LAST_POINT:
            byte = _byte(text, stop)
            digit = (
                byte - _ZERO if _is_digit(byte) else (byte | _LOWER_CASE) - _SMALL_A + 10 if _is_letter(byte) else base
            )
            if digit >= base:
                break
            point, stop = point * base + digit, stop + 1
    else:
        name, stop = _name(text, start, 0)
        point = find(markup, joined(ENTITY, name))
    return (point if _byte(text, stop) == _SEMICOLON and point <= _LAST_POINT else 0), stop + 1


@step
def _name(text: Array, at: int, lowering: int) -> tuple[int, int]:
    key = 0
    while _is_letter(_byte(text, at)) or _is_digit(_byte(text, at)):
        key, at = extended(key, text[at] | lowering), at + 1
    return key, at


@step
def _hidden_end(text: Array, start: int, name: int) -> int:
    """Where `</name>` stops, or `-->` if there is no name; 0 if it never comes."""
    for at in range(start, len(text) - 2):
        if name and text[at] == _LESS and text[at + 1] == _SLASH:
            closed, stop = _name(text, at + 2, _LOWER_CASE)
            if closed == name and _byte(text, stop) == _GREATER:
                return stop + 1
        elif not name and text[at] == _DASH and text[at + 1] == _DASH and text[at + 2] == _GREATER:
            return at + 3
    return 0


@step
def _tag_end(text: Array, start: int, assigned: bool) -> int:
    """Where a tag stops, or 0. Its attributes must include a `name=value`, so that prose between < and > is kept."""
    quote, spaced, has_words = 0, False, False
    for at in range(start, len(text)):
        byte = _byte(text, at)
        if byte == _LESS:
            break
        if quote:
            quote *= byte != quote
        elif byte == _GREATER:
            return at + 1 if assigned or not has_words else 0
        elif byte <= _BLANK_POINT:
            spaced = True
        elif assigned:
            quote = byte if byte in (_DOUBLE, _SINGLE) else 0
        elif byte == _EQUALS and has_words:
            assigned = True
        elif _is_letter(byte) or _is_digit(byte) or byte in (_DASH, _COLON, _UNDERSCORE):
            has_words = spaced
        elif byte != _SLASH or _byte(text, at + 1) != _GREATER:
            break
    return 0


@hot_step
def _byte(text: Array, at: int) -> int:
    return text[at] + 0 if at < len(text) else 0  # The sum is signed, like every other number here.


@hot_step
def _is_letter(byte: int) -> bool:
    return _SMALL_A <= byte | _LOWER_CASE < _SMALL_A + 26


@hot_step
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte < _ZERO + 10
