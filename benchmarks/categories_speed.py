"""What categories, sentences and topics cost beside plain scoring, and beside liwc-python and NRCLex.

    python -m benchmarks.categories_speed CORPUS.jsonl.gz DICTIONARY

DICTIONARY has about 200 categories, as Empath's categories.tsv does. lexfuse is timed as a whole process that writes
Parquet. The peers only count, in a loop over the same file, with their start-up left out.
"""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.large_corpus import MEGABYTE, texts_of, write_repeated
from benchmarks.process import cost_of, median_cost
from benchmarks.score_speed import rate_of
from lexfuse.cli.terminal import print_table

NRC = Path(str(files("nrclex.data") / "nrc_en.json"))
TABLES = ("times", "peers", "memory")
TOPICS = "film*,actor*,music,game*,work,friend*"


def score(corpus: Path, *options: str | Path) -> list[str | Path]:
    return ["-m", "lexfuse", "score", corpus, "--keep", "id", "-o", corpus.with_suffix(".parquet"), *options]


def peers(dic: Path) -> Iterator[tuple[str, Path, Callable[[str], object]]]:
    """Each with its dictionary. NRCLex's own way in also splits sentences and lemmatises, which needs downloads."""
    import liwc
    from nltk.tokenize import NLTKWordTokenizer
    from nrclex import NRCLex

    parse, emotions, tokeniser = liwc.load_token_parser(dic)[0], NRCLex(), NLTKWordTokenizer()

    def words(text: str) -> Iterator[str]:
        """As liwc-python's README has it."""
        return (found.group(0) for found in re.finditer(r"\w+", text.lower()))

    yield "liwc-python", dic, lambda text: Counter(name for word in words(text) for name in parse(word))
    yield "NRCLex, with NLTK's tokens", NRC, lambda text: emotions.load_token_list(tokeniser.tokenize(text))
    yield "NRCLex, with \\w+ as tokens", NRC, lambda text: emotions.load_token_list(words(text))


def peak_on_dask(shard: Path, copies: int, *options: str | Path) -> int:
    """The megabytes of a worker that has scored so many copies of the shard."""
    import resource

    from distributed import Client

    with TemporaryDirectory() as folder, Client(n_workers=1, threads_per_worker=1, dashboard_address=None) as client:
        for copy in range(copies):
            Path(folder, f"{copy}.jsonl").symlink_to(shard)
        where: list[str | Path] = ["-o", f"{folder}/out/", "--to", "parquet", "--scheduler", client.scheduler.address]
        cost_of(["-m", "lexfuse", "score", f"{folder}/*.jsonl", "--keep", "id", *where, *options])
        return max(client.run(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss).values()) // 1024


def times(corpus: Path, cases: dict[str, list[str | Path]]) -> Iterator[dict[str, object]]:
    """In turns, so that a slow minute does not fall on one case."""
    turns = [{name: cost_of(score(corpus, *options)).seconds for name, options in cases.items()} for _ in range(3)]
    seconds = {name: statistics.median(turn[name] for turn in turns) for name in cases}
    return ({"case": name, "seconds": each, "/ plain": each / seconds["plain"]} for name, each in seconds.items())


def beside_peers(corpus: Path, dictionary: Path) -> Iterator[dict[str, object]]:
    cost_of(["-m", "lexfuse", "convert", dictionary, "--categories", "-o", dic := corpus.with_name("words.dic")])
    seconds = {each: median_cost(score(corpus, "-l", each, "--categories")).seconds for each in (dic, NRC)}
    for name, words, peer in peers(dic):
        theirs, ours = rate_of(peer, corpus), corpus.stat().st_size / MEGABYTE / seconds[words]
        yield {"peer": name, "its MB/s": theirs, "lexfuse's": ours, "lexfuse / it": ours / theirs}


def peaks(small: Path, large: Path, options: list[str | Path]) -> dict[str, int]:
    return {
        "the corpus": cost_of(score(small, *options)).megabytes,
        "5 times as much": cost_of(score(large, *options)).megabytes,
        "Dask, 1 shard": peak_on_dask(small, 1, *options),
        "Dask, 5 shards": peak_on_dask(small, 5, *options),
    }


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("dictionary", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--megabytes", default=100, show_default=True)
@click.option("--table", "tables", multiple=True, type=click.Choice(TABLES), default=TABLES, help="[default: all]")
def main(corpus: Path, dictionary: Path, megabytes: int, tables: tuple[str, ...]) -> None:
    cases: dict[str, list[str | Path]] = {
        "plain": [],
        "categories": ["-l", dictionary, "--categories"],
        "categories and polarity": ["-l", "bundled", "-l", dictionary, "--categories"],
        "sentences": ["--unit", "sentence"],
        "six topics": ["--about", TOPICS],
    }
    with TemporaryDirectory() as folder:
        small = write_repeated(texts_of(corpus), megabytes, Path(folder, "small.jsonl"))
        if "times" in tables:
            print_table(times(small, cases))
        if "peers" in tables:
            print_table(beside_peers(small, dictionary))
        if "memory" in tables:
            large = write_repeated(texts_of(corpus), 5 * megabytes, Path(folder, "large.jsonl"))
            print_table({"peak MB": name} | peaks(small, large, cases[name]) for name in ("categories", "sentences"))


if __name__ == "__main__":
    main()
