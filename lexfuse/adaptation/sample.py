"""The labelled rows that a lexicon is learned from: all of them or, so that memory is bounded, a scattered sample."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from lexfuse.adaptation.regression import TextLabels
from lexfuse.messages import note

# Some 60,000 long reviews or 600,000 tweets. More would hardly move the values.
MAX_BYTES = 80_000_000
_BYTES_A_ROW = 30
FOLDS = 5
HELD_OUT_ROWS = 2000


@dataclass(frozen=True)
class LabelledSample:
    rows: (
        pl.DataFrame
    )  # `text`, `label`, `corpus`, and `target`: the label from 0 to 1 on its corpus's scale, or one for each category.
    sha256: str

    def __getitem__(self, chosen: np.ndarray) -> "LabelledSample":
        return LabelledSample(self.rows.filter(chosen), self.sha256)

    @property
    def labels(self) -> TextLabels:
        """Each corpus counts as the root of its size."""
        size = pl.len().over("corpus")
        targets, corpus, weights = self.rows.select("target", "corpus", size**-0.5 / (size**-0.5).mean())
        return TextLabels(
            targets.to_numpy().reshape(len(targets), -1), corpus.to_numpy().astype(np.int64), weights.to_numpy()
        )

    def folds(self) -> list[np.ndarray]:
        """Which rows to hold out, in turn. Copies of a text stay together, or they would vouch for each other."""
        parts = max(FOLDS, len(self.rows) // HELD_OUT_ROWS)
        part = self.rows.select((_scattered(pl.col("text").rank("dense")) * parts).floor()).to_series().to_numpy()
        return [part == number for number in range(min(FOLDS, math.ceil(HELD_OUT_ROWS * parts / len(self.rows))))]


def sample_of(corpora: Sequence[Iterable[pl.DataFrame]]) -> LabelledSample:
    rows, sha256 = sampled_rows(corpora, pl.Float64())
    label = pl.col("label")
    target = ((label - label.min()) / (label.max() - label.min())).over("corpus")
    return LabelledSample(_by_scale(rows).with_columns(target=target), sha256)


def sampled_rows(corpora: Sequence[Iterable[pl.DataFrame]], label: pl.DataType) -> tuple[pl.DataFrame, str]:
    """With a digest of all the rows. Each corpus is batches of `text` and `label`, and is read once, like a pipe."""
    digest, total, share, size = hashlib.sha256(), 0, 1.0, 0
    held = [pl.DataFrame(schema={"number": pl.UInt32, "text": pl.String, "label": label, "corpus": pl.Int32})]
    for corpus, batches in enumerate(corpora):
        for batch in batches:
            # A label without a text, as in a row of totals, must not stretch the scale.
            batch = batch.filter(pl.col("text").str.contains(r"\S")).select("text", pl.col("label").cast(label))
            digest.update(batch.write_ndjson().encode())
            numbered = batch.with_row_index("number", total).with_columns(corpus=pl.lit(corpus, pl.Int32))
            held.append(numbered.filter(_scattered(pl.col("number")) < share))
            total, size = total + len(batch), size + _size(held[-1])
            while size > MAX_BYTES:
                share *= 0.8
                # Text is copied, or a few rows would keep their whole batch in memory.
                held = [pl.concat(held).filter(_scattered(pl.col("number")) < share).with_columns(pl.col("text") + "")]
                size = _size(held[0])
    rows = pl.concat(held).drop("number")
    if len(rows) < total:
        note(f"learning from {len(rows):,} of the {total:,} texts, taken evenly from the whole")
    return rows, digest.hexdigest()


def _by_scale(rows: pl.DataFrame) -> pl.DataFrame:
    """Files such as praise.csv and complaints.csv, whose labels do not overlap, are parts of one corpus."""
    ends = rows.group_by("corpus").agg(low=pl.min("label"), high=pl.max("label"))
    low, high = pl.col("low"), pl.col("high")
    if len(ends) > 1 and ends.select((low == high).any() | (low.max() > high.min())).item():
        note("the files hold different labels, so they are read as parts of one corpus, on one scale")
        return rows.with_columns(corpus=0)
    return rows.with_columns(pl.col("corpus").rank("dense") - 1)


def _scattered(number: pl.Expr) -> pl.Expr:
    """From 0 to 1, evenly over any stretch of numbers, as a corpus may be sorted or alternate its labels."""
    return number * (math.sqrt(5) - 1) / 2 % 1


def _size(rows: pl.DataFrame) -> int:
    cells = int(rows["label"].list.len().sum()) if rows["label"].dtype.is_nested() else 0
    return int(rows["text"].str.len_bytes().cast(pl.Int64).sum()) + _BYTES_A_ROW * (len(rows) + cells)
