"""Agreement of `lexfuse score` with people's labels, beside vaderSentiment, afinn and TextBlob.

    python -m benchmarks.quality DATASET... [--adapt]

Figures are 100 x Spearman's correlation, on up to 4,000 evenly spaced rows of each test split.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
import polars as pl

import lexfuse
from benchmarks.peers import peers
from lexfuse.cli.terminal import print_table
from lexfuse.corpus.labelled import dataset_splits, read_labelled
from lexfuse.corpus.options import CorpusOptions
from lexfuse.evaluation.statistics import spearman
from lexfuse.report.figures import Figure

MAX_ROWS, FEW_ROWS, DRAWS = 4000, 300, 3


def split_of(dataset: str, split: str) -> pl.DataFrame:
    rows = read_labelled([dataset_splits(dataset)[split]], CorpusOptions())
    return rows.gather_every(-(-len(rows) // MAX_ROWS)) if split == "test" else rows


def correlation(polarities: Sequence[float] | pl.Series, rows: pl.DataFrame) -> float:
    return 100 * (spearman(np.array(polarities), rows["label"].to_numpy()) or 0.0)


def agreement(lexicon: Any, rows: pl.DataFrame) -> float:
    return correlation(lexfuse.score(rows, lexicon)["polarity"].fill_null(0), rows)


def show(datasets: Sequence[str], results: Iterable[tuple[str, list[float]]]) -> None:
    names = [*(Path(dataset).name for dataset in datasets), "mean"]
    print_table(
        {"": row, **{name: Figure(f"{x:.1f}") for name, x in zip(names, [*figures, np.mean(figures)], strict=True)}}
        for row, figures in results
    )


def adapted(train: pl.DataFrame, test: pl.DataFrame) -> float:
    return agreement(lexfuse.fuse(["bundled", lexfuse.induce(train)]), test)


@click.command(help=__doc__)
@click.argument("datasets", nargs=-1, required=True)
@click.option(
    "--adapt", is_flag=True, help="Also fuse with a lexicon induced from each train split, or 300 rows of it."
)
def main(datasets: tuple[str, ...], adapt: bool) -> None:
    tests = [split_of(dataset, "test") for dataset in datasets]
    results = {"lexfuse": [agreement("bundled", rows) for rows in tests]}
    for name, peer in peers().items():
        results[name] = [correlation([peer(text) for text in rows["text"]], rows) for rows in tests]
    if adapt:
        pairs = [(split_of(dataset, "train"), test) for dataset, test in zip(datasets, tests, strict=True)]
        results[f"adapted on {FEW_ROWS} rows"] = [
            float(np.mean([adapted(train.sample(FEW_ROWS, seed=seed), test) for seed in range(DRAWS)]))
            for train, test in pairs
        ]
        results["adapted on train"] = [adapted(*pair) for pair in pairs]
    show(datasets, results.items())


if __name__ == "__main__":
    main()
