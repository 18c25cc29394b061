from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.lexicon.read import LexiconSource, read_table
from lexfuse.lexicon.scales import described
from lexfuse.lexicon.schema import provenance_of
from lexfuse.lexicon.signature import signature


def info(source: LexiconSource, *, options: ReadOptions = DEFAULTS, **stated: Any) -> pa.Table:
    """A row for each lexicon that went into a table. The schema's metadata holds `kind`, `rows` and `signature`."""
    table = read_table(source, replace(options, **stated))
    provenance = provenance_of(table)

    def words(name: str) -> int:
        listed = table[f"{name}_label"].is_valid() if provenance.kind == "fused" else pc.equal(table["lexicon"], name)
        return pc.sum(listed).as_py()

    terms = ("format", "language", "licence", "restricted", "citation", "url", "sha256", "trust")
    rows = [
        {"lexicon": each.name, "words": words(each.name), "scale": described(each.scale)}
        | {name: getattr(each, name) for name in terms}
        for each in provenance.sources
    ]
    summary = {"kind": provenance.kind, "rows": str(len(table)), "signature": signature(provenance)}
    return pa.Table.from_pylist(rows, metadata=summary)
