"""What each ingredient of the default fusion adds, beside the baselines and each source alone.

    python -m benchmarks.ingredients SOURCE... --dataset DATASET... [--words RATINGS]

Figures are as in `benchmarks.quality`. --words adds the correlation with a lexicon of ratings, on the words that two
or more sources list.
"""

from collections.abc import Iterator
from dataclasses import replace

import click
import numpy as np
import polars as pl
from scipy.stats import spearmanr

import lexfuse
from benchmarks.quality import correlation, show, split_of
from lexfuse.cli.terminal import print_table
from lexfuse.fusion.evidence import Evidence, default_trust
from lexfuse.fusion.pooling import Pooling
from lexfuse.fusion.posterior import polarity_of
from lexfuse.fusion.views import vocabulary_of
from lexfuse.lexicon.loaded import Lexicon
from lexfuse.lexicon.loading import lexica_of_table
from lexfuse.lexicon.schema import provenance_of
from lexfuse.scoring.scorer import Scorer, Settings
from lexfuse.text.rules import Rules


def variants(sources: tuple[str, ...]) -> Iterator[tuple[str, pl.DataFrame, Rules]]:
    table = lexfuse.convert(sources)
    vocabulary, listed = vocabulary_of(table), provenance_of(table).sources
    pooling, trust = Pooling(vocabulary, "en"), default_trust(listed)
    rules, whole, equal = pooling.rules, pooling.evidence, dict.fromkeys(trust, 1.0)

    def fused(model: str) -> pl.DataFrame:
        return pl.DataFrame(lexfuse.fuse(table, model=model)).select("word", "wildcard", value="polarity")

    def pooled(weights: dict[str, float], **changes: np.ndarray) -> pl.DataFrame:
        pooling.evidence = replace(whole, **changes)
        value = polarity_of(pooling.posterior(weights).beta)
        return pl.DataFrame({"word": vocabulary.words, "wildcard": vocabulary.wildcard, "value": value})

    for each in lexica_of_table(table):
        yield (
            f"{each.name} alone",
            pl.DataFrame({"word": each.words, "wildcard": each.wildcard, "value": each.values}),
            rules,
        )
    for model in "mean", "sentimerge":
        yield f"--model {model}", fused(model), rules
    yield "--model paper, --plain", (paper := fused("paper")), Rules()
    yield "+ text rules", paper, rules
    yield "+ strength", pooled(equal, said=1.0 * vocabulary.listed, silent=0 * whole.silent), rules
    yield "+ silence", pooled(equal, said=1.0 * vocabulary.listed, silent=_silence(whole, vocabulary.listed)), rules
    yield "+ base forms", pooled(equal), rules
    yield "+ trust", pooled(trust), rules
    yield "+ learned correction (the default)", fused("anchored"), rules


def _silence(whole: Evidence, listed: np.ndarray) -> np.ndarray:
    """As it would be if no base form spoke for a word."""
    return whole.silent / np.where(listed, 1, 1 - whole.said)


@click.command(help=__doc__)
@click.argument("sources", nargs=-1, required=True)
@click.option("--dataset", "datasets", multiple=True, required=True, help="A folder with train.* and test.*.")
@click.option("--words", help="A lexicon of people's ratings that is none of the sources.")
def main(sources: tuple[str, ...], datasets: tuple[str, ...], words: str | None) -> None:
    tests, found = [split_of(dataset, "test") for dataset in datasets], list(variants(sources))
    scorers = (
        (name, Scorer(Lexicon.of(*entries["word", "value", "wildcard"]), Settings(rules)))
        for name, entries, rules in found
    )
    show(datasets, ((n, [correlation(f(t["text"])["polarity"].fill_null(0), t) for t in tests]) for n, f in scorers))
    if words:
        ratings, mean = lexfuse.convert(words), pl.DataFrame(lexfuse.fuse(sources, model="mean"))
        first = next(lexica_of_table(ratings))
        rated = pl.DataFrame({"word": first.words, "rating": first.values})
        rated = rated.join(mean.filter(pl.col("sources") > 1), "word", "semi")
        pairs = ((name, entries.join(rated, "word")) for name, entries, _ in found)
        print_table(
            {"": n, "words": len(p), "Spearman": spearmanr(p["value"], p["rating"]).statistic} for n, p in pairs
        )


if __name__ == "__main__":
    main()
