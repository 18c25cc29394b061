import json
import logging

import polars as pl
import pyarrow as pa

from lexfuse import __version__
from lexfuse.api.arguments import Corpus, reading_of
from lexfuse.authorship.profiles import profile_authors
from lexfuse.authorship.reviews import read_reviews, require_authors, usable
from lexfuse.authorship.settings import TrainingSettings
from lexfuse.corpus.labelled import MissingCodes, corpus_name, training_corpora
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.stream import append_columns
from lexfuse.fusion.device import choose_device
from lexfuse.io.files import StrPath
from lexfuse.io.output import output_format
from lexfuse.progress import Progress, no_progress
from lexfuse.report.authors import plot_authors
from lexfuse.report.canvas import check_plot

FORMAT_VERSION = 1


def authors(
    corpus: Corpus,
    *,
    output: StrPath | None = None,
    to: str | None = None,
    plot: StrPath | None = None,
    label_field: str = "label",
    author_field: str | None = None,
    text_field: str | None = None,
    missing: MissingCodes = None,
    seed: int = 0,
    gpu: bool = False,
    corpus_options: CorpusOptions | None = None,
    progress: Progress = no_progress,
) -> pa.Table:
    """A row for each author of a corpus (a path, a table, or a list of them), the most positive first.

    The output `-` is standard output. The schema's metadata holds, under `lexfuse`, the labels that `ratings` counts.

    >>> lexfuse.authors("reviews.csv", label_field="stars", author_field="user").to_pandas()
    """
    corpora = training_corpora(corpus)
    settings, origin = TrainingSettings(author_field=author_field, seed=seed), corpus_name(corpora)
    if output is not None:
        output_format(output, to)
    check_plot(plot, corpora, beside=output)
    device = choose_device(gpu)
    options = reading_of(corpus_options, text_field)
    reviews = usable(read_reviews(corpora, options, label_field, settings, missing), origin)
    require_authors(reviews, settings.author, origin, "the network")
    if unsigned := reviews["author"].null_count():
        logging.getLogger("lexfuse").info(f"Reviews without an author, used only to weigh terms: {unsigned:,}")

    profiles = profile_authors(reviews, origin, seed, device, progress)
    about = {"format_version": FORMAT_VERSION, "kind": "authors", "labels": profiles.labels, "reviews": len(reviews)}
    metadata = {"lexfuse": json.dumps(about | {"seed": seed, "lexfuse_version": __version__})}
    table = profiles.authors.to_arrow(compat_level=pl.CompatLevel.oldest()).replace_schema_metadata(metadata)
    if plot is not None:
        plot_authors(profiles, plot)
    if output is not None:
        _write(table, metadata, output, to)
    return table


def _write(table: pa.Table, metadata: dict[str, str], output: StrPath, to: str | None) -> None:
    def version(batch: pl.DataFrame) -> pl.DataFrame:
        # Text formats have no room for metadata.
        return pl.repeat(FORMAT_VERSION, len(batch), eager=True).to_frame("format_version")

    append_columns([table], version, CorpusOptions(text_field="author"), output=output, to=to, metadata=metadata)
