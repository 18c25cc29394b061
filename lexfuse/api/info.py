import pyarrow as pa

from lexfuse.data import in_language
from lexfuse.lexicon.contents import contents
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.lexicon.read import LexiconSource, read_table


def info(source: LexiconSource, *, language: str | None = None, options: ReadOptions = DEFAULTS) -> pa.Table:
    """A row for each lexicon that went into a table. The schema's metadata holds `kind`, `rows` and `signature`.

    >>> {row["lexicon"]: row["licence"] for row in lexfuse.info("bundled").to_pylist()}["vader"]
    'MIT'
    """
    return contents(read_table(in_language(source, language), options, categories=True))
