"""Words as 62-bit keys, and the table in which the loop looks them up."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexfuse.scoring.jit import Array, hot_step
from lexfuse.text.characters import POINT

Ints = NDArray[np.int64]

_BITS = 62
# Python's numbers grow and machine words wrap, and below this mask they agree.
_MASK = (1 << _BITS) - 1
_MULTIPLIER = 0x278DDE6E5FD29F05
_SLOTS_A_KEY = 2
_EMPTY = 1 << _BITS
# A table has one empty slot, its shift, a sieve, and then its slots: each a key and a value.
# The sieve has a bit for each key. It stays in the processor's cache, and sends most other keys to the empty slot.
_SHIFT, _SIEVE, _SIEVE_CELLS = 2, 4, 1 << 13
_FIRST_SLOT = _SIEVE + _SIEVE_CELLS


@hot_step
def extended(key: Any, char: Any) -> Any:
    """A word's key, one character on; the empty word's is 0. Takes numbers or arrays."""
    return (key + (char & POINT)) * _MULTIPLIER & _MASK


@hot_step
def joined(before: Any, word: Any) -> Any:
    """A phrase's key, one word on. Takes numbers or arrays."""
    return ((before >> 29 ^ before) * _MULTIPLIER & _MASK ^ word) * _MULTIPLIER & _MASK


def key_of(word: str) -> int:
    """Of a word that is in its folded form."""
    return reduce(extended, map(ord, word), 0)


@hot_step
def key_between(chars: Array, start: int, stop: int) -> int:
    key = 0
    for at in range(start, stop):
        key = extended(key, chars[at])
    return key


@hot_step
def find(table: Array, key: int) -> int:
    """What the table holds for a key, or 0. It multiplies, since a branch would be guessed wrongly half the time."""
    cell, bit = _sieve_place(key)
    slot = (_FIRST_SLOT + 2 * (key >> table[_SHIFT])) * (table[cell] >> bit & 1)
    while table[slot] < key:
        slot += 2
    return table[slot * (table[slot] == key) + 1]


@hot_step
def _sieve_place(key: Any) -> tuple[Any, Any]:
    return _SIEVE + (key >> 32 & _SIEVE_CELLS - 1), key >> 26 & 63


def table_of(keys: Ints, values: Ints) -> Ints:
    """Open addressing, for keys that are sorted and distinct. They stay in order, and an empty slot is above all."""
    shift = _BITS - (_SLOTS_A_KEY * len(keys) + 1).bit_length()
    order = np.arange(len(keys))
    slots = _FIRST_SLOT + 2 * (np.maximum.accumulate((keys >> shift) - order) + order)
    table = np.full(max(_FIRST_SLOT + (2 << _BITS - shift), slots.max(initial=0)) + 4, _EMPTY)
    table[1:_FIRST_SLOT] = 0
    table[_SHIFT], table[slots], table[slots + 1] = shift, keys, values
    cells, bits = _sieve_place(keys)
    np.bitwise_or.at(table, cells, 1 << bits)
    return table


def table_for(values: Mapping[int, int]) -> Ints:
    return table_of(*np.array(sorted(values.items())).T)
