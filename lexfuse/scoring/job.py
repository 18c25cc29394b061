"""What `score` computes for each row, and the tally that it reports."""

import json
import logging
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import polars as pl

from lexfuse.corpus.read import Totals
from lexfuse.io.output import LEXICA_KEY
from lexfuse.scoring.routing import Router
from lexfuse.scoring.scorer import Scorer

note = logging.getLogger("lexfuse").info

SIGNATURE_KEY = "lexfuse_signature"
_SCORED_AS = "scored as "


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
    language_field: str | None = None
    tallies: list[Mapping[str, int]] = field(default_factory=list)  # One for each batch; appending is thread-safe.
    started: float = field(default_factory=time.monotonic)

    @property
    def fields(self) -> tuple[str, ...]:
        return self.model.fields if self.model else ()

    @property
    def required(self) -> tuple[str, ...]:
        return (self.language_field,) if self.language_field else ()

    @property
    def explains(self) -> bool:
        return self.scorer is not None and self.scorer.settings.explain

    @property
    def metadata(self) -> dict[str, str]:
        lexica = self.scorer.lexica if self.scorer else []
        provenances = {each.name: each.provenance.to_json() for each in lexica if each.provenance}
        return {SIGNATURE_KEY: self.signature, LEXICA_KEY: json.dumps(provenances)}

    @property
    def tally(self) -> Counter[str]:
        """`covered` of `coverable` are the matches of the tokens, or for a model the rows that have an author."""
        return sum(map(Counter, self.tallies), Counter())

    def columns_for(self, frame: pl.DataFrame) -> pl.DataFrame:
        if self.model:
            return self.model.predict(frame)
        assert self.scorer is not None
        if self.language_field and isinstance(self.scorer, Router):
            return self.scorer.score_batch(frame["text"], frame[self.language_field])
        return self.scorer.score_batch(frame["text"])

    def compute(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The same, tallied for the report."""
        scores = self.columns_for(frame)
        if self.model:
            named = (name for name in self.fields if name in frame.columns)
            self.tallies += [{"covered": frame[name].count(), "coverable": len(frame)} for name in named]
            return scores
        tally = scores.select(covered=pl.sum("matched"), coverable=pl.sum("tokens")).row(0, named=True)
        if isinstance(self.scorer, Router):
            languages = scores["scored_as"].drop_nulls().value_counts().iter_rows()
            tally |= {_SCORED_AS + code: rows for code, rows in languages} | {"unread": scores["tokens"].null_count()}
        self.tallies.append(tally)
        return scores

    def report(self, totals: Totals) -> None:
        tally = self.tally
        covered, coverable = tally["covered"], tally["coverable"]
        what = "of tokens matched" if self.scorer else "with an author"
        coverage = f", {min(covered / coverable, 1):.0%} {what}" if coverable else ""
        skipped = f", {totals.skipped:,} bad rows skipped" if totals.skipped else ""
        note(f"{totals.rows:,} rows{coverage}{skipped}, {time.monotonic() - self.started:.1f} s")
        languages = {key.removeprefix(_SCORED_AS): rows for key, rows in tally.most_common() if _SCORED_AS in key}
        if languages.keys() - {"en"}:
            note(f"Rows by language: {', '.join(f'{code} {rows:,}' for code, rows in languages.items())}")
        if tally["unread"]:
            note(
                f"Rows in a language that has no bundle, left without scores: {tally['unread']:,}. "
                "`lexfuse extend` makes a lexicon for one, and --language en scores all rows as English"
            )
        note(self.signature)
