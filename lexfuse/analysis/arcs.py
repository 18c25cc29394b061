"""The course of a score through a text, smoothed."""

import numpy as np
import polars as pl

from lexfuse.analysis.means import CONFIDENCE

# The standard deviation of the bell that smooths, as a share of a long text. A short one needs more of itself.
_WIDTH = 0.03
_STEPS = 300
_MAX_POINTS = 3_000


def smoothed(parts: pl.DataFrame) -> pl.DataFrame:
    """From each part's `place`, `count` and `value`, a curve with the same columns, and `low` and `high`.

    The band is from the differences between neighbouring parts (Rice's estimate), and takes parts to be independent.
    """
    from scipy.special import ndtri

    place, count, value = (parts.sort("place")[name].to_numpy().astype(float) for name in ("place", "count", "value"))
    steps = np.linspace(place[0], place[-1], _STEPS)
    width = np.ptp(place) * max(_WIDTH, 0.3 * len(place) ** (-1 / 3)) or 1
    # A novel's sentences are added up in runs first, so that the work does not grow with its length.
    starts = np.arange(0, len(place), -(-len(place) // _MAX_POINTS))

    def in_runs(numbers: np.ndarray) -> np.ndarray:
        return np.add.reduceat(numbers, starts)

    bells = np.exp(-0.5 * ((steps[:, None] - in_runs(count * place) / in_runs(count)) / width) ** 2)
    weight = bells @ in_runs(count)
    curve = bells @ in_runs(count * value) / weight
    variance = np.sum(np.diff(value) ** 2 / (1 / count[1:] + 1 / count[:-1])) / max(len(place) - 1, 1)
    margin = ndtri((1 + CONFIDENCE) / 2) * np.sqrt(variance * bells**2 @ in_runs(count)) / weight
    return pl.DataFrame(
        {"place": steps, "value": curve, "low": curve - margin, "high": curve + margin, "count": weight}
    )
