from typing import Any

import pyarrow as pa

from lexfuse.api.arguments import Corpus, reading_of
from lexfuse.authorship.reviews import has_text, read_review_splits
from lexfuse.authorship.saved import save_model
from lexfuse.authorship.settings import DEFAULT_DESIGN, TrainingSettings
from lexfuse.authorship.training import check_designs, fit_model
from lexfuse.corpus.labelled import MissingCodes, corpus_name, dataset_splits, is_folder
from lexfuse.corpus.options import CorpusOptions
from lexfuse.evaluation.models import Outcome
from lexfuse.io.files import StrPath, check_output
from lexfuse.progress import Progress, no_progress


def train(
    dataset: Corpus,
    *,
    model: str = DEFAULT_DESIGN,
    output: StrPath | None = None,
    dev: Corpus | None = None,
    label_field: str = "label",
    author_field: str | None = None,
    text_field: str | None = None,
    missing: MissingCodes = None,
    vectors: StrPath | None = None,
    seed: int = 0,
    gpu: bool = False,
    corpus_options: CorpusOptions | None = None,
    progress: Progress = no_progress,
) -> pa.Table:
    """Train on a dataset's folder, or on one file or table, and return a row with the figures on `dev`, if any.

    A test split is never read. `missing` names the codes, such as 99, that stand for no label.

    >>> lexfuse.train("reviews.csv", label_field="stars", author_field="user", output="reviews.model")
    >>> lexfuse.score("new-reviews.csv", model="reviews.model")
    """
    settings = TrainingSettings(vectors, author_field, seed, gpu)
    check_designs([model], settings)
    splits: dict[str, Any] = dict(dataset_splits(dataset)) if is_folder(dataset) else {"train": dataset}
    check_output(output, [*splits.values(), dev, vectors])
    options = reading_of(corpus_options, text_field)
    wanted = {"train": splits["train"], "dev": splits.get("dev") if dev is None else dev}
    given = {name: corpus for name, corpus in wanted.items() if corpus is not None}
    rows = read_review_splits(given, options, label_field, settings, missing)
    reviews, held = rows["train"], rows.get("dev")

    trained = fit_model(model, reviews, held, settings, corpus_name([splits["train"]]), progress)
    if output is not None:
        save_model(trained, output)
    row = {"model": model, "reviews": trained.about.reviews, "authors": len(trained.rater.authors)}
    figures = {}
    if held is not None and has_text(held).any():
        outcome = Outcome.of(trained, held.filter(has_text(held)))
        figures = {"dev_accuracy": outcome.accuracy, "dev_rmse": outcome.rmse}
    return pa.Table.from_pylist([row | figures | {"signature": trained.signature}])
