"""A bundled fusion, read with polars: loading pyarrow would take longer than scoring a short text does."""

from functools import cache
from pathlib import Path

import polars as pl

from lexfuse.data import bundle_name
from lexfuse.lexicon.loaded import Lexicon
from lexfuse.lexicon.provenance import METADATA_KEY, Provenance
from lexfuse.scoring.forks import refuse_if_forked


@cache
def bundled_lexicon(path: Path) -> Lexicon:
    refuse_if_forked()
    words, values, wildcards = pl.read_parquet(path, columns=["word", "polarity", "wildcard"], glob=False)
    provenance = Provenance.from_json(pl.read_parquet_metadata(path)[METADATA_KEY], str(path))
    return Lexicon.of_fusion(bundle_name(path), words.to_list(), values.to_numpy(), wildcards.to_numpy(), provenance)
