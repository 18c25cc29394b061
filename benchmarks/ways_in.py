"""Every way to hand texts to `score`, small and large, as a ratio to JSON Lines in the same run.

    python -m benchmarks.ways_in CORPUS.jsonl.gz...

Give corpora in several scripts, such as English and Russian. Each time is the best of a few runs.
"""

import gzip
import timeit
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import polars as pl
import pyarrow as pa
from vaderSentiment import vaderSentiment

import lexfuse
from benchmarks.large_corpus import texts_of, write_repeated
from benchmarks.process import cost_of
from lexfuse.api.arguments import Corpus
from lexfuse.cli.terminal import print_table
from lexfuse.vader import SentimentIntensityAnalyzer

SMALL_ROWS, SINGLE_TEXTS, BASELINE = 100, 2000, "JSON Lines"

Ways = dict[str, Callable[[], object]]


def saved(frame: pl.DataFrame, folder: Path) -> dict[str, Path]:
    names = {BASELINE: "a.jsonl", "CSV": "a.csv", "Parquet": "a.parquet", "gzip": "a.jsonl.gz"}
    files = {way: folder / name for way, name in names.items()}
    frame.write_ndjson(files[BASELINE])
    frame.write_csv(files["CSV"])
    frame.write_parquet(files["Parquet"])
    files["gzip"].write_bytes(gzip.compress(files[BASELINE].read_bytes(), 1))
    return files


def by_command(files: dict[str, Path]) -> Ways:
    def run(corpus: str | Path, piped: Iterable[bytes] = ()) -> None:
        cost_of(["-m", "lexfuse", "score", corpus, "--keep", "id", "-o", files["CSV"].with_name("out.parquet")], piped)

    ways: Ways = {way: partial(run, path) for way, path in files.items()}
    return ways | {"a pipe": partial(run, "-", [files[BASELINE].read_bytes()])}


def in_python(frame: pl.DataFrame, files: dict[str, Path]) -> Ways:
    def run(corpus: Corpus) -> object:
        scored = lexfuse.score(corpus, keep=[] if isinstance(corpus, list) else ["id"])
        return scored.collect() if isinstance(scored, pl.LazyFrame) else scored

    pandas = frame.to_pandas()
    corpora: dict[str, Corpus] = {
        **files,
        "list": frame["text"].to_list(),
        "pandas": pandas,
        "pandas, objects": pandas.astype({"text": object}),
        "polars": frame,
        "LazyFrame": frame.lazy(),
        "scan_ndjson": pl.scan_ndjson(files[BASELINE]),
        "scan_parquet": pl.scan_parquet(files["Parquet"]),
        "Arrow": pa.table(pandas),
    }
    return {way: partial(run, corpus) for way, corpus in corpora.items()}


def one_by_one(texts: list[str]) -> Ways:
    def loop(call: Callable[[str], object]) -> None:
        for text in texts:
            call(text)

    calls: dict[str, Callable[[str], object]] = {
        "vaderSentiment": vaderSentiment.SentimentIntensityAnalyzer().polarity_scores,
        "lexfuse.scorer()": lexfuse.scorer(),
        "lexfuse.vader": SentimentIntensityAnalyzer().polarity_scores,
        "lexfuse.score([text])": lambda text: lexfuse.score([text]),
    }
    return {way: partial(loop, call) for way, call in calls.items()}


def timed(ways: Ways, repeats: int) -> dict[str, float]:
    """In turns, so that a busy spell of the machine falls on every way alike."""
    rounds = [{way: timeit.timeit(run, number=1) for way, run in ways.items()} for _ in range(repeats)]
    return {way: min(each[way] for each in rounds) for way in ways}


def show(title: str, small: dict[str, float], large: dict[str, float]) -> None:
    rows = (
        {"way": way, "small, ms": 1000 * small[way], "small, ratio": small[way] / small[BASELINE]}
        | {"large, s": large[way], "large, ratio": large[way] / large[BASELINE]}
        for way in small
    )
    print_table(rows, title)


@click.command(help=__doc__)
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--megabytes", default=100, show_default=True, help="The size of the large input.")
@click.option("--repeats", default=3, show_default=True)
def main(corpora: tuple[Path, ...], megabytes: int, repeats: int) -> None:
    for corpus in corpora:
        texts, commands, calls = texts_of(corpus), [], []
        with TemporaryDirectory() as folder:
            large = pl.read_ndjson(write_repeated(texts, megabytes, Path(folder, "large.jsonl")))
            lexfuse.score(large)  # Loads the compiled loop.
            for frame in large.head(SMALL_ROWS), large:
                files = saved(frame, Path(folder))
                commands.append(timed(by_command(files), repeats))
                calls.append(timed(in_python(frame, files), repeats))
        sizes = f"{SMALL_ROWS} rows and {megabytes} MB"
        show(f"{corpus}: the command, whole process, {sizes}", *commands)
        show(f"{corpus}: lexfuse.score, {sizes}", *calls)
        few = texts[:SINGLE_TEXTS]
        times = timed(one_by_one(few), repeats)
        rows = (
            {"call": way, "µs": 1e6 * seconds / len(few), "faster by": times["vaderSentiment"] / seconds}
            for way, seconds in times.items()
        )
        print_table(rows, f"{corpus}: one text a call")
    unknown = timed({word: partial(lexfuse.lookup, word) for word in ("zorblax", "wonderfull", "qq")}, repeats + 1)
    click.echo(f"lookup of an unknown word: {1000 * max(unknown.values()):.1f} ms")


if __name__ == "__main__":
    main()
