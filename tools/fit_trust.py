"""Fit the default trust of each format on train splits, and write it into formats/.

python tools/fit_trust.py SOURCE... --corpus DATASET... [--language de]
"""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

import click
import pyarrow as pa
import pyarrow.compute as pc

import lexfuse
from lexfuse.adaptation.trust import Trial, fit_trust
from lexfuse.corpus.labelled import read_training_rows
from lexfuse.corpus.options import CorpusOptions
from lexfuse.fusion.evidence import DEFAULT_TRUST
from lexfuse.fusion.pooling import Pooling
from lexfuse.fusion.views import vocabulary_of
from lexfuse.lexicon.schema import provenance_of, with_provenance

FORMATS = Path(__file__).resolve().parent.parent / "formats"
BUNDLED = {"vader", "afinn", "pattern", "huliu", "sentiwordnet", "emoji"}
PAPER = {"sentiwordnet", "mpqa", "senticnet", "huliu", "general_inquirer", "vader"}


def only(table: pa.Table, names: set[str]) -> pa.Table:
    provenance = provenance_of(table)
    sources = tuple(source for source in provenance.sources if source.name in names)
    return with_provenance(table.filter(pc.field("lexicon").isin(names)), replace(provenance, sources=sources))


def write(trust: dict[str, float]) -> None:
    for path in sorted(FORMATS.glob("*.toml")):
        text = path.read_text(encoding="utf-8")
        if (name := tomllib.loads(text).get("name")) in trust:
            text = re.sub(r"(?m)^trust = .*\n", "", text)
            path.write_text(re.sub(r"(?m)^scale = ", f"trust = {trust[name]}\nscale = ", text, count=1), "utf-8")
            click.echo(f"{path.name}: {trust[name]}")


@click.command(help="For English, SOURCES must include the bundled lexica and the paper's six, in their native files.")
@click.argument("sources", nargs=-1, required=True)
@click.option("--corpus", "corpora", multiple=True, required=True, help="A dataset, whose train split is used.")
@click.option("--language", default="en", help="Of the sources and the corpora.")
def fit(sources: tuple[str, ...], corpora: tuple[str, ...], language: str) -> None:
    table = lexfuse.convert(sources)
    names = {source.name for source in provenance_of(table).sources}
    usual_sets = [BUNDLED, PAPER] if language == "en" else [names]
    usual = set().union(*usual_sets)
    if lacking := usual - names:
        raise click.ClickException(f"also name {', '.join(sorted(lacking))}")
    labelled = [read_training_rows(corpus, CorpusOptions(), "label") for corpus in corpora]

    def trial(together: set[str]) -> Trial:
        return Trial(Pooling(vocabulary_of(only(table, together)), language), labelled)

    # One weight has to serve in any company, so the usual sets are fitted together.
    trust = fit_trust(list(map(trial, usual_sets)), dict.fromkeys(sorted(usual), DEFAULT_TRUST), ())
    for name in sorted(names - set(trust)):
        trust = fit_trust([trial(BUNDLED | {name})], {**trust, name: DEFAULT_TRUST}, set(trust))
    write(trust)


if __name__ == "__main__":
    fit()
