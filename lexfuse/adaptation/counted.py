"""`induce --method ratio`: each term's shrunk log-count ratio, which needs no lexicon to start from."""

from itertools import compress

import numpy as np
import polars as pl
from scipy import sparse

from lexfuse.adaptation.learning import TermValues, possible_phrases
from lexfuse.adaptation.terms import term_counts
from lexfuse.lexicon.scales import Floats
from lexfuse.text.rules import Rules

# The ends of the scale: a term seven times as common on one side as on the other.
MAX_RATIO = 2.0
# Every term is taken to have been seen in this many more texts, on both sides alike,
PRIOR_TEXTS = 10.0
# and in this many more for each middling text that it was seen in.
PER_MIDDLING_TEXT = 2.0
# A bigram hides its words from the scorer, so it must differ from their sum by this many standard errors.
BIGRAM_ERRORS = 2.0


def counted(texts: pl.Series, leanings: Floats, terms: pl.Series, rules: Rules) -> TermValues:
    """`leanings` are the labels, from -1 to 1. One pass chooses bigrams, and a second counts as the scorer matches."""
    ratios, errors = _ratios(term_counts(texts, terms), leanings)
    ratio_of = dict(zip(terms, ratios, strict=True))
    literal = np.array([sum(ratio_of.get(word, 0.0) for word in term.split()) for term in terms])
    telling = compress(terms, np.minimum(np.abs(ratios), np.abs(ratios - literal)) > BIGRAM_ERRORS * errors)
    chosen = [term for term in terms if " " not in term] + possible_phrases(list(telling), rules)
    entries = TermValues(chosen, np.ones((len(chosen), 1)), np.zeros(len(chosen), bool))
    ratios, _ = _ratios(entries.uses(texts, rules)[0], leanings)
    return TermValues(chosen, ratios.clip(-MAX_RATIO, MAX_RATIO)[:, None], entries.wildcard)


def _ratios(uses: sparse.csr_array, leanings: Floats) -> tuple[Floats, Floats]:
    """The paper's ratio and its standard error. Smoothing is dealt to the two sides in their own proportion."""
    plain, negated = (uses > 0).T, (uses < 0).T
    good, bad = leanings.clip(min=0), (-leanings).clip(min=0)
    positive, negative = plain @ good + negated @ bad, plain @ bad + negated @ good
    share = (positive.sum() + 1) / (positive.sum() + negative.sum() + 2)
    smoothing = PRIOR_TEXTS + PER_MIDDLING_TEXT * ((plain + negated) @ (1 - good - bad))
    p, q = positive + share * smoothing, negative + (1 - share) * smoothing
    return np.log((p / share) / (q / (1 - share))), np.sqrt(1 / p + 1 / q)
