from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import pyarrow as pa

from lexfuse.adaptation.induction import Induction
from lexfuse.adaptation.sample import sample_of
from lexfuse.api.arguments import Corpus, reading_of
from lexfuse.corpus.labelled import MissingCodes, corpus_name, labelled_batches, training_corpora
from lexfuse.corpus.options import CorpusOptions
from lexfuse.data import bundle_of, bundled_fusion
from lexfuse.errors import WrongUsage
from lexfuse.io.files import StrPath
from lexfuse.lexicon.read import LexiconSource, as_sources, read_table
from lexfuse.lexicon.schema import provenance_of
from lexfuse.lexicon.write import check_target, write_lexicon
from lexfuse.progress import Progress, no_progress
from lexfuse.scoring.routing import foreign_language
from lexfuse.text.codes import language_code
from lexfuse.text.rules import DEFAULT_LANGUAGE


def induce(
    corpus: Corpus,
    *,
    label_field: str = "label",
    text_field: str | None = None,
    missing: MissingCodes = None,
    beside: LexiconSource | Iterable[LexiconSource] = "bundled",
    method: Literal["ridge", "ratio"] = "ridge",
    language: str | None = None,
    name: str | None = None,
    output: StrPath | None = None,
    to: str | None = None,
    corpus_options: CorpusOptions | None = None,
    progress: Progress = no_progress,
) -> pa.Table:
    """Learn a lexicon from texts with ordered labels: a file, a table, a dataset's train split, or a list of them.

    Values start from the lexica `beside`, and move as far as the labels insist. Each corpus of a list may have a scale
    of its own. `method="ratio"` gives each term its log-count ratio instead.

    >>> railway = lexfuse.induce("examples/posts.csv", label_field="label", name="railway")
    >>> lexfuse.info(railway)["lexicon"].to_pylist()
    ['railway']
    >>> adapted = lexfuse.fuse(["bundled", railway])  # doctest: +SKIP
    """
    if method not in ("ridge", "ratio"):
        raise WrongUsage(f"--method {method}: is not a way to induce a lexicon; choose ridge or ratio")
    corpora, others = training_corpora(corpus), as_sources(beside) or ["bundled"]
    if output is not None:
        check_target(output, to, [*corpora, *others])
    options = reading_of(corpus_options, text_field)
    sample = sample_of([labelled_batches([each], options, label_field, missing=missing) for each in corpora])
    language = language and (language_code(language) or language.lower())
    if not language and all(isinstance(each, str) and each == "bundled" for each in others):
        language = foreign_language(sample.rows["text"])
    general = _fusion(others, language)
    language = language or provenance_of(general).settings.get("language", DEFAULT_LANGUAGE)
    name = name or (Path(output).stem if output not in (None, "-") else "domain")
    table = Induction(sample, corpus_name(corpora), general, language, method).lexicon(name, progress)
    if output is not None:
        write_lexicon(table, output, to)
    return table


def _fusion(sources: list[LexiconSource], language: str | None) -> pa.Table:
    if len(sources) > 1 or not (bundle := bundle_of(sources[0])):
        from lexfuse.api.fuse import fuse

        return fuse(sources, language=language)
    if sources[0] != "bundled" or not language:
        return read_table(bundle)
    # A language without a bundle starts from nothing.
    return read_table(own) if (own := bundled_fusion(language)) else read_table(bundle).slice(0, 0)
