"""The dictionary scorers that people install today."""

from collections.abc import Callable

from afinn import Afinn
from textblob import TextBlob
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer


def peers() -> dict[str, Callable[[str], float]]:
    vader, afinn = SentimentIntensityAnalyzer(), Afinn(emoticons=True)
    return {
        "vaderSentiment": lambda text: vader.polarity_scores(text)["compound"],
        "afinn": afinn.score,
        "TextBlob": lambda text: TextBlob(text).sentiment.polarity,
    }
