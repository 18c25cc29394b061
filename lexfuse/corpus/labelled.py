"""Texts with ordered labels, and the folders that hold a dataset's splits."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.read import place, read_fields
from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath

log = logging.getLogger("lexfuse")

SPLITS = ("train", "dev", "test")
_LABEL_WORDS = {
    "very negative": -2.0,
    **dict.fromkeys(["negative", "neg", "negativ"], -1.0),
    **dict.fromkeys(["neutral", "neu", "false"], 0.0),
    **dict.fromkeys(["positive", "pos", "positiv", "true"], 1.0),
    "very positive": 2.0,
}


def dataset_splits(folder: StrPath) -> dict[str, Path]:
    """The files `train.*`, `dev.*` and `test.*`, of which only the first must exist."""
    if not Path(folder).is_dir():
        raise LexfuseError(f"{folder}: is not a folder; a dataset is a folder with train.* and test.* files")
    splits = {}
    for split in SPLITS:
        files = sorted(path for path in Path(folder).iterdir() if path.name.lower().startswith(f"{split}."))
        if len(files) > 1:
            raise LexfuseError(f"{folder}: has both {files[0].name} and {files[1].name}; keep one {split} file")
        if files:
            splits[split] = files[0]
    if "train" not in splits:
        raise LexfuseError(f"{folder}: has no train.* file; a dataset is a folder with train.* and test.* files")
    return splits


def labelled_batches(
    corpora: Sequence[Any],
    options: CorpusOptions,
    label_field: str = "label",
    fields: Sequence[str] = (),
    optional: Sequence[str] = (),
) -> Iterator[pl.DataFrame]:
    """Batches of `text`, a numeric `label` and the named fields. Rows without a label are counted and left out."""
    name = corpus_name(corpora)
    rows = unlabelled = 0
    for batch in read_fields(corpora, [label_field, *fields], options, optional=optional):
        written = batch.filter(pl.col(label_field).str.strip_chars() != "")
        rows, unlabelled = rows + len(written), unlabelled + len(batch) - len(written)
        if len(written):
            yield written.select(pl.col("text").fill_null(""), _labels(written, label_field), *fields, *optional)
    if not rows:
        raise LexfuseError(f"{name}: no row has a {label_field!r}; name the labels' field with --label-field")
    if unlabelled:
        log.info("%s: left out %s rows that have no %r", name, f"{unlabelled:,}", label_field)


def read_labelled(
    corpora: Sequence[Any],
    options: CorpusOptions,
    label_field: str = "label",
    fields: Sequence[str] = (),
    optional: Sequence[str] = (),
) -> pl.DataFrame:
    return pl.concat(labelled_batches(corpora, options, label_field, fields, optional))


def training_corpus(corpus: Any) -> Any:
    """A dataset's folder stands for its train split, so that nothing is fitted on test rows by accident."""
    is_dataset = isinstance(corpus, str | Path) and any(Path(corpus).glob("[Tt][Rr][Aa][Ii][Nn].*"))
    return dataset_splits(corpus)["train"] if is_dataset else corpus


def training_corpora(corpus: Any) -> list[Any]:
    return [training_corpus(each) for each in (corpus if isinstance(corpus, list | tuple) else [corpus])]


def check_labels_differ(lowest: object, highest: object, name: str) -> None:
    if lowest == highest:
        raise LexfuseError(f"{name}: every row has the same label; give rows with at least two")


def read_training_rows(corpus: Any, options: CorpusOptions, label_field: str) -> pl.DataFrame:
    rows = read_labelled([training_corpus(corpus)], options, label_field)
    check_labels_differ(rows["label"].min(), rows["label"].max(), corpus_name([corpus]))
    return rows


def corpus_name(corpora: Sequence[Any]) -> str:
    return ", ".join(str(corpus) if isinstance(corpus, str | Path) else "the table" for corpus in corpora)


def _labels(batch: pl.DataFrame, field: str) -> pl.Series:
    spelled = batch[field].str.strip_chars().str.to_lowercase()
    # A decimal comma, unless three digits follow and it might mark thousands.
    numbers = spelled.str.replace(r"^([-+]?\d+),(\d{1,2}|\d{4,})$", "$1.$2").cast(pl.Float64, strict=False)
    labels = numbers.fill_null(spelled.replace_strict(_LABEL_WORDS, default=None, return_dtype=pl.Float64))
    unread = batch.filter(~labels.is_finite().fill_null(False))
    if len(unread):
        raise LexfuseError(
            f"{place(unread)}: the label {unread[field][0][:40]!r} has no order; "
            "use numbers, or positive, neutral and negative"
        )
    return labels.alias("label")
