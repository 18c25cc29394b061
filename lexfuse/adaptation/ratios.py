"""Terms of labelled text, and the log-count ratio that says which way each leans (Gui et al. 2016)."""

import polars as pl

from lexfuse.scoring.tokens import Kind, words


def terms(texts: pl.Series) -> pl.DataFrame:
    """`row`, `term` and `length` of every word and emoji (1), and of every two words in a row (2).

    No bigram crosses punctuation, a link or an emoji, as the scorer would never match it.
    """
    tokens = words(texts)
    is_word = pl.col("kind") == Kind.WORD
    singles = tokens.filter(is_word | (pl.col("kind") == Kind.FACE)).select("row", term="text")
    pairs = (
        tokens.with_columns(second=pl.col("text").shift(-1))
        .filter(is_word & is_word.shift(-1) & (pl.col("row") == pl.col("row").shift(-1)))
        .select("row", term=pl.concat_str("text", "second", separator=" "))
    )
    return pl.concat(
        part.with_columns(length=pl.lit(length, pl.UInt8)) for length, part in enumerate([singles, pairs], 1)
    )


def rating_sides(label: pl.Expr, lowest: float, highest: float) -> tuple[pl.Expr, pl.Expr]:
    """What one use of a term adds to its `positive` and `negative` counts: the two parts of f(label) in [-1, 1]."""
    leaning = (2 * label - lowest - highest) / (highest - lowest)
    return leaning.clip(lower_bound=0).alias("positive"), (-leaning).clip(lower_bound=0).alias("negative")


def log_count_ratio(positive: pl.Expr, negative: pl.Expr, smoothing: float = 1.0) -> pl.Expr:
    """r = log((p / |p|) / (q / |q|)), on a table with one row for each term."""
    p, q = positive + smoothing, negative + smoothing
    return ((p / p.sum()).log() - (q / q.sum()).log()).alias("ratio")
