from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal

import polars as pl
import pyarrow as pa

from lexfuse.adaptation.category_induction import CategoryInduction, categorised_sample
from lexfuse.adaptation.induction import Induction
from lexfuse.adaptation.sample import sample_of
from lexfuse.api.arguments import Corpus, reading_of
from lexfuse.corpus.categorised import are_categories, field_names_in
from lexfuse.corpus.labelled import MissingCodes, corpus_name, training_corpora, with_ordered_labels
from lexfuse.corpus.options import CorpusOptions
from lexfuse.corpus.read import read_fields
from lexfuse.data import EMOTIONS, bundle_of, bundled_fusion
from lexfuse.errors import WrongUsage
from lexfuse.io.files import StrPath
from lexfuse.lexicon.loaded import Lexicon
from lexfuse.lexicon.loading import load_lexica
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
    label_field: str | Sequence[str] = "label",
    categories: bool = False,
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
    """Learn a lexicon from labelled texts: a file, a table, a dataset's train split, or a list of them.

    Values start from the lexica `beside`, and move as far as the labels insist. Each corpus of a list may have a scale
    of its own. `method="ratio"` gives each term its log-count ratio instead.

    Labels that are names or lists of names give a lexicon of categories, and so do several `label_field`s that hold 0
    and 1. `categories=True` takes numbers for categories too.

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
    fields, origin = field_names_in(label_field), corpus_name(corpora)
    read = [read_fields([each], fields, options) for each in corpora]
    if not (categories := categories or len(fields) > 1):
        categories, read = _peeked(read, fields[0])
    if categories and method != "ridge":
        raise WrongUsage(f"--method {method}: needs ordered labels, and these are categories; leave it out")
    if categories:
        sample, names = categorised_sample(read, fields, missing, origin)
    else:
        named = zip(read, (corpus_name([each]) for each in corpora), strict=True)
        sample = sample_of([with_ordered_labels(*each, fields[0], (), missing) for each in named])
    language = language and (language_code(language) or language.lower())
    if not language and all(isinstance(each, str) and each == "bundled" for each in others):
        language = foreign_language(sample.rows["text"])
    general = _fusion(["bundled"] if categories else others, language)
    language = language or provenance_of(general).settings.get("language", DEFAULT_LANGUAGE)
    name = name or (Path(output).stem if output not in (None, "-") else "domain")
    if categories:
        beside_it = _with_categories(others, language)
        table = CategoryInduction(sample, names, origin, general, beside_it, language).lexicon(name, progress)
    else:
        table = Induction(sample, origin, general, language, method).lexicon(name, progress)
    if output is not None:
        write_lexicon(table, output, to)
    return table


def _peeked(read: list[Iterator[pl.DataFrame]], field: str) -> tuple[bool, list[Iterator[pl.DataFrame]]]:
    """Whether the first labels that tell are categories, and the batches as if none had been looked at."""
    again: list[Iterator[pl.DataFrame]] = []
    for batches in read:
        seen = []
        for batch in batches:
            seen.append(batch)
            if (answer := are_categories(batch[field])) is not None:
                return answer, [*again, chain(seen, batches), *read[len(again) + 1 :]]
        again.append(iter(seen))
    return False, again


def _with_categories(sources: list[LexiconSource], language: str) -> list[Lexicon]:
    """For categories, `bundled` stands for the emotions, which are English."""
    own = [each for each in sources if not bundle_of(each)]
    bundled = [EMOTIONS] * (len(own) < len(sources) and language == "en")
    return load_lexica([*own, *bundled], categories=True)


def _fusion(sources: list[LexiconSource], language: str | None) -> pa.Table:
    if len(sources) > 1 or not (bundle := bundle_of(sources[0])):
        from lexfuse.api.fuse import fuse

        return fuse(sources, language=language)
    if sources[0] != "bundled" or not language:
        return read_table(bundle)
    # A language without a bundle starts from nothing.
    return read_table(own) if (own := bundled_fusion(language)) else read_table(bundle).slice(0, 0)
