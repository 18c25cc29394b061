"""Look-ups and runs on whole columns.

They are built on indexing and filters, which polars does several times faster than joins, or even `gather`.
"""

from collections.abc import Callable

import polars as pl

_HASH_BITS = 64


def numbers(count: int) -> pl.Series:
    return pl.int_range(count, dtype=pl.UInt32, eager=True)


def where(chosen: pl.Series) -> pl.Series:
    """`arg_true`, thirty times as fast."""
    return numbers(len(chosen)).filter(chosen)


def bounds_of(lengths: pl.Series) -> pl.Series:
    """Where each run starts, and where the last one stops."""
    return pl.zeros(1, lengths.dtype, eager=True).append(lengths.cum_sum()).rechunk()


def runs(starts: pl.Series, lengths: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The runs `start, start + 1, …` one after another, and their bounds."""
    bounds = bounds_of(lengths)
    filled, firsts = lengths > 0, bounds[:-1]
    # Unsigned numbers wrap, so a shift may as well be negative.
    shifts = starts.clear(bounds[-1]).scatter(firsts.filter(filled), (starts - firsts).filter(filled))
    return shifts.forward_fill() + numbers(bounds[-1]), bounds


def repeated(values: pl.Series, times: pl.Series) -> pl.Series:
    return pl.select(pl.lit(values).repeat_by(times).explode(empty_as_null=False)).to_series()


def nearly_distinct(hashes: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The places of a few hashes that stand for all of them, and which of those each one is.

    A hash whose slot another has taken stands for itself alone, which costs a little time and changes no result.
    """
    places, bits = numbers(len(hashes)), max(len(hashes).bit_length() - 1, 1)
    slots = _slots(hashes, bits)
    holder = pl.zeros(1 << bits, pl.UInt32, eager=True).scatter(slots, places)[slots]
    holder = holder.zip_with(hashes[holder] == hashes, places)
    chosen = places.filter(holder == places)
    return chosen, places.scatter(chosen, numbers(len(chosen)))[holder]


class Index:
    """Distinct hashes in order. It is built once, where a join would build its table for every batch."""

    def __init__(self, keys: pl.Series) -> None:
        # The last key is larger than any other, so that every search ends at one.
        self._keys = pl.concat([keys, pl.Series([2**_HASH_BITS - 1], dtype=pl.UInt64)], rechunk=True)
        self._bits = len(self._keys).bit_length() + 1
        self._first_in_slot = _slots(self._keys, self._bits).search_sorted(numbers(1 << self._bits), side="left")

    def find(self, keys: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Whether each key is here, and for those that are, their places."""
        places = self._first_in_slot[_slots(keys, self._bits)]
        later = where(self._keys[places] < keys)
        places = places.scatter(later, self._keys.search_sorted(keys[later], side="left"))
        is_here = self._keys[places] == keys
        return is_here, places.filter(is_here)


def membership(members: pl.Series) -> Callable[[pl.Series], pl.Series]:
    """A test of which strings are among the members."""
    index = Index(members.hash().unique().sort())
    return lambda strings: index.find(strings.hash())[0]


def _slots(hashes: pl.Series, bits: int) -> pl.Series:
    return (hashes // (1 << (_HASH_BITS - bits))).cast(pl.UInt32, wrap_numerical=True)
