"""The many ways in which a language is written down, as one short code."""

import re

from lexfuse.errors import LexfuseError
from lexfuse.text.normal import normal_word

NAMES = {
    "ar": "Arabic",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "it": "Italian",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "tr": "Turkish",
    "zh": "Chinese",
}
# As surveys and review sites name them, in the language itself.
_OWN_NAMES = {
    "ar": "العربية",
    "de": "deutsch",
    "es": "español espanol castellano",
    "fr": "français francais",
    "it": "italiano",
    "nl": "nederlands",
    "pl": "polski",
    "pt": "português portugues",
    "ru": "русский",
    "tr": "türkçe turkce",
    "zh": "中文 简体中文 繁體中文",
}
_BY_NAME = {name: code for code in NAMES for name in [NAMES[code].lower(), *_OWN_NAMES.get(code, "").split()]}
# Not applicable, several, unlisted, missing in R or pandas, and the codes that Twitter gives to posts without words.
_NO_LANGUAGE = {"zxx", "mul", "mis", "na", "nan", "art", "qam", "qct", "qht", "qme", "qst"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8})*")


def language_code(given: str) -> str | None:
    """`pt` for pt-BR, por, Portuguese or Português (Brasil). None for what names no language, as `und` or a file."""
    given = given.strip().lower()
    if not (tag := _TAG.fullmatch(given)):
        return _BY_NAME.get(normal_word(given).partition(" (")[0])
    if tag[1] in NAMES:
        return tag[1]
    import langcodes

    if tag[1] in _NO_LANGUAGE or not langcodes.tag_is_valid(tag[1]):
        return None
    return langcodes.Language.get(tag[1]).prefer_macrolanguage().language


def checked_code(given: str) -> str:
    if code := language_code(given):
        return code
    raise LexfuseError(f"{given}: is not a language's code; give one such as es or pt-BR")
