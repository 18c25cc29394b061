"""What `score` computes for each row, and the tally that it reports."""

import json
import logging
import time
from dataclasses import dataclass, field
from typing import Protocol

import polars as pl

from lexfuse.corpus.read import Totals
from lexfuse.io.output import LEXICA_KEY
from lexfuse.scoring.scorer import Scorer

note = logging.getLogger("lexfuse").info

SIGNATURE_KEY = "lexfuse_signature"


class Predictor(Protocol):
    """A rating model, as far as scoring needs to know it."""

    @property
    def fields(self) -> tuple[str, ...]: ...

    @property
    def needs_fields(self) -> bool: ...

    def predict(self, frame: pl.DataFrame) -> pl.DataFrame: ...


@dataclass
class Job:
    """What is computed for each row, by lexica or by a rating model, and a tally of how it went."""

    signature: str
    scorer: Scorer | None = None
    model: Predictor | None = None
    tallies: list[tuple[int, int]] = field(default_factory=list)  # One for each batch; appending is thread-safe.
    started: float = field(default_factory=time.monotonic)

    @property
    def fields(self) -> tuple[str, ...]:
        return self.model.fields if self.model else ()

    @property
    def explains(self) -> bool:
        return self.scorer is not None and self.scorer.settings.explain

    @property
    def metadata(self) -> dict[str, str]:
        lexica = self.scorer.lexica if self.scorer else []
        provenances = {each.name: each.provenance.to_json() for each in lexica if each.provenance}
        return {SIGNATURE_KEY: self.signature, LEXICA_KEY: json.dumps(provenances)}

    @property
    def coverage(self) -> tuple[int, int]:
        """The matches and the tokens; for a model, the rows with an author and all rows."""
        return sum(covered for covered, _ in self.tallies), sum(coverable for _, coverable in self.tallies)

    def columns_for(self, frame: pl.DataFrame) -> pl.DataFrame:
        if self.model:
            return self.model.predict(frame)
        assert self.scorer is not None
        return self.scorer.score_batch(frame["text"])

    def compute(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The same, tallied for the report."""
        scores = self.columns_for(frame)
        if self.model:
            self.tallies += [(frame[name].count(), len(frame)) for name in self.fields if name in frame.columns]
        else:
            self.tallies.append(scores.select(pl.sum("matched", "tokens")).row(0))
        return scores

    def report(self, totals: Totals) -> None:
        covered, coverable = self.coverage
        what = "of tokens matched" if self.scorer else "with an author"
        coverage = f", {min(covered / coverable, 1):.0%} {what}" if coverable else ""
        skipped = f", {totals.skipped:,} bad rows skipped" if totals.skipped else ""
        note(f"{totals.rows:,} rows{coverage}{skipped}, {time.monotonic() - self.started:.1f} s")
        note(self.signature)
