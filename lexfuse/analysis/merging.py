"""Partial results of a stream, kept in memory that grows with the groups and not with the rows."""

from collections.abc import Callable

import polars as pl

# The order of additions shows only beyond these decimal places.
DECIMALS = 14
_MIN_WAITING_ROWS = 50_000


class Merger:
    """Frames are merged once they have doubled, so that time stays linear in many groups too."""

    def __init__(self, merge: Callable[[pl.DataFrame], pl.DataFrame]) -> None:
        self._merge, self._frames, self._waiting = merge, list[pl.DataFrame](), 0

    def add(self, frame: pl.DataFrame) -> None:
        self._frames.append(frame)
        self._waiting += len(frame)
        if self._waiting > max(_MIN_WAITING_ROWS, len(self._frames[0])):
            self._frames, self._waiting = [self.total()], 0

    def total(self) -> pl.DataFrame:
        return self._merge(pl.concat(self._frames, how="diagonal"))
