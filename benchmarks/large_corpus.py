"""A corpus of any size, made by repeating a smaller one."""

import gzip
import json
from collections.abc import Iterator
from itertools import cycle, takewhile
from pathlib import Path

MEGABYTE = 10**6


def texts_of(corpus: Path) -> list[str]:
    """From gzipped JSON Lines."""
    with gzip.open(corpus) as lines:
        return [json.loads(line)["text"] for line in lines]


def numbered(texts: list[str]) -> Iterator[bytes]:
    """Endless JSON Lines. Each text ends in its id, so a scorer gains nothing by remembering texts."""
    for number, text in enumerate(cycle(texts)):
        yield f"{json.dumps({'id': number, 'text': f'{text} {number}'}, ensure_ascii=False)}\n".encode()


def write_repeated(texts: list[str], megabytes: int, path: Path) -> Path:
    with path.open("wb") as file:
        file.writelines(takewhile(lambda _: file.tell() < megabytes * MEGABYTE, numbered(texts)))
    return path
