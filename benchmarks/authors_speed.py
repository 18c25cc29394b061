"""Time `lexfuse authors`, whole process, on a tenth of a corpus, on all of it, and on ten copies of it.

    python -m benchmarks.authors_speed corpora/imdb_authors/train.jsonl.gz

Each copy has authors of its own. The peer only counts the same file's bigrams, with scikit-learn.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import polars as pl

from benchmarks.process import cost_of
from lexfuse.authorship.reviews import read_reviews
from lexfuse.authorship.settings import TrainingSettings
from lexfuse.cli.terminal import print_table
from lexfuse.corpus.options import CorpusOptions

PEER = """
import sys, polars, sklearn.feature_extraction.text as text
text.CountVectorizer(ngram_range=(2, 2), min_df=2).fit_transform(polars.read_ndjson(sys.argv[1])["text"])
"""


def measure(reviews: pl.DataFrame, scratch: Path) -> dict[str, object]:
    reviews.write_ndjson(corpus := scratch / "reviews.jsonl")
    ours = cost_of(["-m", "lexfuse", "authors", corpus, "--top", "0", "-o", scratch / "authors.parquet"])
    peer = cost_of(["-c", PEER, corpus])
    return {"reviews": len(reviews), "seconds": ours.seconds, "time / peer's": ours.seconds / peer.seconds}


@click.command(help="Time the author network of CORPUS, which has the fields text, label and author.")
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False))
def main(corpus: str) -> None:
    reviews = read_reviews([corpus], CorpusOptions(), "label", TrainingSettings())
    copies = pl.concat(reviews.with_columns(pl.col("author") + f"/{copy}") for copy in range(10))
    with TemporaryDirectory() as folder:
        print_table(measure(each, Path(folder)) for each in (reviews.sample(fraction=0.1, seed=0), reviews, copies))


if __name__ == "__main__":
    main()
