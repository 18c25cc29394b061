"""What `score` computes for each row."""

import logging
import time
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from lexfuse.api.scorer import scorer
from lexfuse.corpus.read import Totals
from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.lexicon.options import ReadOptions
from lexfuse.scoring.panel import Panel

note = logging.getLogger("lexfuse").info

SIGNATURE_KEY = "lexfuse_signature"


@dataclass
class Job:
    """What is computed for each row, by lexica or by a rating model, and a tally of how it went."""

    signature: str
    panel: Panel | None = None
    model: Any = None
    tallies: list[tuple[int, int]] = field(default_factory=list)  # One for each batch; appending is thread-safe.
    started: float = field(default_factory=time.monotonic)

    @classmethod
    def of(
        cls, lexicon: Any, model: StrPath | None, explain: bool, options: ReadOptions, text_options: dict[str, Any]
    ) -> "Job":
        changed = explain or any(value not in (None, False, "tokens") for value in text_options.values())
        if model is not None:
            if changed or lexicon not in (None, ()):
                raise LexfuseError("--model scores without a lexicon or text rules; leave out either it or them")
            from lexfuse.authorship.saved import load_model

            loaded = load_model(model)
            return cls(loaded.signature, model=loaded)
        if not isinstance(lexicon, Panel):
            lexicon = scorer(lexicon, explain=explain, options=options, **text_options)
        elif changed:
            raise LexfuseError("a compiled scorer has its settings already; give them to `lexfuse.scorer`")
        return cls(lexicon.signature, lexicon)

    @property
    def fields(self) -> tuple[str, ...]:
        return self.model.fields if self.model else ()

    @property
    def explains(self) -> bool:
        return self.panel is not None and any(each.settings.explain for each in self.panel.scorers.values())

    @property
    def metadata(self) -> dict[str, str]:
        return {SIGNATURE_KEY: self.signature}

    @property
    def coverage(self) -> tuple[int, int]:
        """The matches and the tokens; for a model, the rows with an author and all rows."""
        return sum(covered for covered, _ in self.tallies), sum(coverable for _, coverable in self.tallies)

    def compute(self, frame: pl.DataFrame) -> pl.DataFrame:
        if self.panel is None:
            self.tallies += [(frame[name].count(), len(frame)) for name in self.fields if name in frame.columns]
            return self.model.predict(frame)
        scores = self.panel.score_batch(frame["text"])
        self.tallies.append(scores.select(pl.sum("matched", "tokens")).row(0))
        return scores

    def report(self, totals: Totals) -> None:
        covered, coverable = self.coverage
        what = "of tokens matched" if self.panel else "with an author"
        coverage = f", {min(covered / coverable, 1):.0%} {what}" if coverable else ""
        skipped = f", {totals.skipped:,} bad rows skipped" if totals.skipped else ""
        note(f"{totals.rows:,} rows{coverage}{skipped}, {time.monotonic() - self.started:.1f} s")
        note(self.signature)
