"""The model-labelled lists in lists/. A line is a value, a colon, and the terms that have it."""

from itertools import product
from pathlib import Path

LISTS = Path(__file__).with_name("lists")


def read_list(name: str) -> dict[str, float]:
    """Terms and their values. "fell/falls flat" stands for two terms."""
    values = {}
    for line in (LISTS / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            value, terms = line.split(": ", 1)
            for term in terms.split(", "):
                for words in product(*(word.split("/") for word in term.split())):
                    values[" ".join(words)] = float(value)
    return values
