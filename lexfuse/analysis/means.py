"""Means by group and their intervals, from moments that can be merged batch by batch."""

from collections.abc import Sequence

import numpy as np
import polars as pl

CONFIDENCE = 0.95


def moments(rows: pl.DataFrame, keys: Sequence[str], measures: Sequence[str], sums: Sequence[str]) -> pl.DataFrame:
    """Each measure's `n`, `mean` and `squares`: deviations from the group's own mean, which lose no digits to it."""
    figures = []
    for name in measures:
        value, (n, mean, squares) = pl.col(name), _columns(name)
        figures += [value.count().cast(pl.Int64).alias(n), value.mean().alias(mean)]
        figures += [(value.var(ddof=0) * value.count()).alias(squares)]
    return rows.group_by(keys).agg(pl.col(sums).sum(), *figures)


def pooled(pieces: pl.DataFrame, keys: Sequence[str], measures: Sequence[str], sums: Sequence[str]) -> pl.DataFrame:
    """Chan, Golub and LeVeque's pooling of moments."""
    figures = []
    for name in measures:
        n, mean, squares = map(pl.col, _columns(name))
        whole = (n * mean).sum() / n.sum()
        figures += [n.sum(), whole.fill_nan(None).alias(f"{name} mean"), (squares + n * (mean - whole) ** 2).sum()]
    return pieces.group_by(keys).agg(pl.col(sums).sum(), *figures)


def estimates(
    pieces: pl.DataFrame, keys: Sequence[str], measures: Sequence[str], sums: Sequence[str], shares: Sequence[str] = ()
) -> pl.DataFrame:
    """`pooled`, with each measure's `low`, `high` and `clusters`. Pieces may have a column `cluster`."""
    from scipy.special import stdtrit

    groups = pooled(pieces, keys, measures, sums)
    if "cluster" in pieces.columns:
        clusters = pooled(pieces, [*keys, "cluster"], measures, [])
        groups = groups.join(_cluster_errors(clusters, keys, measures), keys, nulls_equal=True)
    for name in measures:
        n, mean, squares = map(pl.col, _columns(name))
        variance, freedom, count = (pl.col(f"{name} {figure}") for figure in ("variance", "freedom", "clusters"))
        if "cluster" not in pieces.columns:
            variance, freedom, count = squares / (n * (n - 1)), n - 1.0, n
        distinct, which = np.unique(groups.select(freedom).to_series().to_numpy(), return_inverse=True)
        quantile = pl.lit(pl.Series(stdtrit(distinct, (1 + CONFIDENCE) / 2)[which]))
        centre, margin = mean, quantile * variance.sqrt()
        if name in shares:
            # Student's interval has no width at 0 or 1. Wilson's is for as many rows as would have this variance.
            spread = mean * (1 - mean)
            worth = pl.when(spread * variance > 0).then(pl.min_horizontal(spread / variance, n)).otherwise(count)
            pull = quantile**2 / worth
            centre, margin = (mean + pull / 2) / (1 + pull), (pull * spread + pull**2 / 4).sqrt() / (1 + pull)
        margin = pl.when(count > 1).then(margin)
        figures = {f"{name} low": centre - margin, f"{name} high": centre + margin, f"{name} clusters": count}
        groups = groups.with_columns(**figures)
    return groups


def _columns(measure: str) -> tuple[str, str, str]:
    return f"{measure} n", f"{measure} mean", f"{measure} squares"


def _cluster_errors(clusters: pl.DataFrame, keys: Sequence[str], measures: Sequence[str]) -> pl.DataFrame:
    """Bell and McCaffrey's variance (CR2) and degrees of freedom, in the closed form that they have for a mean."""
    terms, figures = {}, {}
    for name in measures:
        n, mean, _ = map(pl.col, _columns(name))
        terms[f"{name} share"] = n / n.sum().over(keys)
        terms[f"{name} gap"] = mean - (n * mean).sum().over(keys) / n.sum().over(keys)
        share, gap = pl.col(f"{name} share"), pl.col(f"{name} gap")
        leverage = share**2 / (1 - share)
        # The sum over pairs of leverages. That of a cluster with most of the rows would swamp the others' digits.
        most, others = leverage * (share > 0.5), leverage * (share <= 0.5)
        pairs = 2 * most.sum() * others.sum() + others.sum() ** 2 - (others**2).sum()
        figures[f"{name} variance"] = (leverage * gap**2).sum()
        figures[f"{name} freedom"] = 1 / ((share**2).sum() + pairs)
        figures[f"{name} clusters"] = (n > 0).sum().cast(pl.Int64)
    return clusters.with_columns(**terms).group_by(keys).agg(**figures)
