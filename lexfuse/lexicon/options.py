"""What a user can say to settle doubt about a lexicon file. Standard library only, so that `--help` is quick."""

from collections.abc import Iterable
from dataclasses import dataclass

from lexfuse.errors import LexfuseError

OUTPUT_FORMATS = ("parquet", "tsv", "json", "csv", "xlsx", "vader", "afinn", "liwc", "lists")


@dataclass(frozen=True)
class ReadOptions:
    """All but `format` and `name` describe the user's own lists; a published lexicon has its adapter for that."""

    format: str | None = None  # A name from `lexfuse formats`, or the path of an adapter.
    word_column: str | int | None = None  # A header, or a position counted from 1.
    score_column: str | int | None = None
    range: tuple[float, float] | None = None
    neutral: float | None = None
    # The labels, columns, .dic categories or file names that mean each polarity. `*` matches anything.
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    language: str | None = None
    name: str | None = None
    encoding: str | None = None  # Such as cp1251, for a file that is neither Unicode nor Western European.
    missing: tuple[float, ...] | None = None  # Codes that stand for no value. Empty says that there are none.

    def __post_init__(self) -> None:
        for side in ("positive", "negative"):
            given = getattr(self, side)
            names = ",".join([given] if isinstance(given, str) else given).split(",")
            object.__setattr__(self, side, tuple(name.strip() for name in names if name.strip()))
        object.__setattr__(self, "missing", stated_codes(self.missing))


def stated_codes(given: float | str | Iterable[float | str] | None) -> tuple[float, ...] | None:
    """`99`, `"99,-9"` or `[99, -9]` as a tuple of numbers, and `"none"` as an empty one."""
    if given is None:
        return None
    codes = ",".join(map(str, [given] if isinstance(given, str | float | int) else given)).lower().split(",")
    try:
        return tuple(float(code) for code in codes if code.strip() not in ("", "none"))
    except ValueError as error:
        raise LexfuseError(f"--missing {given}: is not a number; give codes such as 99,-9, or `none`") from error


DEFAULTS = ReadOptions()
