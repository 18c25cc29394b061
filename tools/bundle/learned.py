"""What the English bundle learns from text: a revision of the published lists, and a witness that saw none of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from bundle import corpora, teacher
from bundle.word_lists import read_list
from lexfuse.adaptation.learning import Freedom, TermValues, learn
from lexfuse.adaptation.regression import TextLabels
from lexfuse.adaptation.terms import common_terms
from lexfuse.text.frequencies import common_words
from lexfuse.text.rules import load_rules

# A word is taken for a name if so many of its uses inside a sentence have a capital.
NAME_SHARE = 0.7
COMMON_WORDS = 100_000
# The teacher misreads idioms, so a model-labelled phrase moves only where this many texts use it.
TEXTS_TO_MOVE = 60
SPREAD, SPREAD_BY_STRENGTH, EMBEDDING_SPREAD, LEAST_GAIN = 0.08, 0.2, 0.3, 4.0


@dataclass(frozen=True)
class Schooling:
    folder: Path  # Of the corpora.
    cache: Path  # For the teacher and its answers.

    @cached_property
    def labelled(self) -> pl.DataFrame:
        return corpora.labelled(self.folder)

    @cached_property
    def teacher(self) -> teacher.Teacher:
        return teacher.trained(self.labelled, self.cache / "teacher.pt")

    @cached_property
    def rows(self) -> pl.DataFrame:
        """`text`, `corpus`, a `target` from 0 to 1, its `weight`, and whether it is `by_people` or by the teacher."""
        lent = corpora.unlabelled(self.folder)
        said = teacher.remembered(
            lambda texts: self.teacher.polarity(texts), lent["text"].to_list(), self.cache / "sentences"
        )
        return weighted(self.labelled, lent.with_columns(label=said))

    @cached_property
    def capitals(self) -> pl.DataFrame:
        return corpora.capital_shares(self.folder)

    @cached_property
    def terms(self) -> pl.DataFrame:
        return common_terms(self.rows["text"])

    def names(self, published: TermValues) -> list[str]:
        """The words that are written as names, less those that the published lists know as words with a feeling."""
        felt = published[np.abs(published.strongest) > 0.12].words
        word, uses = pl.col("word"), pl.col("uses")
        worth_listing = (uses >= 100) | ((uses >= 2) & word.is_in(published.words))
        return self.capitals.filter(pl.col("capital") >= NAME_SHARE, worth_listing, ~word.is_in(felt))["word"].to_list()

    def free(self, listed: TermValues) -> pl.Series:
        """The terms that may be fitted: no names, emoji or slurs, and few of the model-labelled phrases."""
        is_name = pl.col("capital") >= NAME_SHARE
        lower = self.capitals.filter(~is_name)
        words = {*lower["word"], *listed.words} & set(common_words("en", COMMON_WORDS))
        words |= set(lower.filter(pl.col("uses") >= 5)["word"])
        words |= {word for word in listed[np.abs(listed.strongest) > 0.2].words if word.isalpha()}
        words -= set(self.capitals.filter(is_name)["word"])
        pairs = {term for term in self.terms["term"] if " " in term and words.issuperset(term.split())}
        often = set(self.terms.filter(pl.col("texts") >= TEXTS_TO_MOVE)["term"])
        fixed = {*read_list("slurs"), *(read_list("phrases").keys() - often), *listed[np.isnan(listed.strongest)].words}
        return pl.Series(sorted((words | pairs | read_list("words").keys()) - fixed))

    def features(self, terms: Sequence[str], free: pl.Series) -> np.ndarray:
        """The teacher's embedding of each free word, which carries what is learned to words that no text used."""
        is_free = pl.Series(terms).is_in(free.implode()).to_numpy() & [" " not in term for term in terms]
        words = [term for term, each in zip(terms, is_free, strict=True) if each]
        vectors = teacher.remembered(lambda texts: self.teacher.embed(texts), words, self.cache / "terms")
        features = np.zeros((len(terms), vectors.shape[1]), np.float32)
        features[is_free] = vectors - vectors.mean(axis=0)
        return features * np.float32(EMBEDDING_SPREAD / np.sqrt(vectors.var(axis=0).sum()))

    def learned(self, start: TermValues, free: pl.Series) -> TermValues:
        targets, corpus, weights = self.rows.select("target", pl.col("corpus").rank("dense").cast(int) - 1, "weight")
        labels = TextLabels(targets.to_numpy()[:, None], corpus.to_numpy(), weights.to_numpy())
        freedom = Freedom(SPREAD, SPREAD_BY_STRENGTH, LEAST_GAIN, lambda terms: self.features(terms, free))
        return learn(self.rows["text"], labels, start, free, load_rules("en"), freedom)


def weighted(labelled: pl.DataFrame, lent: pl.DataFrame) -> pl.DataFrame:
    """Each corpus counts as the root of its size."""
    rows = pl.concat(
        [labelled.with_columns(by_people=True), lent.with_columns(by_people=False)], how="diagonal_relaxed"
    )
    weight = pl.len().over("corpus") ** -0.5
    target = (pl.col("label").clip(-1, 1) + 1) / 2
    return rows.select("text", "corpus", "by_people", target=target, weight=weight / weight.mean())
