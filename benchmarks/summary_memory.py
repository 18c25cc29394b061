"""Peak memory of `lexfuse summarize` and `lexfuse shift`, whole process, on a tenth of the rows and on all of them.

    python -m benchmarks.summary_memory

Rows arrive through a pipe, every one with its own time. The peer is the same command on the smaller input.
"""

from collections.abc import Iterator

import click
import numpy as np
import polars as pl

from benchmarks.process import cost_of
from lexfuse.cli.terminal import print_table

MARK_RATIO = 1.25
CHUNK_ROWS = 20_000
COMMANDS = [
    "summarize - --by side",
    "summarize - --by side --cluster author",
    "summarize - --by time,side --every 1d",
    "shift - --by side",
]
WORDS = pl.Series(["good", "bad", "not", "very", "day", "film", "awful", "lovely", "the", ":)"])


def chunks(rows: int) -> Iterator[bytes]:
    chance = np.random.default_rng(0)
    for start in range(0, rows, CHUNK_ROWS):
        size = min(CHUNK_ROWS, rows - start)
        frame = pl.select(
            text=pl.concat_str(
                [WORDS.gather(each) for each in chance.integers(len(WORDS), size=(3, size))], separator=" "
            ),
            side=chance.integers(2, size=size),
            author=chance.integers(10_000, size=size),
            time=pl.from_epoch(pl.Series(chance.integers(16 * 10**8, 17 * 10**8, size))).dt.to_string(
                "%d/%m/%Y %H:%M:%S"
            ),
            polarity=chance.normal(size=size).round(3),
            tokens=3,
            matched=1,
        )
        yield frame.write_csv(include_header=not start).encode()


@click.command(help=__doc__)
@click.option("--rows", default=10_000_000, show_default=True, help="The size of the larger input.")
def main(rows: int) -> None:
    results, ratios = [], []
    for command in COMMANDS:
        small, large = (cost_of(["-m", "lexfuse", *command.split()], chunks(size)) for size in (rows // 10, rows))
        ratios.append(large.megabytes / small.megabytes)
        figures = {"MB, a tenth": small.megabytes, "MB, all": large.megabytes, "ratio": ratios[-1]}
        results.append({"command": command, **figures})
    print_table(results, title=f"{rows:,} rows")
    if max(ratios) > MARK_RATIO:
        raise click.ClickException(f"memory grew more than {MARK_RATIO} times")


if __name__ == "__main__":
    main()
