"""A corpus of any size, made by repeating a smaller one."""

import gzip
import json
from itertools import cycle
from pathlib import Path

MEGABYTE = 10**6


def texts_of(corpus: Path) -> list[str]:
    """From gzipped JSON Lines."""
    with gzip.open(corpus) as lines:
        return [json.loads(line)["text"] for line in lines]


def write_repeated(texts: list[str], megabytes: int, path: Path) -> Path:
    """A serial number makes every text distinct."""
    with path.open("wb") as file:
        for serial, text in enumerate(cycle(texts)):
            file.write(json.dumps({"id": serial, "text": f"{text} {serial}"}, ensure_ascii=False).encode() + b"\n")
            if file.tell() >= megabytes * MEGABYTE:
                break
    return path
