"""A step of the loop for a layer of categories: its matches to a share, or a mean, for each category."""

import math
from typing import NamedTuple

from lexfuse.scoring.context import Weights
from lexfuse.scoring.jit import Array, step
from lexfuse.scoring.tables import ENTRY, Cells
from lexfuse.scoring.terms import Found


class Sums(NamedTuple):
    """For each category. They are all 0 between rows."""

    total: Array
    weight: Array  # Of its matches, by which a mean is divided.
    touched: Array  # The categories that this row has a match in.


@step
def count_categories(
    found: Found,
    weights: Weights,
    matched: int,
    divisor: int,
    cells: Cells,
    first: int,
    sums: Sums,
    out: Array,
    row: int,
) -> None:
    """Write to `out` only the categories that have a match, as most have none. `first` is the layer's first entry."""
    touched = 0
    for match in range(matched):
        at = weights.matches[match]
        entry, factor = first + (found.term[at] & ENTRY), weights.factor[at]
        if factor <= 0:  # "Not afraid" is no fear, and no opposite of it either.
            continue
        for cell in range(cells.starts[entry], cells.starts[entry + 1]):
            category = cells.categories[cell]
            sums.touched[touched] = category
            touched += sums.weight[category] == 0
            sums.total[category] += factor * cells.weights[cell]
            sums.weight[category] += factor
    for each in range(touched):
        category = sums.touched[each]
        is_mean = math.isnan(cells.unmatched[category])
        out[category, row] = sums.total[category] / (sums.weight[category] if is_mean else max(divisor, 1))
        sums.total[category] = sums.weight[category] = 0.0
