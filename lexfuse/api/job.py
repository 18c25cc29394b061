"""From `score`'s arguments to its job."""

from lexfuse.api.scorer import scorer
from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.lexicon.loaded import Lexica
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.scoring.job import Job
from lexfuse.scoring.options import TextOptions
from lexfuse.scoring.scorer import Scorer


def job_of(
    lexicon: Lexica | Scorer | None, model: StrPath | None, explain: bool, options: ReadOptions, text: TextOptions
) -> Job:
    if model is None:
        chosen = compiled(lexicon, text, options, explain)
        return Job(chosen.signature, chosen)
    if names_lexicon(lexicon) or _has_settings(text, options, explain):
        raise LexfuseError("--model scores without a lexicon or text rules; leave out either it or them")
    from lexfuse.authorship.saved import load_model

    loaded = load_model(model)
    return Job(loaded.signature, model=loaded)


def compiled(lexicon: Lexica | Scorer | None, text: TextOptions, options: ReadOptions, explain: bool = False) -> Scorer:
    if not isinstance(lexicon, Scorer):
        return scorer(lexicon, explain=explain, options=options, **vars(text))
    if _has_settings(text, options, explain):
        raise LexfuseError("a compiled scorer has its settings already; give them to `lexfuse.scorer`")
    return lexicon


def names_lexicon(lexicon: Lexica | Scorer | None) -> bool:
    return bool(lexicon) if isinstance(lexicon, list | tuple) else lexicon is not None


def _has_settings(text: TextOptions, options: ReadOptions, explain: bool) -> bool:
    return explain or text != TextOptions() or options != DEFAULTS
