"""Several lexica side by side, over any number of texts."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import polars as pl

from lexfuse.corpus.batch import worker_threads
from lexfuse.scoring.scorer import Scorer

# Text scored at once. It bounds the memory that tokens take, and changes no result.
BATCH_BYTES = 4_000_000

Result = TypeVar("Result")


class Panel:
    """What `lexfuse.scorer` returns: call it on texts to get a polars frame of scores."""

    def __init__(self, scorers: Mapping[str, Scorer], signature: str) -> None:
        self.scorers, self.signature = dict(scorers), signature

    def __repr__(self) -> str:
        return f"<lexfuse scorer {self.signature}>"

    def __call__(self, texts: pl.Series | Sequence[str | None]) -> pl.DataFrame:
        return pl.concat(map_batches(self.score_batch, pl.Series(texts, dtype=pl.String, strict=False)))

    def score_batch(self, texts: pl.Series) -> pl.DataFrame:
        """The first lexicon's columns have the plain names, and each other's start with its name."""
        first, *others = self.scorers
        scores = self.scorers[first](texts)
        for name in others:
            scores = scores.hstack(self.scorers[name](texts).select(pl.all().name.prefix(f"{name}_")))
        return scores


def slices(texts: pl.Series, size: int = BATCH_BYTES) -> Iterator[tuple[int, pl.Series]]:
    """Runs of about `size` bytes, each with its first row's number. There is at least one, even of no texts."""
    run = (texts.str.len_bytes().fill_null(0).cast(pl.Int64) + 1).cum_sum() // size
    starts = [0, *run.diff().cast(pl.Boolean).arg_true()]
    for start, stop in pairwise([*starts, len(texts)]):
        yield start, texts[start:stop]


def map_batches(work: Callable[[pl.Series], Result], texts: pl.Series) -> list[Result]:
    batches = (batch for _, batch in slices(texts))
    # Any other thread may be one of polars' own, and would wait for ever on threads that need polars.
    if threading.current_thread() is not threading.main_thread():
        return list(map(work, batches))
    with ThreadPoolExecutor(worker_threads()) as pool:
        return list(pool.map(work, batches))
