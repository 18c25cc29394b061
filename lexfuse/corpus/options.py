"""How to read a corpus. Standard library only, so that `--help` stays quick."""

from dataclasses import dataclass
from typing import Literal

INPUT_FORMATS = ("jsonl", "json", "csv", "tsv", "parquet", "xlsx", "subtitles", "lines")


@dataclass(frozen=True)
class CorpusOptions:
    """How to read a corpus where its file leaves doubt.

    >>> from lexfuse.corpus.options import CorpusOptions
    >>> len(lexfuse.score("examples/posts.csv", corpus_options=CorpusOptions(encoding="utf-8", skip_bad=True)))
    72
    """

    text_field: str | None = None  # None takes `text`, in any letter case.
    format: str | None = None  # One of INPUT_FORMATS; None goes by the name and the content.
    skip_bad: bool = False
    encoding: str | None = None  # None tells UTF-8, UTF-16 and Windows-1252 apart.
    quotes: bool | None = None  # Whether `"` encloses CSV and TSV cells; None: yes, unless they seem to join rows.
    allow_empty: bool = False  # An input without a byte is a corpus without rows, as a shard may be, and no mistake.
    running_text: Literal["whole", "passages"] | None = None  # How plain text is read, if not a row for each line.
