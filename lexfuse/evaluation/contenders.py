"""The lexica that `bench` compares under the paper's protocol, each with its label vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import polars as pl
import pyarrow as pa

from lexfuse.errors import LexfuseError
from lexfuse.evaluation.features import Vectors, label_vectors, two_sided
from lexfuse.lexicon import scales
from lexfuse.lexicon.provenance import Source
from lexfuse.lexicon.schema import provenance_of

_RESERVED = ("combined", "majority")
_PARTS = ("positive", "negative", "neutral")


@dataclass(frozen=True)
class Entrant:
    name: str
    language: str | None
    entries: pl.DataFrame  # word, wildcard, value
    rows: dict[str, Vectors]  # By the ending of the row's name.

    @classmethod
    def of_fusion(cls, name: str, table: pa.Table) -> "Entrant":
        fused = pl.DataFrame(table)
        beta, mean = (
            fused.select(f"{prefix}{part}" for part in _PARTS).cast(pl.Float64).to_numpy() for prefix in ("beta_", "")
        )
        entries = fused.select("word", "wildcard", value="polarity")
        language = provenance_of(table).settings.get("language")
        return cls(name, language, entries, {":beta": two_sided(beta), ":mean": two_sided(mean)})

    @classmethod
    def of_source(cls, converted: pa.Table, source: Source) -> "Entrant":
        rows = pl.DataFrame(converted).filter(lexicon=source.name)
        labels = scales.label_matrix(rows.select("label").to_arrow()["label"])
        entries = rows.select("word", "wildcard", value=scales.polarity(source.scale, labels))
        return cls(source.name, source.language, entries, {"": label_vectors(source.scale, labels)})

    @property
    def is_source(self) -> bool:
        return len(self.rows) == 1

    def within(self, vocabulary: pl.Series) -> "Entrant":
        kept = np.flatnonzero(self.entries["word"].is_in(vocabulary.implode()).to_numpy())
        rows = {ending: Vectors(each.plain[kept], each.negated[kept]) for ending, each in self.rows.items()}
        return replace(self, entries=self.entries[kept], rows=rows)


def entrants(
    fusions: Sequence[tuple[str, pa.Table]], converted: pa.Table | None, restrict_to: str | None
) -> list[Entrant]:
    found = [Entrant.of_fusion(name, table) for name, table in fusions]
    found += [Entrant.of_source(converted, source) for source in provenance_of(converted).sources] if converted else []
    if restrict_to:
        vocabulary = _vocabulary(restrict_to, found, [table for _, table in fusions])
        found = [each.within(vocabulary) for each in found if not each.is_source or each.name == restrict_to]
    return list(_named_apart(found))


def _named_apart(found: list[Entrant]) -> Iterator[Entrant]:
    taken = set(_RESERVED)
    for entrant in found:
        numbered = (f"{entrant.name}_{number}" if number > 1 else entrant.name for number in count(1))
        name = next(each for each in numbered if each not in taken)
        taken.add(name)
        yield replace(entrant, name=name)


def _vocabulary(name: str, found: list[Entrant], fusions: list[pa.Table]) -> pl.Series:
    """The words of a lexicon that was given, or of one that went into a fusion."""
    vocabularies = {
        source.name: pl.Series(table["word"].filter(table[f"{source.name}_label"].is_valid()))
        for table in fusions
        for source in provenance_of(table).sources
    } | {each.name: each.entries["word"] for each in found}
    if name not in vocabularies:
        raise LexfuseError(f"--restrict-to {name}: no such lexicon was given; name one of {', '.join(vocabularies)}")
    return vocabularies[name]
