"""Time `lexfuse convert`, whole process, on each lexicon file and on ten times a file of SenticNet's size.

    python -m benchmarks.convert_speed lexica/

The peer is a process that reads the same file with Python's csv module and writes its first two columns to Parquet.
"""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.process import median_cost
from lexfuse.cli.terminal import print_table

MARK_SECONDS = 3
SENTICNET_ROWS = 100_000
PEER = """
import csv, sys, pyarrow, pyarrow.parquet
csv.field_size_limit(1 << 30)
lines = open(sys.argv[1], encoding="latin-1").read().replace("\\0", "").splitlines()
rows = [(row + ["", ""])[:2] for row in csv.reader(lines, delimiter="\\t", quoting=csv.QUOTE_NONE)]
pyarrow.parquet.write_table(pyarrow.table(list(zip(*rows)), ["word", "label"]), sys.argv[2])
"""


def measure(path: Path, name: str, scratch: Path, repeats: int) -> dict[str, object] | None:
    output = scratch / "out.parquet"
    categories = ["--positive", "*virtue", "--negative", "*vice"] if path.suffix == ".dic" else []
    try:
        ours = median_cost(["-m", "lexfuse", "convert", path, *categories, "-o", output], repeats)
    except click.ClickException:
        return None
    peer = median_cost(["-c", PEER, path, output], repeats)
    return {"file": name, "seconds": ours.seconds, "time / peer's": ours.seconds / peer.seconds}


def senticnet_like(path: Path, rows: int) -> Path:
    chance = random.Random(0)
    with path.open("w") as file:
        file.write("CONCEPT\t\t\tPOLARITY\t\tINTENSITY\n")
        for _ in range(rows):
            concept = "_".join("".join(chance.choices("abcdefghilmnoprstu", k=7)) for _ in range(chance.randint(1, 2)))
            value = round(chance.uniform(-1, 1), 3)
            file.write(f"{concept}\t\t{'negative' if value < 0 else 'positive'}\t\t{value}\n")
    return path


@click.command(help="Time the conversion of every file under LEXICA. A .dic is taken for a moral foundations one.")
@click.argument("lexica", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--repeats", default=3, help="Runs of each file; the median counts.")
def main(lexica: Path, repeats: int) -> None:
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        paths = sorted(path for path in lexica.rglob("*") if path.is_file())
        results = {path: measure(path, str(path.relative_to(lexica)), scratch, repeats) for path in paths}
        refused = ", ".join(path.name for path, result in results.items() if not result)
        print_table(filter(None, results.values()), f"The mark is {MARK_SECONDS} seconds", f"Not read: {refused}")
        sizes = [SENTICNET_ROWS, 10 * SENTICNET_ROWS]
        growth = (
            measure(senticnet_like(scratch / "big.txt", rows), f"{rows:,} rows", scratch, repeats) for rows in sizes
        )
        print_table(filter(None, growth), "Ten times the rows should take at most ten times as long")


if __name__ == "__main__":
    main()
