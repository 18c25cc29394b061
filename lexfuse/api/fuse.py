import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lexfuse.corpus.options import CorpusOptions
from lexfuse.errors import LexfuseError
from lexfuse.files import StrPath, check_output
from lexfuse.fusion import baselines
from lexfuse.fusion.evidence import DEFAULT_TRUST, Evidence, anchor, gather_evidence
from lexfuse.fusion.options import MODELS
from lexfuse.fusion.pooling import Phrases, pool
from lexfuse.fusion.posterior import Posterior, fused_table, polarity_of
from lexfuse.fusion.views import Vocabulary, vocabulary_of
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.lexicon.provenance import Provenance, Source
from lexfuse.lexicon.read import LexiconSource, as_sources, read_lexica
from lexfuse.lexicon.scales import Floats
from lexfuse.lexicon.schema import provenance_of, with_provenance
from lexfuse.lexicon.write import check_target, write_lexicon
from lexfuse.progress import Progress, no_progress
from lexfuse.text.rules import DEFAULT_LANGUAGE, Rules, known_languages, load_rules

note = logging.getLogger("lexfuse").info

MAX_TRUST = 1000


def fuse(
    sources: LexiconSource | Iterable[LexiconSource] = "bundled",
    *,
    model: str = MODELS[0],
    seed: int = 0,
    gpu: bool = False,
    trust: Mapping[str, float] | None = None,
    calibrate: Any = None,
    label_field: str = "label",
    language: str | None = None,
    output: StrPath | None = None,
    to: str | None = None,
    report: StrPath | None = None,
    options: ReadOptions = DEFAULTS,
    corpus_options: CorpusOptions | None = None,
    progress: Progress = no_progress,
) -> pa.Table:
    """Fuse lexica into one table of polarities.

    `trust` sets the weight of lexica by name, and `calibrate` fits the others' to one labelled corpus or to a list.
    `language` lets lexica of different languages be fused, and names the language of the result.
    """
    sources = as_sources(sources) or ["bundled"]
    corpora = [] if calibrate is None else list(calibrate) if isinstance(calibrate, list | tuple) else [calibrate]
    _check_choices(model, gpu, bool(trust or corpora))
    if output is not None:
        check_target(output, to, [*sources, *corpora, options.format])
    check_output(report, [*sources, *corpora, options.format])
    converted = read_lexica(sources, options)
    language = _language(provenance_of(converted).sources, language)
    vocabulary = vocabulary_of(converted)
    used = [view.source for view in vocabulary.views]

    if model == "anchored":
        rules = load_rules(language) if language in known_languages() else Rules()
        stated = _stated_trust(used, trust or {})
        evidence = gather_evidence(vocabulary, _starting_trust(used, stated), language, rules)
        phrases = Phrases(vocabulary, rules)
        if corpora:
            free = np.array([source.name not in stated for source in used])
            labelled = _labelled(corpora, corpus_options or CorpusOptions(), label_field)
            evidence = replace(evidence, trust=_calibrated(vocabulary, evidence, phrases, rules, labelled, free))
        used = [replace(source, trust=float(weight)) for source, weight in zip(used, evidence.trust, strict=True)]
        note("trust: " + ", ".join(f"{source.name}={source.trust:g}" for source in used))
        posterior = _trained(vocabulary, (evidence, phrases), seed, gpu, progress)
    elif model == "paper":
        posterior = _trained(vocabulary, None, seed, gpu, progress)
    else:
        posterior = getattr(baselines, model)(vocabulary)

    settings = {"model": model, "language": language, **posterior.settings}
    if corpora:
        settings["calibrated_on"] = [Path(each).name if isinstance(each, str | Path) else "a table" for each in corpora]
    fused = with_provenance(fused_table(vocabulary, posterior), Provenance("fused", tuple(used), settings))
    training = f", {settings['steps']} steps, ELBO {settings['elbo'][-1]:,.0f}" if "elbo" in settings else ""
    note(f"fused {len(fused):,} words with the {model} model{training}")
    if output is not None:
        write_lexicon(fused, output, to)
    if report is not None:
        from lexfuse.report.page import write_report

        write_report(fused, report)
    return fused


def _check_choices(model: str, gpu: bool, weighted: bool) -> None:
    if model not in MODELS:
        raise LexfuseError(f"--model {model}: is not a fusion model; choose from {', '.join(MODELS)}")
    if weighted and model != "anchored":
        raise LexfuseError(f"--model {model}: has no trust to set; leave out --model, or --trust and --calibrate")
    if gpu:
        from lexfuse.fusion.device import choose_device

        choose_device(gpu)


def _language(sources: Sequence[Source], chosen: str | None) -> str:
    spoken = {source.language: source.name for source in sources if source.language}
    if len(spoken) > 1 and not chosen:
        examples = ", ".join(f"{name} is {language}" for language, name in spoken.items())
        raise LexfuseError(f"the lexica are in different languages ({examples}); to fuse them anyway, give --language")
    return (chosen or next(iter(spoken), DEFAULT_LANGUAGE)).lower()


def _stated_trust(sources: Sequence[Source], trust: Mapping[str, float]) -> dict[str, float]:
    names = {source.name.lower(): source.name for source in sources}
    for name, weight in trust.items():
        if name.lower() not in names:
            raise LexfuseError(
                f"--trust {name}: no such lexicon is being fused; name one of {', '.join(names.values())}"
            )
        if math.isnan(weight) or not 0 <= weight <= MAX_TRUST:
            raise LexfuseError(f"--trust {name}={weight:g}: is out of range; give a weight from 0 to {MAX_TRUST}")
    return {names[name.lower()]: weight for name, weight in trust.items()}


def _starting_trust(sources: Sequence[Source], stated: Mapping[str, float]) -> Floats:
    defaults = {source.name: DEFAULT_TRUST if source.trust is None else source.trust for source in sources}
    return np.array(list({**defaults, **stated}.values()), dtype=float)


def _labelled(corpora: Sequence[Any], options: CorpusOptions, label_field: str) -> list[Any]:
    from lexfuse.adaptation.labelled import read_training_rows

    return [read_training_rows(corpus, options, label_field) for corpus in corpora]


def _calibrated(
    vocabulary: Vocabulary,
    evidence: Evidence,
    phrases: Phrases,
    rules: Rules,
    labelled: Sequence[Any],
    free: np.ndarray,
) -> Floats:
    import polars as pl

    from lexfuse.adaptation.trust import fit_trust, sample_of
    from lexfuse.scoring.scorer import Scorer, Settings

    entries = pl.DataFrame({"word": vocabulary.words, "wildcard": vocabulary.wildcard, "value": 1.0})
    scorer, anchors = Scorer(entries, Settings(rules)), [anchor(view) for view in vocabulary.views]

    def values_at(trust: Floats) -> Floats:
        return polarity_of(pool(replace(evidence, trust=trust), anchors, phrases).beta)

    return fit_trust([sample_of(rows, scorer) for rows in labelled], values_at, evidence.trust, free)


def _trained(
    vocabulary: Vocabulary, extras: tuple[Evidence, Phrases] | None, seed: int, gpu: bool, progress: Progress
) -> Posterior:
    from lexfuse.fusion import models
    from lexfuse.fusion.device import choose_device

    run = models.Run(seed, choose_device(gpu), progress)
    return models.anchored(vocabulary, *extras, run) if extras else models.paper(vocabulary, run)
