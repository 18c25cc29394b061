"""How texts are scored, as users state it. Standard library only, so that `--help` is quick."""

from dataclasses import dataclass

from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.text.rules import DEFAULT_LANGUAGE, Rules, load_rules

AVERAGES = ("tokens", "matched")


@dataclass(frozen=True)
class TextOptions:
    language: StrPath | None = None  # A code or a rules file; None takes the lexicon's language.
    plain: bool = False  # No negation, intensifiers or contrast.
    average: str = "tokens"
    numbers: bool = False  # Let entries such as `187` and `8)` match.
    override: StrPath | None = None  # A list of words to set or remove.

    def __post_init__(self) -> None:
        if self.average not in AVERAGES:
            raise LexfuseError(f"--average {self.average}: is no way to average; choose {' or '.join(AVERAGES)}")

    def rules_for(self, language: str | None) -> Rules:
        return Rules() if self.plain else load_rules(self.language or language or DEFAULT_LANGUAGE)
