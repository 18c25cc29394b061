"""What the emotion lexicon is taught by: the open corpora's labels, and the model-labelled words in lists/emotions/."""

from collections.abc import Container
from pathlib import Path

import numpy as np
import polars as pl

from lexfuse.adaptation.learning import TermValues
from tools.bundle import corpora
from tools.bundle.word_lists import read_list

EMOTIONS = ["anger", "disgust", "fear", "joy", "sadness", "surprise"]
# How far GoEmotions' finer labels are one of the six. Its own grouping calls approval joy, and curiosity surprise.
KIN = {
    "anger": {"annoyance": 0.8, "disapproval": 0.2},
    "disgust": {},
    "fear": {"nervousness": 1.0},
    "joy": {"excitement": 1.0, "amusement": 0.8, "love": 0.8, "pride": 0.8, "relief": 0.8, "gratitude": 0.5,
            "admiration": 0.5, "optimism": 0.3},
    "sadness": {"grief": 1.0, "disappointment": 0.7, "remorse": 0.5, "embarrassment": 0.2},
    "surprise": {"realization": 0.3, "confusion": 0.1},
}  # fmt: skip
SLURS = {"anger": 0.5, "disgust": 0.3}
CORPORA = ["goemotions", "xed"]


def labelled(folder: Path) -> pl.DataFrame:
    """`corpus`, `text`, and a target from 0 to 1 for each emotion."""
    parts = []
    for name in CORPORA:
        rows = corpora.train_split(folder, name)
        targets = {
            emotion: pl.max_horizontal(
                pl.col("labels").list.contains(label) * share for label, share in ({emotion: 1.0} | kin).items()
            )
            for emotion, kin in KIN.items()
        }
        text = pl.Series("text", [corpora.tidy(text) for text in rows["text"]])
        parts.append(rows.select(text, corpus=pl.lit(name), **targets))
    return pl.concat(parts).filter(pl.col("text") != "")


def listed(known: Container[str]) -> TermValues:
    """The model-labelled terms. A form made with an ending must be `known`, and yields to one that is spelled out."""
    columns = []
    for emotion in EMOTIONS:
        values = read_list(f"emotions/{emotion}")
        stems = {term[:-1]: value for term, value in values.items() if term.endswith("+")}
        forms = {form: value for stem, value in stems.items() for form in _forms(stem) if form in known}
        forms |= dict.fromkeys(read_list("slurs"), SLURS.get(emotion, 0.0))
        columns.append(forms | {term.removesuffix("+"): value for term, value in values.items()})
    words = sorted(set().union(*columns))
    weights = np.array([[column.get(word, 0.0) for column in columns] for word in words])
    return TermValues(words, weights, np.zeros(len(words), bool))


def _forms(word: str) -> list[str]:
    plural = word + ("es" if word.endswith(("s", "sh", "ch", "x")) else "s")
    if word.endswith("e"):
        return [plural, word + "d", word[:-1] + "ing", word + "ly"]
    if word.endswith("y") and word[-2] not in "aeiou":
        return [word[:-1] + "ies", word[:-1] + "ied", word + "ing"]
    # "rot" gives "rotted" and "war" never "wared".
    is_short = sum(letter in "aeiou" for letter in word) == 1 and word[-2] in "aeiou" and word[-1] not in "wxy"
    stems = [word + word[-1]] if is_short else [word, word + word[-1]]
    return [plural, word + "ly", word + "ness", *(stem + ending for stem in stems for ending in ("ed", "ing"))]
