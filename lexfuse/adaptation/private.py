"""What a corpus may lend to a model or a lexicon that is passed on: no rare terms, addresses or long numbers."""

import polars as pl

# What fewer texts say may be somebody's name or secret, and tells little about other texts anyway.
MIN_TEXTS = 5

_STREET = (
    "street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|court|ct|terrace|crescent|close|square|highway|hwy"
)
_PRIVATE = "|".join(
    [
        r"[\w.+-]+ ?(?:@|[(\[]at[)\]]) ?[\w-]+(?:\.[\w-]+)+",  # An e-mail address, also with spaces or as (at).
        r"\w*\d{4,}\w*(?:[ ./-]+\d{3,}\w*)*",  # A long number.
        r"\d+(?:[ ()./-]{1,3}\d{2,}){2,}|\d{3}[ ()./-]{1,3}\d{3,}",  # One that is written in groups.
        rf"\d+\w?,? (?:\w+\.? ){{1,3}}(?:{_STREET})\b",  # 12 Mill Lane
        r"\d+\w?,? (?:rue|avenue|boulevard|via|calle|rua) (?:\w+['’ ]){0,2}\w+",  # 12 rue du Moulin
        r"(?:\w+[ -])?\w*(?:stra(?:ß|ss)e|str\.|gasse|weg|platz|straat|laan) \d+\w?\b",  # Mühlenweg 12
        r"\b[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}\b",  # A British postcode.
    ]
)


def without_private(texts: pl.Series) -> pl.Series:
    """Addresses and long numbers blanked out, before the tokeniser cuts them into pieces that look harmless."""
    return texts.str.replace_all(f"(?i){_PRIVATE}", " , ")


def may_be_shared(term: pl.Expr, texts: pl.Expr, published: pl.Series | None = None) -> pl.Expr:
    """Whether a term found in so many different `texts`, after `without_private`, may be written to a file.

    A word of a `published` lexicon gives nothing away, so two texts are enough for it.
    """
    least = pl.lit(MIN_TEXTS) if published is None else pl.when(term.is_in(published.implode())).then(2)
    return (texts >= least.fill_null(MIN_TEXTS)) & ~term.str.contains(r"\d{4}|\d{3}\D+\d{3}|@\w")
