import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from lexfuse.corpus.options import CorpusOptions
from lexfuse.errors import LexfuseError
from lexfuse.fusion import baselines, models
from lexfuse.fusion.device import choose_device
from lexfuse.fusion.evidence import default_trust
from lexfuse.fusion.options import MODELS
from lexfuse.fusion.pooling import Pooling
from lexfuse.fusion.posterior import fused_table
from lexfuse.fusion.views import vocabulary_of
from lexfuse.io.files import StrPath, check_outputs
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.lexicon.provenance import Provenance, Source
from lexfuse.lexicon.read import LexiconSource, as_sources, read_lexica
from lexfuse.lexicon.schema import provenance_of, with_provenance
from lexfuse.lexicon.write import check_target, write_lexicon
from lexfuse.progress import Progress, no_progress
from lexfuse.text.rules import DEFAULT_LANGUAGE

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
    _check_choices(model, bool(trust or corpora))
    run = models.Run(seed, choose_device(gpu), progress)
    if output is not None:
        check_target(output, to, [*sources, *corpora, options.format])
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise LexfuseError(f"--report {report}: is a web page; end its name in .html")
    check_outputs([report] if to == "lists" else [output, report], [*sources, *corpora, options.format])
    converted = read_lexica(sources, options)
    language = _language(provenance_of(converted).sources, language)
    vocabulary = vocabulary_of(converted)
    used = [view.source for view in vocabulary.views]

    if model == "anchored":
        stated = _stated_trust(used, trust or {})
        pooling = Pooling(vocabulary, language)
        weights = default_trust(used) | stated
        if corpora:
            from lexfuse.adaptation.trust import calibrated

            weights = calibrated(pooling, corpora, corpus_options or CorpusOptions(), label_field, weights, stated)
        used = [replace(source, trust=weights[source.name]) for source in used]
        note("trust: " + ", ".join(f"{name}={weight:g}" for name, weight in weights.items()))
        posterior = models.anchored(pooling, weights, run)
    elif model == "paper":
        posterior = models.paper(vocabulary, run)
    else:
        posterior = baselines.mean(vocabulary) if model == "mean" else baselines.sentimerge(vocabulary)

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


def _check_choices(model: str, weighted: bool) -> None:
    if model not in MODELS:
        raise LexfuseError(f"--model {model}: is not a fusion model; choose from {', '.join(MODELS)}")
    if weighted and model != "anchored":
        raise LexfuseError(f"--model {model}: has no trust to set; leave out --model, or --trust and --calibrate")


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
