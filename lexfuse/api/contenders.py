"""The lexica that `bench` compares, each joined to its scorer."""

from typing import Any

from lexfuse.api.scorer import digest, fusion_name, is_bundled, overrides_of, signature
from lexfuse.data import BUNDLED_FUSION
from lexfuse.errors import LexfuseError
from lexfuse.evaluation.contenders import Entrant, entrants
from lexfuse.evaluation.protocol import Contender
from lexfuse.lexicon.options import ReadOptions
from lexfuse.lexicon.read import read_fused_apart
from lexfuse.scoring.options import TextOptions
from lexfuse.scoring.scorer import Scorer, Settings


def contenders(lexica: list[Any], restrict_to: str | None, options: ReadOptions, text: TextOptions) -> list[Contender]:
    if text.override:
        raise LexfuseError("--override: sets polarities, and bench needs whole labels; edit the lexicon instead")
    fusions, converted = read_fused_apart([*(BUNDLED_FUSION for each in lexica if is_bundled(each)), *lexica], options)
    named = [(fusion_name(file), table) for table, file in fusions]
    return [_contender(each, text) for each in entrants(named, converted, restrict_to)]


def _contender(entrant: Entrant, text: TextOptions) -> Contender:
    rules = text.rules_for(entrant.language)
    scorer = Scorer(entrant.entries, Settings(rules, text.average, text.numbers))
    cited = signature(
        [f"lexicon:{entrant.name}@{digest(entrant.entries)}|rules:{rules.name}"], text, overrides_of(text)
    )
    rows = {entrant.name + ending: vectors for ending, vectors in entrant.rows.items()}
    return Contender(scorer, rows, entrant.is_source, cited)
