import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from lexfuse.api.job import job_of
from lexfuse.api.scorer import as_list
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.stream import append_columns, appended_batches, appended_table
from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath, check_output, names_folder
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.progress import Progress, no_progress
from lexfuse.scoring import frames
from lexfuse.scoring.job import Job
from lexfuse.scoring.options import TextOptions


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
    scheduler: str | None = None,
    options: ReadOptions = DEFAULTS,
    corpus_options: CorpusOptions | None = None,
    progress: Progress = no_progress,
    **text_options: Any,
) -> Any:
    """Add each text's scores to its row.

    `corpus` is a path or a list of `Path`s, a list of strings, a polars frame, a pandas frame, or Arrow data.
    A polars frame or a record batch comes back as what it was, and anything else as an Arrow table.
    With `output`, rows are streamed to that file (`-` is standard output), and their `Totals` come back.
    An `output` that is a folder, or ends in a slash, gets one file for each input; a Dask `scheduler` can do the work.
    `lexicon` is one LEXICON, a list of them, or what `scorer` returned.
    """
    to_folder = names_folder(output)
    if scheduler and not to_folder:
        raise LexfuseError("--scheduler writes one output for each shard; name a folder for them, as in -o out/")
    check_output(None if to_folder else output, [*as_list(lexicon), model, *text_options.values()])
    job = job_of(lexicon, model, explain, options, TextOptions(**text_options))
    reading = corpus_options or CorpusOptions()
    reading = replace(reading, text_field=text_field or reading.text_field)
    keep = [keep] if isinstance(keep, str) else keep
    paths = _paths(corpus)
    if paths is None and output is None:
        return _in_memory(_as_table(corpus), job, reading.text_field, keep)
    corpora = paths or [_as_table(corpus)]
    shared: dict[str, Any] = {"fields": job.fields, "keep": keep, "metadata": job.metadata, "progress": progress}
    if output is None:
        result, totals = appended_table(corpora, job.compute, reading, **shared)
    elif to_folder:
        from lexfuse.api.shards import ShardScorer, score_shards

        one_shard = ShardScorer(job, replace(reading, allow_empty=True), keep)
        result = totals = score_shards(corpora, Path(output), one_shard, to or "jsonl", scheduler, progress)
    else:
        result = totals = append_columns(corpora, job.compute, reading, output=output, to=to, **shared)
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

    job = job_of(lexicon, model, explain, options, TextOptions(**text_options))

    def compute(frame: pl.DataFrame) -> pl.DataFrame:
        scores = job.compute(frame)
        return scores.with_columns(highlighted(frame["text"], scores["matches"])) if job.explains else scores

    batches = appended_batches(corpora, compute, corpus_options, fields=job.fields, keep=keep)
    for records in batches:
        show(records)
    job.report(batches.totals)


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
        return job.scorer(frame["text"]) if job.scorer else job.compute(frame)

    is_polars = isinstance(table, pl.DataFrame | pl.LazyFrame)
    schema = table.collect_schema() if is_polars else pl.DataFrame(table.slice(0, 0)).schema
    required = job.fields if job.model and job.model.needs_fields else ()
    inputs = frames.string_inputs(schema, text_field, required, job.fields)
    if is_polars:
        return frames.add_to_polars(table, compute, inputs, keep)
    scored = frames.add_to_arrow(table, compute, inputs, keep)
    return scored.replace_schema_metadata({**(scored.schema.metadata or {}), **job.metadata})
