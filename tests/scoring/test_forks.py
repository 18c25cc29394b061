"""Forking after polars has run must never leave a worker waiting for ever."""

import subprocess
import sys

SCRIPT = """
import multiprocessing, lexfuse
from lexfuse.vader import SentimentIntensityAnalyzer

analyzer = SentimentIntensityAnalyzer()
analyzer.lexicon.update({"zork": 3})
texts = ["A zork", "Das Essen war wirklich nicht gut", None, 5]

def inherited(text):
    return analyzer.polarity_scores(text)

with multiprocessing.get_context("fork").Pool(1) as pool:
    for function in inherited, analyzer.polarity_scores:
        assert str(pool.map_async(function, texts).get(200)) == str(list(map(inherited, texts)))
    try:
        pool.apply_async(lexfuse.score, [texts]).get(200)
    except lexfuse.LexfuseError as error:
        print(error)
"""


def test_a_forked_pool_scores_single_texts_and_refuses_the_rest():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    assert "get_context('spawn')" in done.stdout, done.stderr
