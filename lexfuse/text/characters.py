"""What each character is read as, and what it can do in a token.

A folded character is one whole number: its code point, and above that its traits.
"""

import string
import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

POINT = (1 << 21) - 1
LINE_BREAKS = 21  # Two bits from here: 1 for a line break, 2 for the end of a paragraph.
(
    KNOWN,  # Set on all, so that 0 in the table means "not looked up yet".
    BLANK,
    INVISIBLE,
    LETTER,  # Digits and marks too: what words are made of.
    DIGIT,
    UPPER,  # It was a capital.
    MARK,
    ACCENT,
    GLYPH,  # A letter of a script that leaves no spaces between words.
    PICTURE,
    FLAG_LETTER,
    FLAG_TAG,
    JOINT,  # It joins the parts of a compound.
    SILENT,  # Quotes and Markdown's marks are no tokens, so phrases and negation reach across them.
    STOP,
    ENDS_SENTENCE,
    ENDS_CLAUSE,
    EYES,
    EDGE,  # It may stand around an entry such as `c++`.
    PLAIN_EDGE,  # The same, and few faces have it.
    IN_NUMBER,
    IN_HOST,
    IN_LINK,
    ENDS_LINK,
    MARKUP,  # It may begin a tag, an entity or a colour code.
    STRAY_BYTE,  # What Windows-1252 makes of a byte from the middle of a UTF-8 character.
) = (1 << bit for bit in range(23, 49))

WIDTH = 3  # One character folds to at most this many, as a Korean syllable does.
PAGE_BITS = 3
_PAGE = 1 << PAGE_BITS

_MEMBERS = {
    DIGIT: string.digits,
    JOINT: "-_*",
    SILENT: "\"'`*_~#\u200d",
    STOP: ".!?",
    ENDS_SENTENCE: ".!?。؟।",
    ENDS_CLAUSE: "-,;:()[]{}/|–—―•、،",
    EYES: ":;=",
    EDGE: ".,!?\"'():;",
    PLAIN_EDGE: '.,!?"',
    IN_NUMBER: ".,:/",
    IN_HOST: string.ascii_lowercase + string.digits + "._+-",
    IN_LINK: string.punctuation,
    ENDS_LINK: "/=_#-",
    MARKUP: "<&\x1b",
    1 << LINE_BREAKS: "\n",
    2 << LINE_BREAKS: "\u2029",
}
_TRAITS = {
    each: sum(trait for trait, members in _MEMBERS.items() if each in members) for each in "".join(_MEMBERS.values())
}
_WINDOWS_1252 = {chr(byte): bytes([byte]).decode("cp1252", "ignore") or " " for byte in range(0x80, 0xA0)}
_SPELLINGS = {
    **dict.fromkeys("’‘‛ʼ´′", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‐‑", "-"),
    # Unicode's normal form would glue these to a word as letters.
    **dict.fromkeys("™℠©®\u200b", " "),
    **dict.fromkeys("\xad\u200c\u200e\u200f\ufeff\ufe0e\ufe0f\u20e3", ""),
    **dict.fromkeys(map(chr, [*range(0x202A, 0x202F), *range(0x2060, 0x206A)]), ""),
    **dict.fromkeys(map(chr, range(0x1F3FB, 0x1F400)), ""),  # Skin tones.
    "İ": "i",
    "\u2029": "\u2029",
}
# Unlike unicodedata, `regex` knows scripts, and emoji that are newer than this Python.
_PROPERTIES = {
    PICTURE: r"\p{Extended_Pictographic}",
    FLAG_LETTER: r"\p{Regional_Indicator}",
    FLAG_TAG: "[\U000e0020-\U000e007f]",
    ACCENT: "[\u0300-\u036f]",
    GLYPH: r"(?=\p{L})[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]",
}
_PROPERTY = regex.compile("|".join(f"({pattern})" for pattern in _PROPERTIES.values()))


class Alphabet:
    """A table of what each code point folds to. It is filled a page at a time, as texts need it."""

    def __init__(self, replacements: Iterable[tuple[str, str]] = ()) -> None:
        self.table = np.zeros(0x110000 * WIDTH, np.int64)
        self._replacements = _SPELLINGS | dict(replacements)
        self.learn(range(0x80 >> PAGE_BITS))

    def learn(self, pages: Iterable[int]) -> None:
        for page in pages:
            rows = np.array([self._folded(chr(point)) for point in range(page * _PAGE, (page + 1) * _PAGE)])
            place = self.table[page * _PAGE * WIDTH :][: rows.size].reshape(rows.shape)
            # The first column last, as another thread takes it for the sign that a row is ready.
            place[:, 1:], place[:, 0] = rows[:, 1:], rows[:, 0]

    def fold(self, text: str) -> NDArray[np.int64]:
        """The folded characters, end to end."""
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
        rows = self.table.reshape(-1, WIDTH)
        self.learn(set((points[rows[points, 0] == 0] >> PAGE_BITS).tolist()))
        wide = np.flatnonzero(rows[points, 1])
        owners, places = np.nonzero(rows[points[wide], 1:])
        return np.insert(rows[points, 0], wide[owners] + 1, rows[points[wide[owners]], places + 1])

    def _folded(self, character: str) -> list[int]:
        """Accents are split off their letters, so that each character can be folded without regard to the next."""
        stray = "\x80" <= character <= "\xbf" or (character in _WINDOWS_1252.values() and character != " ")
        character = _WINDOWS_1252.get(character, character)
        spelled = self._replacements.get(character, " " if unicodedata.category(character) == "No" else character)
        spelled = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", spelled).casefold())
        chars = [folded(each) for each in (spelled if len(spelled) <= WIDTH else character)] or [KNOWN | INVISIBLE]
        chars[0] |= UPPER * character.isupper() | STRAY_BYTE * stray
        return chars + [0] * (WIDTH - len(chars))


@cache
def alphabet_with(replacements: tuple[tuple[str, str], ...]) -> Alphabet:
    return Alphabet(replacements)


def folded(character: str) -> int:
    """A character that is in its folded form already, with its traits."""
    category = unicodedata.category(character)
    if category == "Cs":
        return folded("\ufffd")
    traits = KNOWN | _TRAITS.get(character, 0)
    if character.isspace() or category == "Cc":
        traits |= BLANK
    elif (found := _PROPERTY.match(character)) and found.lastindex:
        traits |= list(_PROPERTIES)[found.lastindex - 1]
    if category[0] in "LNM" and not traits & GLYPH:
        traits = traits & ~PICTURE | LETTER | (MARK if category[0] == "M" else IN_LINK | ENDS_LINK)
    return ord(character) | traits
