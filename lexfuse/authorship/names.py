"""Names as numbers, and authors as a model knows them: by a digest, never by name."""

import hashlib
from functools import lru_cache

import numpy as np
import polars as pl

# Each guess at a name costs this many hashes. More would slow the scoring of a corpus with many authors.
ROUNDS = 500


class Numbering:
    """Numbers distinct names from 0. Every other name, and a missing one, gets `len(numbering)`."""

    def __init__(self, names: pl.Series) -> None:
        self.names = names
        self._enum = pl.Enum(names)

    @classmethod
    def of(cls, names: pl.Series) -> "Numbering":
        return cls(names.drop_nulls().unique().sort())

    def __len__(self) -> int:
        return len(self.names)

    def __call__(self, names: pl.Series) -> np.ndarray:
        numbers = names.cast(self._enum, strict=False).to_physical()
        return numbers.cast(pl.Int64).fill_null(len(self)).to_numpy(writable=True)


class Authors(Numbering):
    """A plain hash of an e-mail address can be looked up, and would link one model to another. So each has a salt."""

    def __init__(self, digests: pl.Series, salt: str | None) -> None:
        """Without a salt, as in a file of version 1, the digests are the names themselves."""
        super().__init__(digests)
        self.salt = salt

    @classmethod
    def of_reviews(cls, reviews: pl.DataFrame) -> "Authors":
        # Not drawn at random, so that the same reviews give the same file.
        salt = hashlib.sha256()
        for part in reviews.iter_slices():
            salt.update(part.write_ndjson().encode())
        # In the digests' order, as that of the names would give away their first letters.
        return cls(_digests(reviews["author"], salt.hexdigest()).drop_nulls().unique().sort(), salt.hexdigest())

    def __call__(self, names: pl.Series) -> np.ndarray:
        return super().__call__(_digests(names, self.salt) if self.salt and len(self) else names)

    def state(self) -> dict[str, pl.Series]:
        return {"authors": self.names} | ({"salt": pl.Series([self.salt])} if self.salt else {})

    @classmethod
    def restore(cls, state: dict[str, pl.Series]) -> "Authors":
        return cls(state["authors"], state["salt"].item() if "salt" in state else None)


def _digests(names: pl.Series, salt: str) -> pl.Series:
    distinct = names.drop_nulls().unique()
    return names.replace(distinct, pl.Series([_digest(name, salt) for name in distinct], dtype=pl.String))


@lru_cache(maxsize=200_000)
def _digest(name: str, salt: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", name.encode(), salt.encode(), ROUNDS, 8).hex()
