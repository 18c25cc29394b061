"""The columns of converted and fused tables, and the provenance in their metadata."""

from collections.abc import Iterable

import pyarrow as pa

from lexfuse.lexicon.provenance import METADATA_KEY, Provenance

LABEL = pa.list_(pa.float32())

CONVERTED = pa.schema([("word", pa.string()), ("lexicon", pa.string()), ("label", LABEL), ("wildcard", pa.bool_())])
# A row with a category holds the word's weight or rating in it. A polarity's row has none.
CATEGORISED = CONVERTED.append(pa.field("category", pa.string()))

_POSTERIOR = ["polarity", "positive", "negative", "neutral", "beta_positive", "beta_negative", "beta_neutral", "sd"]


def fused_schema(source_names: Iterable[str]) -> pa.Schema:
    """The posterior, then each source's say: its label (null if silent), its pseudocounts and their polarity."""
    columns = [("word", pa.string()), *((name, pa.float32()) for name in _POSTERIOR)]
    columns += [("sources", pa.int32()), ("wildcard", pa.bool_())]
    for name in source_names:
        columns += [(f"{name}_label", LABEL), (f"{name}_weight", pa.float32()), (f"{name}_polarity", pa.float32())]
    return pa.schema(columns)


def with_provenance(table: pa.Table, provenance: Provenance) -> pa.Table:
    return table.replace_schema_metadata({METADATA_KEY: provenance.to_json()})


def provenance_of(table: pa.Table, origin: str = "the table") -> Provenance:
    return Provenance.from_json((table.schema.metadata or {}).get(METADATA_KEY.encode(), b""), origin)
