"""Other tools' formats. Each holds less than our tables do, and says what it dropped."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, pstdev

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexfuse.errors import LexfuseError
from lexfuse.lexicon.provenance import Scale
from lexfuse.lexicon.scales import label_matrix, polarity
from lexfuse.lexicon.schema import provenance_of
from lexfuse.text.rules import load_rules

# A fused polarity is never exactly 0. Below this it is neutral to a format that holds only a sign.
FUSED_NEUTRAL = 0.05

note = logging.getLogger("lexfuse").info


@dataclass(frozen=True, slots=True)
class Entry:
    word: str
    value: float  # in [-1, 1]
    wildcard: bool
    ratings: tuple[float, ...] = ()


Rules = dict[str, Callable[[Entry], object]]


def vader(table: pa.Table) -> str:
    rules: Rules = {"wildcards": lambda entry: entry.wildcard}
    rules["neutral words"] = lambda entry: abs(entry.value) * 4 < 0.05 and not entry.ratings
    if provenance_of(table).kind == "fused":
        # VADER stops treating a word as a negator or a booster once its lexicon lists it.
        english = load_rules("en")
        rules["negators and boosters, which VADER has its own rules for"] = lambda entry: (
            entry.word in english.negators or (entry.word in english.intensifiers and abs(entry.value) < 0.25)
        )
    entries = _kept(table, "vader", rules, "all but one value in -4..4 a word")
    if phrases := sum(" " in entry.word for entry in entries):
        note(f"vader: {phrases:,} phrases are written, but vaderSentiment matches only single words")
    # No line break at the end: NLTK's copy of VADER fails on one.
    return "\n".join(
        f"{entry.word}\t{round(entry.value * 4, 3)}\t{round(pstdev(entry.ratings or [0.0]), 5)}"
        f"\t[{', '.join(f'{rating:g}' for rating in entry.ratings)}]"
        for entry in entries
    )


def afinn(table: pa.Table) -> str:
    def whole(entry: Entry) -> int:
        return int(np.copysign(abs(entry.value) * 5 + 0.5001, entry.value))

    rules: Rules = {"wildcards": lambda entry: entry.wildcard, "words that round to 0": lambda entry: not whole(entry)}
    entries = _kept(table, "afinn", rules, "all but one whole number in -5..5 a word")
    return "".join(f"{entry.word}\t{whole(entry)}\n" for entry in entries)


def liwc(table: pa.Table) -> str:
    syntax = re.compile(r"[*?%()<>]")
    rules = _signed(table)
    rules["entries with a mark that .dic reserves"] = lambda entry: syntax.search(entry.word[: -entry.wildcard or None])
    entries = _kept(table, "liwc", rules, "strengths")
    return "%\n1\tposemo\n2\tnegemo\n%\n" + "".join(f"{each.word}\t{1 if each.value > 0 else 2}\n" for each in entries)


def word_lists(table: pa.Table) -> list[str]:
    rules = _signed(table)
    rules["entries that would read as a comment or a wildcard"] = lambda entry: (
        not entry.wildcard and re.search(r"^(#+|;+|//)( |$)|[^\W\d_]{2}[^* ]*\*$", entry.word)
    )
    entries = _kept(table, "lists", rules, "strengths")
    return ["".join(f"{entry.word}\n" for entry in entries if entry.value * sign > 0) for sign in (1, -1)]


def _signed(table: pa.Table) -> Rules:
    margin = FUSED_NEUTRAL if provenance_of(table).kind == "fused" else 1e-7
    return {"neutral words": lambda entry: abs(entry.value) < margin}


def _kept(table: pa.Table, format: str, rules: Rules, detail: str) -> list[Entry]:
    kept, dropped = [], Counter[str]()
    for entry in _entries(table, format):
        if reason := next((reason for reason, applies in rules.items() if applies(entry)), None):
            dropped[reason] += 1
        else:
            kept.append(entry)
    losses = [f"{count:,} {reason}" for reason, count in dropped.items()]
    if not kept:
        raise LexfuseError(f"--to {format}: cannot hold any of these entries ({', '.join(losses)}); write TSV or CSV")
    note(f"{format}: {len(kept):,} entries written; dropped {', '.join([*losses, detail])}, and licences and citations")
    if restricted := [source.name for source in provenance_of(table).sources if source.restricted and source.citation]:
        note(f"{format}: the terms of {', '.join(restricted)} restrict passing this file on")
    return kept


def _entries(table: pa.Table, format: str) -> list[Entry]:
    provenance = provenance_of(table)
    if provenance.kind == "fused":
        return list(map(Entry, *(table[name].to_pylist() for name in ("word", "polarity", "wildcard"))))
    by_word: dict[str, list[Entry]] = defaultdict(list)
    for source in provenance.sources:
        rows = table.filter(pc.equal(table["lexicon"], source.name))
        values = polarity(source.scale, label_matrix(rows["label"])) if len(rows) else np.zeros(0)
        if (reach := np.abs(values).max(initial=0)) > 1.0001:
            note(f"{format}: {source.name} states no range, so its largest score, {reach:g}, is taken as the end")
            values /= reach
        columns = [rows["word"].to_pylist(), values.tolist(), rows["wildcard"].to_pylist()]
        if source.scale == Scale("ratings", -4.0, 4.0) and len(provenance.sources) == 1:
            columns.append(map(tuple, rows["label"].to_pylist()))
        for entry in map(Entry, *columns):
            by_word[entry.word].append(entry)
    if len(provenance.sources) > 1:
        note(f"{format}: holds one value a word, so the lexica are averaged; `lexfuse fuse` weighs them better")
    return [
        each[0] if len(each) == 1 else Entry(word, fmean(one.value for one in each), all(one.wildcard for one in each))
        for word, each in sorted(by_word.items())
    ]
