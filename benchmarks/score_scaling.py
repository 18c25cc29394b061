"""How the cost of `lexfuse score` grows. Each case is a ratio to a simpler run, whole process.

python -m benchmarks.score_scaling CORPUS.jsonl.gz
"""

import json
import random
import re
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.large_corpus import MEGABYTE, texts_of, write_repeated
from benchmarks.process import Cost, cost_of, median_cost
from lexfuse.cli.terminal import print_table

ENTRIES = 100_000


def write_lexica(words: list[str], folder: Path) -> Iterator[tuple[str, Path]]:
    """Of the corpus's own words and phrases, so that they match often."""
    chance, terms = random.Random(0), set[str]()
    while len(terms) < ENTRIES:
        start = chance.randrange(len(words))
        terms.add(" ".join(words[start : start + chance.choice([1, 1, 2, 3])]))
    stems = {f"{word[:-1]}*" for word in set(words) if len(word) > 4}
    for name, entries in ("100,000 words and phrases", terms), (f"{len(stems):,} wildcards", stems):
        path = folder / "lexicon.tsv"
        path.write_text("word\tscore\n" + "".join(f"{each}\t{chance.uniform(-1, 1):.2f}\n" for each in sorted(entries)))
        yield name, path


def cases(texts: list[str], folder: Path) -> Iterator[tuple[str, Cost, Cost]]:
    def score(corpus: str | Path, *more: str | Path) -> list[str | Path]:
        return ["-m", "lexfuse", "score", corpus, "--keep", "id", "-o", folder / "scores.parquet", *more]

    def piped(corpus: Path) -> Cost:
        with corpus.open("rb") as file:
            return cost_of(score("-"), iter(lambda: file.read(MEGABYTE), b""))

    def one_row(words: int) -> Path:
        text = " ".join(islice(cycle(word for text in texts[:5000] for word in text.split(" ")), words))
        (path := folder / "row.jsonl").write_text(json.dumps({"id": 0, "text": text}))
        return path

    line = median_cost(["-m", "lexfuse", "score", "-"], 21, [b'{"text": "Not bad :)"}\n'])
    yield "one line / import polars", line, median_cost(["-c", "import polars"], 21)
    small, large = (write_repeated(texts, size, folder / f"{size}.jsonl") for size in (200, 2000))
    plain = median_cost(score(small))
    yield "2 GB / 200 MB, from a file", cost_of(score(large)), plain
    yield "2 GB / 200 MB, from a pipe", piped(large), piped(small)
    yield "--explain / without", median_cost(score(small, "--explain")), plain
    long, short = (median_cost(score(one_row(words))) for words in (2_000_000, 200_000))
    yield "a row of 2,000,000 words / of 200,000", long, short
    for name, lexicon in write_lexica(re.findall("[a-z]+", " ".join(texts)[: 6 * MEGABYTE].lower()), folder):
        yield f"{name} / the bundled lexicon", median_cost(score(small, "-l", lexicon)), plain


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(corpus: Path) -> None:
    with TemporaryDirectory() as folder:
        print_table(
            {"case": name, "seconds": a.seconds, "time ratio": a.seconds / b.seconds}
            | {"MB": a.megabytes, "memory ratio": a.megabytes / b.megabytes}
            for name, a, b in cases(texts_of(corpus), Path(folder))
        )


if __name__ == "__main__":
    main()
