"""How texts are scored, as users state it. Standard library only, so that `--help` is quick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lexfuse.data import bundled_fusion
from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.text.rules import DEFAULT_LANGUAGE, Rules, known_languages, load_rules, rules_if_any

AVERAGES = ("tokens", "matched")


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
        if not isinstance(self.categories, bool):
            names = [self.categories] if isinstance(self.categories, str) else self.categories or ()
            object.__setattr__(self, "categories", tuple(names) or False)

    @property
    def picked_categories(self) -> tuple[str, ...]:
        return self.categories if isinstance(self.categories, tuple) else ()

    @property
    def bundle_language(self) -> str | None:
        """The language whose bundle `bundled` stands for. A rules file names none."""
        code = str(self.language).lower()
        return code if code in known_languages() and bundled_fusion(code) else None

    @property
    def has_own_files(self) -> bool:
        """Whether something is read that may have changed by the next call."""
        return self.override is not None or not (self.language is None or self.language in known_languages())

    def rules_for(self, language: str | None) -> Rules:
        """`language` is the lexicon's."""
        if not self.plain:
            return load_rules(self.language or language or DEFAULT_LANGUAGE)
        # How a language is spelled is no rule of context, so it holds for plain counts too.
        return (load_rules(self.language) if self.language else rules_if_any(language or DEFAULT_LANGUAGE)).plain
