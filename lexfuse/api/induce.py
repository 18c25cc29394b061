import logging
import math
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from lexfuse.adaptation.induction import MAX_RATIO, induced_ratios
from lexfuse.adaptation.stored_rows import StoredRows
from lexfuse.adaptation.trust import Trial, agreement, fit_trust
from lexfuse.corpus.labelled import check_labels_differ, corpus_name, labelled_batches, training_corpora
from lexfuse.corpus.options import CorpusOptions
from lexfuse.errors import LexfuseError
from lexfuse.fusion.evidence import DEFAULT_TRUST, default_trust
from lexfuse.fusion.pooling import Pooling
from lexfuse.fusion.views import vocabulary_of
from lexfuse.io.files import StrPath
from lexfuse.lexicon.provenance import Provenance, Scale, Source
from lexfuse.lexicon.read import LexiconSource, as_sources, read_lexica
from lexfuse.lexicon.schema import CONVERTED, provenance_of, with_provenance
from lexfuse.lexicon.write import check_target, write_lexicon
from lexfuse.progress import Progress, no_progress
from lexfuse.scoring.scorer import Scorer, Settings
from lexfuse.text.rules import DEFAULT_LANGUAGE, Rules, rules_if_any

note = logging.getLogger("lexfuse").info

MIN_ROWS = 20
# A lexicon earns no trust unless its held-out correlation is this many standard errors above nothing.
MIN_ERRORS = 2.0
CITATION = "Gui, Xu, He, Lu and Wei (2016). Intersubjectivity and Sentiment: From Language to Knowledge. IJCAI."


def induce(
    corpus: Any,
    *,
    label_field: str = "label",
    beside: LexiconSource | Iterable[LexiconSource] = "bundled",
    language: str | None = None,
    name: str | None = None,
    output: StrPath | None = None,
    to: str | None = None,
    corpus_options: CorpusOptions | None = None,
    progress: Progress = no_progress,
    **reading: Any,
) -> pa.Table:
    """Learn a lexicon from texts with ordered labels: a file, a table, a list of them, or a dataset's train split.

    Its trust is the weight at which it best predicts held-out rows when it is fused with the lexica `beside`.
    """
    corpora = training_corpora(corpus)
    others = as_sources(beside) or ["bundled"]
    if output is not None:
        check_target(output, to, [*corpora, *others])
    general = read_lexica(others)
    spoken = (source.language for source in provenance_of(general).sources if source.language)
    language = (language or next(spoken, DEFAULT_LANGUAGE)).lower()
    rules, options = rules_if_any(language), replace(corpus_options or CorpusOptions(), **reading)
    with tempfile.TemporaryDirectory() as folder:
        rows = StoredRows(labelled_batches(corpora, options, label_field), Path(folder))
        _check(rows, corpus_name(corpora))
        folds, held_out = rows.folds(), []
        for done, fold in enumerate(folds):
            progress("counting terms", done, len(folds) + 1)
            ratios = induced_ratios(partial(rows.batches, ~fold), rows.lowest, rows.highest, rules)
            held_out.append((ratios, pl.concat(rows.batches(fold))))
        progress("counting terms", len(folds), len(folds) + 1)
        ratios = induced_ratios(rows.batches, rows.lowest, rows.highest, rules)
    if ratios.is_empty():
        raise LexfuseError(f"{corpus_name(corpora)}: no word occurs in two texts; check --text-field")

    name = name or (Path(output).stem if output not in (None, "-") else "domain")
    scale = Scale("real", -MAX_RATIO, MAX_RATIO)
    source = Source(name, scale, "induced", language, "that of its corpus", citation=CITATION, sha256=rows.sha256)
    tested, correlation = sum(len(held) for _, held in held_out), _correlation(held_out, rules)
    predicts = correlation * math.sqrt(tested) > MIN_ERRORS
    trust = _trust(source, held_out, general, language) if predicts else 0.0
    settings = {"rows": rows.rows, "held_out_rows": tested, "held_out_correlation": round(correlation, 3)}
    table = _lexicon(ratios, replace(source, trust=trust), settings)
    note(f"{name}: {len(table):,} terms from {rows.rows:,} texts, labelled {rows.lowest:g} to {rows.highest:g}")
    note(f"on {tested:,} held-out rows: correlation {correlation:.2f}, trust {trust:g}")
    if not predicts:
        note("it predicts them no better than chance, so `fuse` gives it no weight; more rows may help")
    if output is not None:
        write_lexicon(table, output, to)
    return table


def _check(rows: StoredRows, name: str) -> None:
    if rows.rows < MIN_ROWS:
        raise LexfuseError(f"{name}: has {rows.rows} labelled texts; give at least {MIN_ROWS}, or better hundreds")
    check_labels_differ(rows.lowest, rows.highest, name)


def _lexicon(ratios: pl.DataFrame, source: Source, settings: dict[str, Any]) -> pa.Table:
    columns = ratios.select("word", lexicon=pl.lit(source.name), label=pl.concat_list("value"), wildcard=False)
    return with_provenance(columns.to_arrow().cast(CONVERTED), Provenance("converted", (source,), settings))


def _correlation(held_out: list[tuple[pl.DataFrame, pl.DataFrame]], rules: Rules) -> float:
    polarities = [
        Scorer(ratios.with_columns(wildcard=False), Settings(rules))(held["text"])["polarity"].fill_null(0)
        for ratios, held in held_out
    ]
    return agreement(np.concatenate(polarities), np.concatenate([held["label"] for _, held in held_out]))


def _trust(
    source: Source, held_out: list[tuple[pl.DataFrame, pl.DataFrame]], general: pa.Table, language: str
) -> float:
    fixed = default_trust(provenance_of(general).sources)
    # Longer than any other lexicon's name, so that it is none of them.
    source = replace(source, name="+".join(["induced", *fixed]))
    trials = [
        Trial(Pooling(vocabulary_of(read_lexica([general, _lexicon(ratios, source, {})])), language), [held])
        for ratios, held in held_out
        if len(ratios) and len(held)
    ]
    rows = sum(trial.rows for trial in trials)
    return fit_trust(trials, {**fixed, source.name: DEFAULT_TRUST}, fixed, rows)[source.name]
