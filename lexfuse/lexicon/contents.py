"""What a table holds: its lexica, with their sizes, categories and terms."""

import pyarrow as pa
import pyarrow.compute as pc

from lexfuse.lexicon.provenance import Source
from lexfuse.lexicon.scales import described
from lexfuse.lexicon.schema import polarities, provenance_of
from lexfuse.lexicon.signature import signature

_TERMS = ("format", "language", "licence", "restricted", "share_alike", "citation", "url", "sha256", "trust")


def contents(table: pa.Table) -> pa.Table:
    """`words` counts those with a polarity or, in a lexicon that has none, those in its categories."""
    provenance, polar = provenance_of(table), polarities(table)

    def words(source: Source) -> int | None:
        if provenance.kind == "fused":
            return pc.count(table[f"{source.name}_label"]).as_py() if source.has_polarity else None
        rows = polar if source.has_polarity else table
        return len(rows.filter(pc.field("lexicon") == source.name)["word"].unique())

    rows = [
        {"lexicon": each.name, "words": words(each), "scale": described(each.scale) if each.has_polarity else None}
        | {name: getattr(each, name) for name in _TERMS}
        | {"categories": [category.name for category in each.categories]}
        for each in provenance.sources
    ]
    summary = {"kind": provenance.kind, "rows": str(len(polar) or len(table)), "signature": signature(provenance)}
    return pa.Table.from_pylist(rows, metadata=summary)
