"""Sparse rows for the regressions: weighted terms, and who wrote each text."""

import numpy as np
from scipy import sparse


def inverse_frequencies(counts: sparse.csr_array) -> np.ndarray:
    reviews = np.bincount(counts.indices, minlength=counts.shape[1])
    return (np.log((1 + counts.shape[0]) / (1 + reviews)) + 1).astype(np.float32)


def tf_idf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """Rows of unit length."""
    weighted = counts.copy()
    weighted.data = (1 + np.log(counts.data)) * idf[counts.indices]
    weighted.data /= np.repeat(np.sqrt(weighted.power(2).sum(axis=1)), np.diff(counts.indptr))
    return weighted


def one_hot(numbers: np.ndarray, width: int) -> sparse.csr_array:
    """A number equal to `width`, such as the unknown author's, gives an empty row."""
    rows = np.flatnonzero(numbers < width).astype(np.int32)
    places = rows, numbers[rows].astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape=(len(numbers), width))
