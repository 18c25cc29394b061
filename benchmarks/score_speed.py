"""Throughput of `lexfuse score`, whole process, beside vaderSentiment, afinn and TextBlob.

    python -m benchmarks.score_speed CORPUS.jsonl.gz...

The peers run in a loop over the same file for a few seconds, with their start-up left out.
"""

import json
import statistics
import time
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.large_corpus import MEGABYTE, texts_of, write_repeated
from benchmarks.peers import peers
from benchmarks.process import cost_of
from lexfuse.cli.terminal import print_table

MEGABYTES, REPEATS, PEER_SECONDS = 200, 5, 2


def rate_of(peer: Callable[[str], object], corpus: Path) -> float:
    """Megabytes a second, over as much of the corpus as the peer gets through in its time."""
    deadline = time.perf_counter() + PEER_SECONDS
    with corpus.open("rb") as file:
        for row in takewhile(lambda _: time.perf_counter() < deadline, map(json.loads, file)):
            peer(row["text"])
        return file.tell() / MEGABYTE / PEER_SECONDS


@click.command(help=__doc__)
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(corpora: tuple[Path, ...]) -> None:
    scorers = peers()
    for corpus in corpora:
        with TemporaryDirectory() as folder:
            large = write_repeated(texts_of(corpus), MEGABYTES, Path(folder, "corpus.jsonl"))
            runs, peak = [], 0
            for _ in range(REPEATS):
                cost = cost_of(["-m", "lexfuse", "score", large, "--keep", "id", "-o", Path(folder, "scores.parquet")])
                runs.append({"lexfuse": MEGABYTES / cost.seconds} | {n: rate_of(f, large) for n, f in scorers.items()})
                peak = max(peak, cost.megabytes)
        rates = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
        rows = ({"scorer": name, "MB/s": rate, "lexfuse / it": rates["lexfuse"] / rate} for name, rate in rates.items())
        print_table(rows, str(corpus), f"lexfuse's peak memory: {peak} MB")


if __name__ == "__main__":
    main()
