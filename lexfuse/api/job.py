"""From `score`'s arguments to its job."""

from typing import Any

from lexfuse.api.scorer import scorer
from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.lexicon.options import ReadOptions
from lexfuse.scoring.job import Job
from lexfuse.scoring.options import TextOptions
from lexfuse.scoring.scorer import Scorer


def job_of(lexicon: Any, model: StrPath | None, explain: bool, options: ReadOptions, text: TextOptions) -> Job:
    has_settings = explain or text != TextOptions() or options != ReadOptions()
    if model is not None:
        if has_settings or not (lexicon is None or (isinstance(lexicon, list | tuple) and not lexicon)):
            raise LexfuseError("--model scores without a lexicon or text rules; leave out either it or them")
        from lexfuse.authorship.saved import load_model

        loaded = load_model(model)
        return Job(loaded.signature, model=loaded)
    if not isinstance(lexicon, Scorer):
        lexicon = scorer(lexicon, explain=explain, options=options, **vars(text))
    elif has_settings:
        raise LexfuseError("a compiled scorer has its settings already; give them to `lexfuse.scorer`")
    return Job(lexicon.signature, lexicon)
