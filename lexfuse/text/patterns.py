"""The patterns that define a token, in the syntax of Rust's regex crate, which polars runs.

They are listed in the order in which the tokeniser applies them. None uses look-around or back-references,
so each takes time linear in the text.
"""

import string

# Markup. A tag's attributes must include a `name=value`, so that prose between `<` and `>` is kept.
_VALUE = r"""(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)"""
_ATTRIBUTES = rf"(?:(?:\s+[a-z:-]+)*\s+[a-z0-9:_-]+\s*=\s*{_VALUE})*"
_TAG_END = rf"(?:{_ATTRIBUTES}\s+[a-z0-9:_-]+\s*=\s*{_VALUE}(?:\s+[a-z:-]+)*)?\s*/?>"
_BLOCKS = "br|hr|p|div|li|ul|ol|t[dhr]|table|h[1-6]|blockquote|pre|title"
BLOCK_TAG = rf"(?is)<(?:/?(?:{_BLOCKS}){_TAG_END}|!--.*?-->|!doctype[^<>]*>|script\b.*?</script>|style\b.*?</style>)"
INLINE_TAG = rf"(?i)</?[a-z][a-z0-9:-]*{_TAG_END}"
ENTITY = r"&(?:amp;)*(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"

# Spelling. The blanks include the marks that NFKC would glue to a word as letters or digits, such as ™ and ².
PARAGRAPH = r"\n\s*\n|\u2029"
COLOUR_CODE = r"\x1b\[[0-9;]*m"  # As in text copied from a terminal.
BLANK = r"[\s\p{Cc}\u200b™℠©®\p{No}]+"
INVISIBLE = r"[\u00ad\u200c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufe0e\ufe0f\u20e3\p{Emoji_Modifier}]"
SPELLINGS = {
    **dict.fromkeys("’‘‛ʼ´′", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("ßẞ", "ss"),
}
CAMEL_CASE = r"(\p{Ll})(\p{Lu})"

# Links, addresses and handles hold words, but nobody's opinion.
_URL_TAIL = r"[!-~\p{L}]*[\p{L}0-9/=_#-]"
_DOMAIN = r"[a-z0-9][a-z0-9.-]*\.(?:com|org|net|edu|gov|io|ly|de|co\.uk)\b"
LINK = "|".join(
    [
        rf"(?:(?:https?|ftps?|file)://|mailto:|\bwww\.){_URL_TAIL}",
        r"[a-z0-9][a-z0-9._+-]*@[a-z0-9-]+(?:\.[a-z0-9-]+)+",
        rf"{_DOMAIN}(?:/{_URL_TAIL})?",
        r"\B@\w+",
        r"^/?[ur]/[a-z0-9_]{3,}",
    ]
)
MAY_HOLD_LINK = r"[@/]|[a-z0-9]\.[a-z0-9]"

# Tokens. These emoticons are safe to find next to a word; any other must stand alone and be in the lexicon.
_EMOTICON = "|".join(
    [
        r">?[:;=]'?[-^]?\)+",
        r">?[:;=]'?[-^]?\(+\B|\B[:;=]'?[-^]?\(+|:['-]\(+",  # Not the bracket in "items:(a)".
        r"[:;]-?(?:d+|p+)\b",
        r":-?[/\\]+\B",
        r"</?3+",
        r"\^[_.-]*\^|-_+-|>[._]<",
    ]
)
_NUMBER = r"[0-9]+(?:[.,:/][0-9]+)+|<3+(?:[0-24-9][0-9]*|[.,][0-9]+|%)"
_LETTER = r"[\p{L}\p{N}\p{M}]"
_WORD = rf"#?{_LETTER}+(?:(?:['_-]|\*+){_LETTER}+)*"
_PICTURE = r"\p{Extended_Pictographic}"
_EMOJI = rf"\p{{Regional_Indicator}}{{2}}|{_PICTURE}(?:\u200d{_PICTURE}|[\x{{e0020}}-\x{{e007f}}])*"
# Quotes and Markdown's marks are no tokens at all, so phrases and negation reach across them.
_PUNCTUATION = r"""[.!?]+|-+|[^ "'`*_~#\u200d]"""
TOKEN = "|".join([_NUMBER, _WORD, _EMOTICON, _EMOJI, _PUNCTUATION])

# Most chunks of text are one of these two, whose tokens are known without trying the patterns above.
IS_PLAIN = r"^[a-zA-Z0-9]+(?:[,:;)]|[.!?]*)$"
IS_LINK = r"^(?:https?://[!-%'-~]*[a-zA-Z0-9]|@[a-zA-Z0-9_]+)$"

IS_WORD = rf"^(?:#?{_LETTER}|<3+[^3])"
IS_FACE = rf"^(?:{_EMOTICON}|{_EMOJI})$"
IS_SENTENCE_END = r"^[.!?。؟।]"
IS_CLAUSE_END = r"^[-,;:()\[\]{}/|–—―•、،]"

# Fallbacks for a token that the lexicon does not list, as (pattern, replacement).
_REPEATABLE = [*string.ascii_lowercase, r"\)", r"\(", "/", "3"]
TRIPLES = [3 * letter for letter in string.ascii_lowercase]
STRETCHED = "|".join(TRIPLES)
_RUNS = "|".join(f"({each}){each}{{{2 if each.isalpha() else 1},}}" for each in _REPEATABLE)
_REPEATED = "".join(f"${{{number}}}" for number, _ in enumerate(_REPEATABLE, 1))
RUNS_TO_TWO = (_RUNS, _REPEATED * 2)
RUNS_TO_ONE = (_RUNS, _REPEATED)
AFFIXES = r"^#|'s$|\u200d.*"  # A hashtag's mark, a possessive, and all but the first of joined emoji.
NOSE = (r"^([:;=])[-^]", "$1")
JOINT = r"[-_*]+"

# Entries that carry no sentiment in running text. Python's `re` reads this pattern too.
_MARKER = r"(?:[0-9]+|[a-z%$*])"
NUMBER_OR_BRACKET = "^(?:{})$".format(
    "|".join(
        [
            r"[0-9]+(?:[.,:-][0-9]+)*%?",
            rf"{_MARKER}?[)\]][.,:;]?",
            rf"[(\[]{_MARKER}?[)\]]?",
            rf"{_MARKER}[:;]",
        ]
    )
)
NEVER_MATCHED = "^(?:{})$".format(
    "|".join(
        [
            r"""[.,!?…"'`]+|-+""",
            r"[!-/:-@\[-`{-~¡-¿–-⁞、。！-･\ufffd]",  # One mark of punctuation.
            r"[℀-⅏①-⓿㈀-㏿🄀-🅏🈀-🋿]",  # A letter in a circle or a box, which a text's normal form reads as that letter.
            r"@[a-z0-9_].*|(?:https?://|www\.).*",
        ]
    )
)
