import pyarrow as pa

from lexfuse.data import bundle_of, in_language
from lexfuse.lexicon.contents import contents
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.lexicon.read import LexiconSource, read_table


def info(
    source: LexiconSource | None = None, *, language: str | None = None, options: ReadOptions = DEFAULTS
) -> pa.Table:
    """A row for each lexicon that went into a table. The schema's metadata holds `kind`, `rows` and `signature`.

    Without a `source`, it is the fusion that `score` uses for the `language`.

    >>> {row["lexicon"]: row["licence"] for row in lexfuse.info("bundled").to_pylist()}["vader"]
    'MIT'
    """
    chosen = str(bundle_of(in_language("bundled", language))) if source is None else in_language(source, language)
    return contents(read_table(chosen, options, categories=True))
