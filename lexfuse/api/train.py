from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from lexfuse.authorship.reviews import has_text, read_reviews
from lexfuse.authorship.saved import save_model
from lexfuse.authorship.settings import DEFAULT_DESIGN, TrainingSettings
from lexfuse.authorship.training import check_designs, fit_model
from lexfuse.corpus.labelled import corpus_name, dataset_splits
from lexfuse.corpus.options import CorpusOptions
from lexfuse.evaluation.models import Outcome
from lexfuse.io.files import StrPath, check_output
from lexfuse.progress import Progress, no_progress


def train(
    dataset: Any,
    *,
    model: str = DEFAULT_DESIGN,
    output: StrPath | None = None,
    dev: Any = None,
    label_field: str = "label",
    author_field: str | None = None,
    vectors: StrPath | None = None,
    seed: int = 0,
    gpu: bool = False,
    corpus_options: CorpusOptions | None = None,
    progress: Progress = no_progress,
    **reading: Any,
) -> pa.Table:
    """Train on a dataset's folder, or on one file or table, and return a row with the figures on `dev`, if any.

    A test split is never read.
    """
    settings = TrainingSettings(vectors, author_field, seed, gpu)
    check_designs([model], settings)
    is_folder = isinstance(dataset, str | PathLike) and Path(dataset).is_dir()
    splits: dict[str, Any] = dict(dataset_splits(dataset)) if is_folder else {"train": dataset}
    check_output(output, [*splits.values(), dev, vectors])
    options = replace(corpus_options or CorpusOptions(), **reading)
    reviews = read_reviews([splits["train"]], options, label_field, settings)
    dev = splits.get("dev") if dev is None else dev
    held = None if dev is None else read_reviews([dev], options, label_field, settings)

    trained = fit_model(model, reviews, held, settings, corpus_name([splits["train"]]), progress)
    if output is not None:
        save_model(trained, output)
    row = {"model": model, "reviews": trained.about.reviews, "authors": len(trained.authors)}
    figures = {}
    if held is not None and has_text(held).any():
        outcome = Outcome.of(trained, held.filter(has_text(held)))
        figures = {"dev_accuracy": outcome.accuracy, "dev_rmse": outcome.rmse}
    return pa.Table.from_pylist([row | figures | {"signature": trained.signature}])
