import logging
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from lexfuse.api.scorer import as_list, scorer
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.read import Totals
from lexfuse.corpus.stream import append_columns, appended_batches, appended_table
from lexfuse.errors import LexfuseError
from lexfuse.files import StrPath, check_output
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.progress import Progress, no_progress
from lexfuse.scoring import frames
from lexfuse.scoring.panel import Panel

note = logging.getLogger("lexfuse").info

SIGNATURE_KEY = "lexfuse_signature"


def score(
    corpus: Any,
    lexicon: Any = None,
    *,
    model: StrPath | None = None,
    text_field: str | None = None,
    keep: Sequence[str] | None = None,
    explain: bool = False,
    output: StrPath | None = None,
    to: str | None = None,
    options: ReadOptions = DEFAULTS,
    corpus_options: CorpusOptions | None = None,
    progress: Progress = no_progress,
    **text_options: Any,
) -> Any:
    """Add each text's scores to its row.

    `corpus` is a path or a list of `Path`s, a list of strings, a polars frame, a pandas frame, or Arrow data.
    A polars frame or a record batch comes back as what it was, and anything else as an Arrow table.
    With `output`, rows are streamed to that file (`-` is standard output), and their `Totals` come back.
    `lexicon` is one LEXICON, a list of them, or what `scorer` returned.
    """
    check_output(None if output == "-" else output, [*as_list(lexicon), model, *text_options.values()])
    job = Job.of(lexicon, model, explain, options, text_options)
    reading = corpus_options or CorpusOptions()
    reading = replace(reading, text_field=text_field or reading.text_field)
    keep = [keep] if isinstance(keep, str) else keep
    paths = _paths(corpus)
    if paths is None and output is None:
        return _in_memory(_as_table(corpus), job, reading.text_field, keep)
    corpora = paths or [_as_table(corpus)]
    shared: dict[str, Any] = {"fields": job.fields, "keep": keep, "progress": progress}
    metadata = {SIGNATURE_KEY: job.signature}
    if output is None:
        result, totals = appended_table(corpora, job.compute, reading, metadata=metadata, **shared)
    else:
        result = totals = append_columns(
            corpora, job.compute, reading, output=output, to=to, metadata=metadata, **shared
        )
    job.report(totals)
    return result


def show_scores(
    corpora: Sequence[StrPath],
    lexicon: Any,
    show: Callable[[list[dict[str, Any]]], None],
    *,
    model: StrPath | None,
    keep: Sequence[str] | None,
    explain: bool,
    options: ReadOptions,
    corpus_options: CorpusOptions,
    **text_options: Any,
) -> None:
    """`score` for a person: hands over records as they are ready. Explained ones have their text as `pieces`."""
    from lexfuse.scoring.highlight import highlighted

    job = Job.of(lexicon, model, explain, options, text_options)

    def compute(frame: pl.DataFrame) -> pl.DataFrame:
        first = next(iter(job.panel.scorers.values())) if explain and job.panel else None
        return job.compute(frame).with_columns([highlighted(first, frame["text"])] if first else [])

    batches = appended_batches(corpora, compute, corpus_options, fields=job.fields, keep=keep)
    for records in batches:
        show(records)
    job.report(batches.totals)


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

    def compute(self, frame: pl.DataFrame) -> pl.DataFrame:
        if self.panel is None:
            self.tallies += [(len(frame), frame[name].count()) for name in self.fields if name in frame.columns]
            return self.model.predict(frame)
        scores = self.panel.score_batch(frame["text"])
        self.tallies.append((len(scores), int((scores["matched"] > 0).sum())))
        return scores

    def report(self, totals: Totals) -> None:
        rows, covered = map(sum, zip((0, 0), *self.tallies, strict=True))
        what = "a match" if self.panel else "an author"
        coverage = f", {covered / rows:.0%} with {what}" if rows else ""
        skipped = f", {totals.skipped:,} bad rows skipped" if totals.skipped else ""
        note(f"{totals.rows:,} rows{coverage}{skipped}, {time.monotonic() - self.started:.1f} s")
        note(self.signature)


def _paths(corpus: Any) -> list[Any] | None:
    """A string by itself is a path, and strings in a list are texts."""
    if isinstance(corpus, str | os.PathLike):
        if isinstance(corpus, str) and " " in corpus and not os.path.exists(corpus):  # noqa: PTH110
            raise LexfuseError(f"{corpus[:60]!r}: no such file or folder; to score a text, put it in a list")
        corpus = [corpus]
    elif not (isinstance(corpus, list | tuple) and any(isinstance(each, os.PathLike) for each in corpus)):
        return None
    return ["-" if os.fspath(each) == "-" else each for each in corpus]


def _as_table(corpus: Any) -> Any:
    if isinstance(corpus, pl.DataFrame | pl.LazyFrame):
        return corpus
    if isinstance(corpus, pl.Series):
        return corpus.to_frame("text")
    import pyarrow as pa

    try:
        if isinstance(corpus, pa.Table | pa.RecordBatch):
            return corpus
        if hasattr(corpus, "columns") or isinstance(corpus, dict | pa.RecordBatchReader):
            return pa.table(corpus)
        texts = corpus if isinstance(corpus, pa.Array | pa.ChunkedArray) else pa.array(corpus, from_pandas=True)
        return pa.table({"text": texts.cast(pa.string()) if pa.types.is_null(texts.type) else texts})
    except (pa.ArrowException, TypeError, UnicodeError) as error:
        raise LexfuseError(f"the corpus is no table of texts ({error}); give each column one type") from error


def _in_memory(table: Any, job: Job, text_field: str | None, keep: Sequence[str] | None) -> Any:
    def compute(frame: pl.DataFrame) -> pl.DataFrame:
        return job.panel(frame["text"]) if job.panel else job.model.predict(frame)

    is_polars = isinstance(table, pl.DataFrame | pl.LazyFrame)
    schema = table.collect_schema() if is_polars else pl.DataFrame(table.slice(0, 0)).schema
    required = job.fields if job.model and job.model.needs_fields else ()
    inputs = frames.string_inputs(schema, text_field, required, job.fields)
    if is_polars:
        scored = frames.add_to_polars(table.lazy(), compute, inputs, keep)
        return scored if isinstance(table, pl.LazyFrame) else scored.collect(engine="in-memory")
    scored = frames.add_to_arrow(table, compute, inputs, keep)
    return scored.replace_schema_metadata({**(scored.schema.metadata or {}), SIGNATURE_KEY: job.signature})
