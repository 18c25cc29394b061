import json
import logging
import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import chain
from typing import Any

import polars as pl
import pyarrow as pa

from lexfuse.analysis.shifts import Part, part_of, word_shift
from lexfuse.api.scorer import as_list, scorer
from lexfuse.api.summarize import check_results
from lexfuse.corpus.batch import Request
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.read import Reading
from lexfuse.corpus.writers import write_finished
from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.progress import Progress, no_progress
from lexfuse.report.shift import SIDES_KEY, headline, plot_shift
from lexfuse.scoring.job import SIGNATURE_KEY
from lexfuse.scoring.scorer import Scorer

note = logging.getLogger("lexfuse").info

FORMAT = {"lexfuse_format": "shift 1"}


def shift(
    a: Any,
    b: Any = None,
    lexicon: Any = None,
    *,
    by: str | None = None,
    between: Sequence[Any] | None = None,
    text_field: str | None = None,
    plot: StrPath | None = None,
    top: int = 20,
    output: StrPath | None = None,
    to: str | None = None,
    options: ReadOptions = DEFAULTS,
    corpus_options: CorpusOptions | None = None,
    progress: Progress = no_progress,
    **text_options: Any,
) -> pa.Table:
    """Every matched word's `contribution` to B's mean polarity less A's, the largest first.

    A corpus is a path, a table, a frame or a list of strings. Give two, or one with `by`, a field that has two values
    or whose two are named in `between`. `top` is the number of words in the plot.
    """
    if (b is None) == (by is None) or (between is not None and by is None):
        raise LexfuseError("give two corpora, or one with --by FIELD and perhaps --between A B")
    chosen = None if between is None else [each if isinstance(each, str) else json.dumps(each) for each in between]
    if chosen is not None and not len(chosen) == len(set(chosen)) == 2:
        raise LexfuseError(f"--between {' '.join(chosen)}: needs two different values of {by!r}")
    if top < 1:
        raise LexfuseError(f"--top {top}: shows no word; give 1 or more")
    compiled, signature = _explaining(lexicon, options, text_options)
    settings = corpus_options or CorpusOptions()
    request = Request(text_field or settings.text_field or "text", (by,) if by else ())

    def reading(corpus: Any, name: str) -> Reading[Part]:
        def work(frame: pl.DataFrame, rows: object) -> Part:
            return part_of(frame, compiled, by or name, chosen, is_field=bool(by))

        return Reading(_sources(corpus, request.text or "text"), request, settings, work, progress)

    corpora = [a] if by else [a, b]
    names = _names(corpora)
    readings = list(map(reading, corpora, names))
    inputs = [source.content for each in readings for source in each.inputs]
    check_results(output, to, plot, [*corpora, *inputs, *as_list(lexicon), *text_options.values()])
    words, *sides = word_shift(chain(*readings), chosen if by else names, names[0], by)
    named = [asdict(side) | ({"name": f"{by} = {side.name}"} if by else {}) for side in sides]
    table = words.to_arrow().replace_schema_metadata(FORMAT | {SIGNATURE_KEY: signature, SIDES_KEY: json.dumps(named)})
    if skipped := sum(each.totals.skipped for each in readings):
        note(f"Bad rows skipped: {skipped:,}")
    for line in [*headline(table), signature]:
        note(line)
    if plot is not None:
        plot_shift(table, top, signature, plot)
    if output is not None:
        write_finished(table, output, to)
    return table


def _explaining(lexicon: Any, options: ReadOptions, text_options: dict[str, Any]) -> tuple[Scorer, str]:
    """The parts are the values that `score --explain` lists, so they add up to the very polarity that it gives."""
    if isinstance(lexicon, Scorer) and text_options:
        raise LexfuseError("a compiled scorer has its settings already; give them to `lexfuse.scorer`")
    given = lexicon if isinstance(lexicon, Scorer) else scorer(lexicon, explain=True, options=options, **text_options)
    if len(given.lexica) > 1:
        names = ", ".join(each.name for each in given.lexica)
        raise LexfuseError(f"a shift is under one lexicon, not {names}; choose one, or fuse them")
    explaining = given if given.settings.explain else Scorer(given.lexica, replace(given.settings, explain=True))
    return explaining, given.signature


def _sources(corpus: Any, text_field: str) -> list[Any]:
    """As in `score`, a string by itself is a path, and strings in a list are texts."""
    if not isinstance(corpus, list | tuple | pl.Series):
        return [corpus]
    if any(isinstance(each, os.PathLike) for each in corpus):
        return list(corpus)
    return [pl.Series(text_field, corpus, pl.String, strict=False).to_frame()]


def _names(corpora: Sequence[Any]) -> list[str]:
    names = [
        os.fsencode(corpus).decode("utf-8", "backslashreplace") if isinstance(corpus, str | os.PathLike) else letter
        for corpus, letter in zip(corpora, ("corpus A", "corpus B"), strict=False)
    ]
    names = ["standard input" if name == "-" else name for name in names]
    return names if len(set(names)) == len(names) else [names[0], f"{names[1]} again"]
