"""The table that `authors` returns and writes."""

import json

import polars as pl
import pyarrow as pa

from lexfuse import __version__
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.stream import append_columns
from lexfuse.io.files import StrPath

FORMAT_VERSION = 1
_KEY = "lexfuse"


def author_table(authors: pl.DataFrame, labels: list[float], reviews: int, seed: int) -> pa.Table:
    about = {"format_version": FORMAT_VERSION, "kind": "authors", "labels": labels, "reviews": reviews}
    metadata = {_KEY: json.dumps(about | {"seed": seed, "lexfuse_version": __version__})}
    return authors.to_arrow(compat_level=pl.CompatLevel.oldest()).replace_schema_metadata(metadata)


def counted_labels(table: pa.Table) -> list[float]:
    """What the counts in `ratings` count."""
    return json.loads(_stated(table))["labels"]


def write_authors(table: pa.Table, output: StrPath, to: str | None) -> None:
    def version(batch: pl.DataFrame) -> pl.DataFrame:
        # Text formats have no room for metadata.
        return pl.repeat(FORMAT_VERSION, len(batch), eager=True).to_frame("format_version")

    reading = CorpusOptions(text_field="author")
    append_columns([table], version, reading, output=output, to=to, metadata={_KEY: _stated(table)})


def _stated(table: pa.Table) -> str:
    return table.schema.metadata[_KEY.encode()].decode()
