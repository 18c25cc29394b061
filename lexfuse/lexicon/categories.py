"""A lexicon's categories, as the sparse matrix that scoring needs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from lexfuse.lexicon.provenance import Source

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Categories:
    """Entry `i` has `weights[starts[i] : starts[i + 1]]` in the categories `columns[starts[i] : starts[i + 1]]`."""

    names: list[str]
    is_mean: NDArray[np.bool_]  # For each category: a rating to average over its matches, not a share of the tokens.
    words: list[str]
    wildcard: NDArray[np.bool_]
    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    weights: NDArray[np.float64]


def categories_of(table: "pa.Table", source: Source) -> Categories | None:
    """One lexicon's categories, from a converted table that kept them."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if not source.categories:
        return None
    names = [category.name for category in source.categories]
    rows = table.filter(pc.and_(pc.equal(table["lexicon"], source.name), table["category"].is_valid()))
    words = rows["word"].combine_chunks().dictionary_encode()
    entries = words.indices.to_numpy()
    order = np.argsort(entries, kind="stable")
    starts = np.searchsorted(entries[order], np.arange(len(words.dictionary) + 1))
    return Categories(
        names,
        np.array([category.is_mean for category in source.categories]),
        words.dictionary.to_pylist(),
        rows["wildcard"].to_numpy()[order][starts[:-1]],
        starts,
        pc.index_in(rows["category"], pa.array(names)).to_numpy()[order],
        pc.list_flatten(rows["label"]).to_numpy()[order].astype(np.float64),
    )
