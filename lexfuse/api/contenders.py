"""The lexica that `bench` compares, each with its scorer and its label vectors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from lexfuse.api.scorer import digest, fusion_name, is_bundled, overrides_of, signature, source_entries
from lexfuse.data import BUNDLED_FUSION
from lexfuse.errors import LexfuseError
from lexfuse.evaluation.features import Vectors, label_vectors, two_sided
from lexfuse.evaluation.protocol import Contender
from lexfuse.lexicon import scales
from lexfuse.lexicon.options import ReadOptions
from lexfuse.lexicon.read import read_fused_apart
from lexfuse.lexicon.schema import provenance_of
from lexfuse.scoring.options import TextOptions
from lexfuse.scoring.scorer import Scorer, Settings

_RESERVED = ("combined", "majority")
_PARTS = ("positive", "negative", "neutral")


@dataclass(frozen=True)
class _Lexicon:
    name: str
    language: str | None
    entries: pl.DataFrame
    rows: dict[str, Vectors]  # By the ending of the row's name.


def contenders(lexica: list[Any], restrict_to: str | None, options: ReadOptions, text: TextOptions) -> list[Contender]:
    if text.override:
        raise LexfuseError("--override: sets polarities, and bench needs whole labels; edit the lexicon instead")
    fusions, converted = read_fused_apart([*(BUNDLED_FUSION for each in lexica if is_bundled(each)), *lexica], options)
    found = [_fusion(fusion_name(file), table) for table, file in fusions]
    found += [_source(converted, source) for source in provenance_of(converted).sources] if converted else []
    if restrict_to:
        vocabulary = _vocabulary(restrict_to, found, [table for table, _ in fusions])
        found = [_restricted(each, vocabulary) for each in found if len(each.rows) > 1 or each.name == restrict_to]
    taken, chosen = set(_RESERVED), []
    for lexicon in found:
        name = next(
            each for number in range(1, 1000) if (each := f"{lexicon.name}_{number}".removesuffix("_1")) not in taken
        )
        taken.add(name)
        rules = text.rules_for(lexicon.language)
        scorer = Scorer(lexicon.entries, Settings(rules, text.average, text.numbers))
        cited = signature([f"lexicon:{name}@{digest(lexicon.entries)}|rules:{rules.name}"], text, overrides_of(text))
        rows = {name + ending: vectors for ending, vectors in lexicon.rows.items()}
        chosen.append(Contender(scorer, rows, len(rows) == 1, cited))
    return chosen


def _fusion(name: str, table: pa.Table) -> _Lexicon:
    fused = pl.DataFrame(table)
    beta, mean = (
        fused.select(f"{prefix}{part}" for part in _PARTS).cast(pl.Float64).to_numpy() for prefix in ("beta_", "")
    )
    entries = fused.select("word", "wildcard", value="polarity")
    language = provenance_of(table).settings.get("language")
    return _Lexicon(name, language, entries, {":beta": two_sided(beta), ":mean": two_sided(mean)})


def _source(converted: pa.Table, source: Any) -> _Lexicon:
    entries = source_entries(converted, source)
    labels = scales.label_matrix(entries.select("label").to_arrow()["label"])
    return _Lexicon(source.name, source.language, entries, {"": label_vectors(source.scale, labels)})


def _vocabulary(name: str, found: list[_Lexicon], fusions: list[pa.Table]) -> pl.Series:
    """The words of a lexicon that was given, or of one that went into a fusion."""
    vocabularies = {
        source.name: pl.Series(table["word"].filter(table[f"{source.name}_label"].is_valid()))
        for table in fusions
        for source in provenance_of(table).sources
    } | {lexicon.name: lexicon.entries["word"] for lexicon in found}
    if name not in vocabularies:
        raise LexfuseError(f"--restrict-to {name}: no such lexicon was given; name one of {', '.join(vocabularies)}")
    return vocabularies[name]


def _restricted(lexicon: _Lexicon, vocabulary: pl.Series) -> _Lexicon:
    kept = np.flatnonzero(lexicon.entries["word"].is_in(vocabulary.implode()).to_numpy())
    rows = {ending: Vectors(each.plain[kept], each.negated[kept]) for ending, each in lexicon.rows.items()}
    return replace(lexicon, entries=lexicon.entries[kept], rows=rows)
