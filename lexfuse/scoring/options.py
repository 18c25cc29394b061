"""How texts are scored, as users state it. Standard library only, so that `--help` is quick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike

from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.messages import note
from lexfuse.text.codes import language_code
from lexfuse.text.rules import DEFAULT_LANGUAGE, Rules, load_rules, rules_if_any

AVERAGES = ("tokens", "matched")
UNITS = ("sentence", "paragraph", "document")


@dataclass(frozen=True)
class TextOptions:
    language: StrPath | None = None  # A code or a rules file; None takes the lexicon's language.
    plain: bool = False  # No negation, intensifiers or contrast.
    average: str = "tokens"
    numbers: bool = False  # Let entries such as `187` and `8)` match.
    override: StrPath | Mapping[str, float | None] | None = None  # Words to set or remove.
    categories: bool | str | Sequence[str] = False  # All, or some. A lexicon with no polarity gives its own unasked.

    def __post_init__(self) -> None:
        if self.average not in AVERAGES:
            raise LexfuseError(f"--average {self.average}: is no way to average; choose {' or '.join(AVERAGES)}")
        if not isinstance(self.language, str | PathLike | None):
            raise LexfuseError("language: takes one code, such as 'es'; for one in each row, give language_field")
        if not isinstance(self.categories, bool):
            names = [self.categories] if isinstance(self.categories, str) else self.categories or ()
            object.__setattr__(self, "categories", tuple(names) or False)

    @property
    def picked_categories(self) -> tuple[str, ...]:
        return self.categories if isinstance(self.categories, tuple) else ()

    @property
    def code(self) -> str | None:
        """The language as a short code, unless it is given as a rules file."""
        return None if self.language is None else language_code(str(self.language))

    @property
    def bundle_language(self) -> str | None:
        """The language whose bundle `bundled` stands for. A rules file may name one."""
        return self.code or (None if self.language is None else load_rules(self.language).language)

    @property
    def has_own_files(self) -> bool:
        """Whether something is read that may have changed by the next call."""
        return self.override is not None or (self.language is not None and self.code is None)

    def rules_for(self, language: str | None) -> Rules:
        """`language` is the lexicon's."""
        if self.language is not None and self.code is None:
            rules = load_rules(self.language)
        else:
            code = self.code or language_code(language or DEFAULT_LANGUAGE) or str(language)
            rules = rules_if_any(code)
            if language and self.code and language_code(language) != code:
                note(f"The lexicon is for the language {language}, not {code}; `lexfuse extend` carries it over")
            if not (rules.rules or self.plain):
                note(f"There are no text rules for the language {code}, so negation and intensifiers are not read")
        # How a language is spelled is no rule of context, so it holds for plain counts too.
        return rules.plain if self.plain else rules
