"""Codes such as 99 and -999, which surveys and statistics programs write where a value is missing."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from lexfuse.errors import LexfuseError

# How R, pandas, Excel, Stata, databases and people write that there is no value.
NO_VALUE = ["", "na", "n/a", "n.a.", "<na>", "#n/a", "#null!", "nan", "null", "none", "missing", ".", "-", "?", "\\n"]

# 9, -7, 99, 98, 88, -999, 9997, 999.9 and the like.
_CODE = re.compile(r"-?(?:[789]|9+[6-9]|9{2,}\.9+|([1678])\1+)")
# Fewer values say little about their scale: 9 beside 5 and -4 may well be a score.
_MANY_VALUES = 20
_MOST_GRADES = 11


def missing_among(values: NDArray[np.float64], stated: Sequence[float] | None, origin: str) -> NDArray[np.bool_]:
    """Which values the user has marked as missing. A code that is not marked would set the scale, and is refused.

    `stated` is None if the user said nothing, and empty if they said that every value is real.
    """
    missing = np.isin(values, stated or ())
    if (stated is None or stated) and (codes := missing_codes(values[~missing])):
        found = " or ".join(f"{code:g}" for code in codes)
        marked = ",".join(f"{code:g}" for code in [*(stated or ()), *codes])
        raise LexfuseError(
            f"{origin}: {found} lies far from the other values, like a code for a missing one;"
            f" leave it out with --missing={marked}, or keep it with --missing=none"
        )
    return missing


def missing_codes(values: NDArray[np.float64]) -> list[float]:
    """The lowest or highest values, if they stand apart from all the others as codes do."""
    distinct, counts = np.unique(values[np.isfinite(values)].clip(-1e100, 1e100), return_counts=True)
    for below, above in sorted(product(range(4), repeat=2), key=sum, reverse=True)[:-1]:
        if below + above < len(distinct):
            inner = np.arange(below, len(distinct) - above)
            if _are_codes(codes := np.delete(distinct, inner), distinct[inner], counts[inner]):
                return codes.tolist()
    return []


def _are_codes(codes: NDArray[np.float64], rest: NDArray[np.float64], counts: NDArray[np.int64]) -> bool:
    nearest, reach, are_many = np.abs(codes).min(), np.abs(rest).max(), counts.sum() >= _MANY_VALUES
    if len(rest) == 1:
        return bool(codes.max() <= -99 and nearest >= 8 * reach and _CODE.fullmatch(f"{nearest:g}"))
    gap, step = np.abs(codes[:, None] - rest).min(), np.diff(rest).max()
    are_grades = are_many and len(rest) <= _MOST_GRADES
    if not all(_CODE.fullmatch(f"{code:.10g}") for code in codes):
        # Beside five stars, 1000 is no grade, and nor is -1.
        is_minus_one = codes.tolist() == [-1] and rest[0] >= 0 and rest[-1] >= 4 and step == 1 and len(rest) >= 5
        return bool(are_grades and (is_minus_one or nearest >= max(8 * reach, 50)))
    if nearest < 10 and np.isin(-codes, codes).any():  # On a scale such as -9, -1, 1, 9, the ends are real.
        return False
    is_far = nearest >= 8 * reach or (are_many and gap >= 3 * step and nearest >= 1.6 * reach)
    is_sole_negative = codes.max() <= -9 and rest[0] >= 0 and (are_many or (len(rest) > 2 and gap >= 3 * step))
    follows_gap = are_grades and codes.min() == 9 and rest[0] >= 0 and step == 1 < gap and counts[-1] >= 5
    return bool(is_far or is_sole_negative or follows_gap)
