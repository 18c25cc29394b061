"""Each group's mean polarity and its interval, from tallies that grow with the groups and not with the rows."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

CONFIDENCE = 0.95
# The order of additions shows only beyond these decimal places.
DECIMALS = 14
_MIN_WAITING_ROWS = 50_000
_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_COUNT, _MEAN = pl.col("count"), pl.col("mean")
_SUMS = pl.col("count", "blank", "tokens", "matched", "with_match").sum()


class Tally:
    """Frames of partial results, merged once they have doubled, so that time stays linear in many groups too."""

    def __init__(self, merge: Callable[[pl.DataFrame], pl.DataFrame]) -> None:
        self._merge, self._parts, self._waiting = merge, list[pl.DataFrame](), 0

    def add(self, part: pl.DataFrame) -> None:
        self._parts.append(part)
        self._waiting += len(part)
        if self._waiting > max(_MIN_WAITING_ROWS, len(self._parts[0])):
            self._parts, self._waiting = [self.total()], 0

    def total(self) -> pl.DataFrame:
        return self._merge(pl.concat(self._parts, how="diagonal"))


def moments(rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """`squares` is the sum of squared deviations from the group's own mean, which loses no digits to a large mean."""
    polarity = pl.col("polarity")
    return rows.group_by(keys).agg(
        count=polarity.count().cast(pl.Int64),
        blank=polarity.null_count().cast(pl.Int64),
        tokens=pl.col("tokens").filter(pl.col("matched").is_not_null()).sum(),
        matched=pl.col("matched").filter(pl.col("tokens").is_not_null()).sum(),
        with_match=(pl.col("matched") > 0).sum().cast(pl.Int64),
        mean=polarity.mean(),
        squares=polarity.var(ddof=0) * polarity.count(),
    )


def merged(parts: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Chan, Golub and LeVeque's pooling of moments."""
    squares = pl.col("squares") + _COUNT * (_MEAN - pl.col("pooled")) ** 2
    return _with_pooled(parts, keys).group_by(keys).agg(_SUMS, mean=pl.col("pooled").first(), squares=squares.sum())


def _with_pooled(parts: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    parts = parts.with_columns(total=_COUNT.sum().over(keys), summed=(_COUNT * _MEAN).sum().over(keys))
    return parts.with_columns(pooled=pl.when(pl.col("total") > 0).then(pl.col("summed") / pl.col("total")))


def summary(parts: pl.DataFrame, keys: Sequence[str], clustered: bool) -> pl.DataFrame:
    """The keys and the figures. Clustered parts have a column `cluster`."""
    from scipy.special import stdtrit

    groups = merged(parts, keys)
    if clustered:
        groups = groups.join(_cluster_errors(merged(parts, [*keys, "cluster"]), keys), keys, "left", nulls_equal=True)
        groups = groups.with_columns(pl.col("clusters").fill_null(0))
    else:
        groups = groups.with_columns(variance=pl.col("squares") / (_COUNT * (_COUNT - 1)), freedom=_COUNT - 1.0)
    quantile = pl.Series(stdtrit(groups["freedom"].to_numpy(), (1 + CONFIDENCE) / 2))
    margin = pl.when(pl.col("clusters" if clustered else "count") > 1).then(quantile * pl.col("variance").sqrt())
    counted = pl.col("tokens") > 0
    return groups.select(
        *keys,
        "count",
        polarity=_MEAN.round(DECIMALS),
        low=(_MEAN - margin).round(DECIMALS),
        high=(_MEAN + margin).round(DECIMALS),
        coverage=pl.when(counted).then(pl.col("matched") / pl.col("tokens")),
        with_match=pl.when(counted).then(pl.col("with_match") / (_COUNT + pl.col("blank"))),
        blank="blank",
        **({"clusters": "clusters"} if clustered else {}),
    )


def _cluster_errors(clusters: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Bell and McCaffrey's variance (CR2) and degrees of freedom, in the closed form that they have for a mean."""
    share = _COUNT / pl.col("total")
    leverage = share**2 / (1 - share)
    terms = _with_pooled(clusters.filter(_COUNT > 0), keys).with_columns(
        variance=leverage * (_MEAN - pl.col("pooled")) ** 2,
        spread=share**2 + 2 * leverage * leverage.cum_sum().shift(fill_value=0).over(keys),
    )
    return terms.group_by(keys).agg(
        pl.col("variance").sum(), freedom=1 / pl.col("spread").sum(), clusters=pl.len().cast(pl.Int64)
    )


def natural_key(value: Any) -> tuple[Any, ...]:
    """Numbers by size, then text with its runs of digits by size, as in `week 2`, `week 10`; no value comes last."""
    if not isinstance(value, str):
        return (2,) if value is None else (0, value)
    if _NUMBER.fullmatch(value):
        return (0, float(value.replace(",", ".")), value)
    return (1, re.sub("[0-9]+", lambda digits: digits[0].zfill(30), value.casefold()), value)


def sorted_naturally(groups: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    ranks = []
    for key in keys:
        values = sorted(groups[key].drop_nulls().unique(), key=natural_key) if groups[key].dtype == pl.String else None
        ranks.append(pl.col(key) if values is None else pl.col(key).cast(pl.Enum(values)))
    return groups.sort(ranks, nulls_last=True)
