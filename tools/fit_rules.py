"""Fit the factors of a rules file to labelled text, and print them beside those that it has.

    python tools/fit_rules.py ROWS

ROWS is a Parquet file with `text`, `corpus`, `target` and `weight`, such as the one that building the bundle leaves.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import polars as pl

import lexfuse
from lexfuse.lexicon.scales import Floats
from lexfuse.scoring.scorer import Scorer, Settings
from lexfuse.text.rules import Rules

# How far the texts may move a factor, and how far apart two neighbours in a fading list may lie.
SPREAD, STEP = 0.15, 0.08
ROUNDS = 2
NUDGE = 0.05

Place = tuple[int, str, int]  # A rule, `factors` or `on_negative`, and a distance.


def places_in(rules: Rules) -> list[Place]:
    """A factor of 1 says that the rule does nothing there, and stays."""
    return [
        (number, side, distance)
        for number, rule in enumerate(rules.rules)
        for side in ("factors", "on_negative")
        for distance, factor in enumerate(getattr(rule, side))
        if factor != 1
    ]


def with_factors(rules: Rules, places: list[Place], factors: Floats) -> Rules:
    changed = list(rules.rules)
    for (number, side, distance), factor in zip(places, factors.tolist(), strict=True):
        old = getattr(changed[number], side)
        changed[number] = replace(changed[number], **{side: (*old[:distance], factor, *old[distance + 1 :])})  # type: ignore[arg-type]
    return replace(rules, rules=tuple(changed))


def fitted(scorer: Scorer, rows: pl.DataFrame, places: list[Place], start: Floats) -> Floats:
    """Gauss-Newton steps on the squared error. Each corpus has its own offset and scale."""
    rules, corpus = scorer.layers[0].rules, rows["corpus"].rank("dense").to_numpy() - 1
    target, weight = rows["target"].to_numpy(), rows["weight"].to_numpy()

    def evidence(factors: Floats) -> Floats:
        scores = Scorer(scorer.lexicon, Settings(with_factors(rules, places, factors)))(rows["text"]).fill_null(0)
        return np.tanh(3 * (scores["polarity"] * scores["tokens"].sqrt()).to_numpy())

    neighbours = [np.eye(len(places))[at] - np.eye(len(places))[at - 1] for at, place in enumerate(places) if place[2]]
    prior = np.eye(len(places)) / SPREAD**2 + sum(np.outer(each, each) for each in neighbours) / STEP**2
    factors = start
    for _ in range(ROUNDS):
        now, scale, residual = evidence(factors), np.zeros(len(rows)), np.zeros(len(rows))
        for own in (corpus == each for each in np.unique(corpus)):
            scale[own], offset = np.polyfit(now[own], target[own], 1, w=np.sqrt(weight[own]))
            residual[own] = target[own] - scale[own] * now[own] - offset
        slopes = np.array([scale * (evidence(factors + nudge) - now) / NUDGE for nudge in NUDGE * np.eye(len(places))])
        precision = weight / np.average(residual**2, weights=weight)
        pull = slopes @ (precision * residual) - prior @ (factors - start)
        factors = factors + np.linalg.solve(slopes * precision @ slopes.T + prior, pull)
    return factors


@click.command(help=__doc__)
@click.argument("rows", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-l", "--lexicon", default="bundled")
@click.option("--language", help="A code or a rules file.")
def main(rows: Path, lexicon: str, language: str | None) -> None:
    scorer = lexfuse.scorer(lexicon, language=language)
    rules = scorer.layers[0].rules
    places = places_in(rules)
    start = np.array([getattr(rules.rules[number], side)[distance] for number, side, distance in places])
    new = with_factors(rules, places, fitted(scorer, pl.read_parquet(rows), places, start).round(2))
    for was, now in zip(rules.rules, new.rules, strict=True):
        if was != now:
            click.echo(
                f"{was.name} ({was.words[0]}): {was.factors} {was.on_negative} -> {now.factors} {now.on_negative}"
            )


if __name__ == "__main__":
    main()
