"""How much better `--about-field` agrees with labels of targets than the whole text's polarity does.

    python -m benchmarks.topics CORPUS.jsonl.gz...

Each row has `text`, `target` and `label`. Figures are 100 times Spearman's correlation.
"""

from pathlib import Path

import click
import polars as pl

import lexfuse
from lexfuse.cli.terminal import print_table


def agreement(rows: pl.DataFrame, about_field: str | None = None) -> float:
    scores = lexfuse.score(rows, about_field=about_field)
    assert isinstance(scores, pl.DataFrame)
    return float(100 * scores.select(pl.corr(pl.col("polarity").fill_null(0), "label", method="spearman")).item())


@click.command(help=__doc__)
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(corpora: tuple[Path, ...]) -> None:
    named = ((corpus.parent.name, pl.read_ndjson(corpus, infer_schema_length=None)) for corpus in corpora)
    print_table(
        {"corpus": name, "rows": len(rows), "whole text": agreement(rows), "about": agreement(rows, "target")}
        for name, rows in named
    )


if __name__ == "__main__":
    main()
