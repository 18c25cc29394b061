"""Any number of texts, cut into batches that are scored side by side."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl

from lexfuse.scoring.passes import Utf8

# Text scored at once. It bounds the memory that matches take, and changes no result.
BATCH_BYTES = 2_000_000

Result = TypeVar("Result")


def utf8_of(texts: pl.Series) -> Utf8:
    bounds = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(texts.str.len_bytes().fill_null(0).to_numpy(), out=bounds[1:])
    return Utf8(texts.str.join("").cast(pl.Binary).item(), bounds)


def slices(texts: pl.Series, size: int = BATCH_BYTES) -> Iterator[tuple[int, pl.Series]]:
    """Runs of about `size` bytes, each with its first row's number. There is at least one, even of no texts."""
    runs = np.cumsum(texts.str.len_bytes().fill_null(0).to_numpy() + 1, dtype=np.int64) // size
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(runs)) + 1).tolist(), len(texts)]):
        yield start, texts[start:stop]


def map_batches(work: Callable[[int, pl.Series], Result], texts: pl.Series) -> list[Result]:
    """`work` gets each batch's first row and its texts."""
    batches = list(slices(texts))
    # Any other thread may be one of polars' own, and would wait for ever on threads that need polars.
    if len(batches) == 1 or threading.current_thread() is not threading.main_thread():
        return [work(*batch) for batch in batches]
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(work, *zip(*batches, strict=True)))
