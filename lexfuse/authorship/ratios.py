"""The log-count ratio that says which way a term leans (Gui et al. 2016)."""

import polars as pl


def rating_sides(label: pl.Expr, lowest: float, highest: float) -> tuple[pl.Expr, pl.Expr]:
    """What one use of a term adds to its `positive` and `negative` counts: the two parts of f(label) in [-1, 1]."""
    leaning = (2 * label - lowest - highest) / (highest - lowest)
    return leaning.clip(lower_bound=0).alias("positive"), (-leaning).clip(lower_bound=0).alias("negative")


def log_count_ratio(positive: pl.Expr, negative: pl.Expr) -> pl.Expr:
    """r = log((p / |p|) / (q / |q|)), on a table with one row for each term."""
    p, q = positive + 1.0, negative + 1.0
    return ((p / p.sum()).log() - (q / q.sum()).log()).alias("ratio")
