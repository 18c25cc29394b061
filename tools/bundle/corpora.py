"""The texts that the English bundle learns from. docs/bundle.md says where to get them and how to lay them out."""

import html
import re
from collections import Counter
from pathlib import Path

import polars as pl

# The only labels that may shape what ships.
OPEN = [
    "goemotions_polarity", "xed", "emobank", "dynasent_r1", "dynasent_r2", "cebab", "newsmtsc", "sentfin",
    "poem_sentiment",
]  # fmt: skip
# These lend at most so many sentences each, for the teacher to label. Their own labels are never read.
LENDERS = {
    "semeval2017": 70_000, "multidom": 40_000, "dmaste": 22_000, "imdb": 50_000, "imdb_authors": 15_000,
    "senti4sd": 6_000, "sst2": 6_000, "rt_critics": 8_000, "tweeteval_emotion": 5_000, "semeval2014_restaurants": 2_000,
    "iclr2017": 5_000,
}  # fmt: skip
PLEASANT = ["joy", "trust"]
UNPLEASANT = ["anger", "disgust", "fear", "sadness"]
SHORTEST, LONGEST = 2, 28
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Za-z\"(])|<br />|\n")
INSIDE_A_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Za-z]{2,}\b")


def tidy(text: str) -> str:
    """Undo what the makers of a corpus did to its text, so that the words are those that people write."""
    text = re.sub(r"https?://\S+|@\w+|\[(?:NAME|RELIGION|PERSON|LOCATION)\]", " ", html.unescape(text))
    text = re.sub(r" (?=n't\b|['’](?:s|re|ve|ll|d|m|t)\b)|(?<=\b[gw][ao]n) (?=na\b)|(?<=\bgot) (?=ta\b)", "", text)
    return " ".join(text.replace("-lrb-", "(").replace("-rrb-", ")").split())


def train_split(folder: Path, name: str) -> pl.DataFrame:
    return pl.read_ndjson(folder / name / "train.jsonl.gz", infer_schema_length=None)


def polarity(rows: pl.DataFrame) -> pl.Expr:
    """A label from -1 to 1; null where a row's emotions point both ways or neither."""
    if "valence" in rows.columns:
        return (pl.col("valence") - 3).clip(-1, 1)
    if "labels" in rows.columns:
        good, bad = (pl.col("labels").list.set_intersection(each).list.len() > 0 for each in (PLEASANT, UNPLEASANT))
        return pl.when((good != bad) | (pl.col("labels").list.len() == 0)).then(good.cast(int) - bad.cast(int))
    return 2 * pl.col("label") / pl.col("label").max() - 1


def labelled(folder: Path) -> pl.DataFrame:
    """The open corpora, as `corpus`, `text` and `label`. A text that was rated several times has its mean."""
    parts = []
    for name in OPEN:
        rows = train_split(folder, name)
        text = pl.Series("text", [tidy(text) for text in rows["text"]])
        parts.append(rows.select(text, corpus=pl.lit(name), label=polarity(rows).cast(pl.Float64)).drop_nulls())
    return pl.concat(parts).group_by("corpus", "text", maintain_order=True).mean().filter(pl.col("text") != "")


def unlabelled(folder: Path) -> pl.DataFrame:
    """Short sentences from the other corpora, as `corpus` and `text`, shuffled."""
    parts = []
    for name, most in LENDERS.items():
        texts = train_split(folder, name)["text"].unique(maintain_order=True).shuffle(0).head(most)
        sentences = (tidy(sentence) for text in texts for sentence in SENTENCE_END.split(text))
        short = list(dict.fromkeys(each for each in sentences if SHORTEST <= each.count(" ") + 1 <= LONGEST))
        parts.append(pl.DataFrame({"corpus": name, "text": pl.Series(short).shuffle(0).head(most)}))
    return pl.concat(parts).sample(fraction=1, shuffle=True, seed=0)


def capital_shares(folder: Path) -> pl.DataFrame:
    """Each `word`, its `uses` inside a sentence, and the share of them that have a `capital`."""
    counts = []
    for name in [*OPEN, *LENDERS]:
        # Headlines and texts in lower case show nothing.
        texts = train_split(folder, name)["text"]
        texts = texts.filter(
            (texts.str.count_matches(r"\b[A-Z]") / (texts.str.count_matches(" ") + 1)).is_between(0.01, 0.5)
        )
        counts.append(Counter(word for text in texts for word in INSIDE_A_SENTENCE.findall(text)))
    spelled = pl.DataFrame(list(sum(counts, Counter()).items()), ["spelled", "uses"], orient="row")
    word, uses = pl.col("spelled").str.to_lowercase(), pl.col("uses")
    return spelled.group_by(word=word).agg(
        uses.sum(), capital=uses.filter(word != pl.col("spelled")).sum() / uses.sum()
    )
