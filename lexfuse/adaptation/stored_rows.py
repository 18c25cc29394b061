"""Labelled rows kept on disk, so that even a pipe can be read several times in little memory."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

FOLDS = 5
# Enough to fit one weight. A larger corpus holds out one fold of this size.
HELD_OUT_ROWS = 5000


class StoredRows:
    def __init__(self, batches: Iterable[pl.DataFrame], folder: Path) -> None:
        self.rows, self.lowest, self.highest = 0, math.inf, -math.inf
        self._paths: list[Path] = []
        digest = hashlib.sha256()
        # A label without a text, as in a row of totals, must not stretch the scale.
        for batch in filter(len, (each.filter(pl.col("text").str.contains(r"\S")) for each in batches)):
            self._paths.append(folder / f"{len(self._paths)}.arrow")
            batch.with_row_index("number", self.rows).write_ipc(self._paths[-1], compression="lz4")
            digest.update(batch.write_ndjson().encode())
            lowest, highest = batch.select(lowest=pl.min("label"), highest=pl.max("label")).row(0)
            self.rows += len(batch)
            self.lowest, self.highest = min(self.lowest, lowest), max(self.highest, highest)
        self.sha256 = digest.hexdigest()

    def batches(self, chosen: pl.Expr | bool = True) -> Iterator[pl.DataFrame]:
        for path in self._paths:
            yield pl.read_ipc(path.read_bytes()).filter(chosen)

    def folds(self) -> list[pl.Expr]:
        """Which rows to hold out, in turn. They are scattered, as a corpus may be sorted or alternate its labels."""
        parts = max(FOLDS, self.rows // HELD_OUT_ROWS)
        golden = (math.sqrt(5) - 1) / 2
        part = (pl.col("number") * golden % 1 * parts).floor()
        return [part == number for number in range(min(FOLDS, math.ceil(HELD_OUT_ROWS * parts / self.rows)))]
