"""What a user can say to settle doubt about a lexicon file. Standard library only, so that `--help` is quick."""

from dataclasses import dataclass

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

    def __post_init__(self) -> None:
        for side in ("positive", "negative"):
            given = getattr(self, side)
            names = ",".join([given] if isinstance(given, str) else given).split(",")
            object.__setattr__(self, side, tuple(name.strip() for name in names if name.strip()))


DEFAULTS = ReadOptions()
