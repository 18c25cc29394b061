"""A language's negators, intensifiers and clause words, read from a small TOML file."""

import hashlib
import math
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.text.normal import normal_word

LANGUAGES = Path(__file__).with_name("languages")
DEFAULT_LANGUAGE = "en"
_KEYS = {
    "negation": {"factor", "window", "words", "exceptions"},
    "intensity": {"window", "factors"},
    "clauses": {"ends", "contrasts", "before_contrast"},
    "fusion": {"inflections"},
}
_MAX_FACTOR = 10
_MAX_WINDOW = 1000


@dataclass(frozen=True)
class Rules:
    """The defaults are no rules at all: every match counts as the lexicon has it."""

    name: str = "plain"
    negators: tuple[str, ...] = ()
    negation_factor: float = -1.0
    negation_window: int = 0
    exceptions: tuple[str, ...] = ()
    intensifiers: dict[str, float] = field(default_factory=dict)
    intensity_window: int = 0
    clause_ends: tuple[str, ...] = ()
    contrasts: tuple[str, ...] = ()
    before_contrast: float = 1.0
    inflections: tuple[tuple[str, str], ...] = ()


def known_languages() -> list[str]:
    return sorted(path.stem for path in LANGUAGES.glob("*.toml"))


def rules_if_any(language: str) -> Rules:
    return load_rules(language) if language in known_languages() else Rules()


def load_rules(language: StrPath) -> Rules:
    """The rules of a language code such as `en`, or of a user's own file."""
    code = str(language).lower()
    path = LANGUAGES / f"{code}.toml" if code in known_languages() else Path(language)
    if not path.is_file():
        raise LexfuseError(
            f"{language}: no text rules of that name; give --language one of {', '.join(known_languages())} "
            "or a rules file, or use --plain"
        )
    try:
        # TOML is UTF-8 by definition; Windows editors add a byte-order mark.
        return _parse(path.stem, tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (ValueError, TypeError, AttributeError) as error:
        raise LexfuseError(f"{path}: {error}; write it like {LANGUAGES / 'en.toml'}") from error


def _parse(name: str, tables: dict[str, Any]) -> Rules:
    for table, keys in tables.items():
        if unknown := set(keys) - _KEYS[table] if table in _KEYS else {table}:
            raise ValueError(f"unknown setting {min(unknown)!r}")
    negation, intensity, clauses, fusion = (tables.get(table, {}) for table in _KEYS)
    digest = hashlib.sha256(repr(tables).encode()).hexdigest()
    return Rules(
        name=f"{name}.{digest[:6]}",
        negators=_words(negation.get("words", [])),
        negation_factor=_number(negation.get("factor", -0.6), -_MAX_FACTOR, 0),
        negation_window=int(_number(negation.get("window", 4), 0, _MAX_WINDOW)),
        exceptions=_words(negation.get("exceptions", [])),
        intensifiers={
            word: _number(factor, 0, _MAX_FACTOR)
            for factor, words in intensity.get("factors", {}).items()
            for word in _words(words)
        },
        intensity_window=int(_number(intensity.get("window", 2), 0, _MAX_WINDOW)),
        clause_ends=_words(clauses.get("ends", [])),
        contrasts=_words(clauses.get("contrasts", [])),
        before_contrast=_number(clauses.get("before_contrast", 1), 0, _MAX_FACTOR),
        inflections=tuple((str(ending), str(base)) for ending, base in fusion.get("inflections", [])),
    )


def _words(listed: object) -> tuple[str, ...]:
    if not isinstance(listed, list):
        raise TypeError(f"{listed!r} should be a list of words")
    return tuple(normal_word(word) for word in listed)


def _number(value: str | float, low: float, high: float) -> float:
    if math.isnan(number := float(value)) or not low <= number <= high:
        raise ValueError(f"{value} should lie between {low} and {high}")
    return number
