"""Means by group and their intervals, from moments that can be merged batch by batch."""

from collections.abc import Sequence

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


def estimates(pieces: pl.DataFrame, keys: Sequence[str], measure: str, is_share: bool = False) -> pl.DataFrame:
    """The keys, `count`, `mean`, `low`, `high` and `clusters`. Pieces may have a column `cluster`."""
    from scipy.special import stdtrit

    n, mean, squares = map(pl.col, _columns(measure))
    groups = pooled(pieces, keys, [measure], [])
    if "cluster" in pieces.columns:
        clusters = pooled(pieces, [*keys, "cluster"], [measure], []).filter(n > 0)
        groups = groups.join(_cluster_errors(clusters, keys, n, mean), keys, "left", nulls_equal=True)
    else:
        groups = groups.with_columns(variance=squares / (n * (n - 1)), freedom=n - 1.0, clusters=n)
    quantile = pl.lit(pl.Series(stdtrit(groups["freedom"].to_numpy(), (1 + CONFIDENCE) / 2)))
    centre, margin = _wilson(mean, n, quantile) if is_share else (mean, quantile * pl.col("variance").sqrt())
    margin = pl.when(pl.col("clusters") > 1).then(margin)
    return groups.select(
        *keys, pl.col("clusters").fill_null(0), count=n, mean=mean, low=centre - margin, high=centre + margin
    )


def _columns(measure: str) -> tuple[str, str, str]:
    return f"{measure} n", f"{measure} mean", f"{measure} squares"


def _cluster_errors(clusters: pl.DataFrame, keys: Sequence[str], n: pl.Expr, mean: pl.Expr) -> pl.DataFrame:
    """Bell and McCaffrey's variance (CR2) and degrees of freedom, in the closed form that they have for a mean."""
    share = pl.col("share")
    leverage = share**2 / (1 - share)
    terms = clusters.with_columns(share=n / n.sum().over(keys)).with_columns(
        variance=leverage * (mean - (share * mean).sum().over(keys)) ** 2,
        spread=share**2 + 2 * leverage * leverage.cum_sum().shift(fill_value=0).over(keys),
    )
    return terms.group_by(keys).agg(
        pl.col("variance").sum(), freedom=1 / pl.col("spread").sum(), clusters=pl.len().cast(pl.Int64)
    )


def _wilson(share: pl.Expr, n: pl.Expr, quantile: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """The centre and margin for as many independent rows as would have this variance. Student's has no width at 0."""
    spread, variance = share * (1 - share), pl.col("variance")
    worth = pl.when((spread > 0) & (variance > 0)).then(pl.min_horizontal(spread / variance, n)).otherwise("clusters")
    pull = quantile**2 / worth
    return (share + pull / 2) / (1 + pull), (pull * spread + pull**2 / 4).sqrt() / (1 + pull)
