"""Codes such as 99 and -999, which surveys and statistics programs write where a value is missing."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lexfuse.errors import LexfuseError

# 9, -7, 99, 98, 88, -999, 9997, 999.9 and the like.
_CODE = re.compile(r"-?(?:[789]|9+[6-9]|9{2,}\.9+|([1678])\1+)")
_MANY_VALUES = 20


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
    """The values that are spelled like a code and stand well apart from all the others."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    outermost = np.argsort(-np.abs(distinct))[:6]
    for size in range(len(outermost), 0, -1):
        codes, rest = distinct[outermost[:size]], np.delete(distinct, outermost[:size])
        if len(rest) < 2 or not all(_CODE.fullmatch(f"{code:.10g}") for code in codes):
            continue
        nearest, reach = np.abs(codes).min(), np.abs(rest).max()
        gap = np.abs(codes[:, None] - rest).min()
        # A few values say little about their scale: 9 beside 5 and -4 may well be a score.
        is_settled = np.delete(counts, outermost[:size]).sum() >= _MANY_VALUES and gap >= 3 * np.diff(rest).max()
        # On a scale such as -9, -1, 1, 9, the ends mirror each other and are real.
        is_scale = nearest < 10 and len(codes) > 1 and np.isin(-codes, codes).any()
        if not is_scale and (nearest >= 8 * reach or (is_settled and nearest >= 1.6 * reach)):
            return sorted(codes.tolist())
    return []
