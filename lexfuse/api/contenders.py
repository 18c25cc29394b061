"""The lexica that `bench` compares, each joined to its scorer."""

from lexfuse.api.scorer import scorer_of
from lexfuse.data import bundle_of, in_language
from lexfuse.errors import LexfuseError
from lexfuse.evaluation.contenders import entrants, vectors_of
from lexfuse.evaluation.protocol import Contender
from lexfuse.lexicon.loaded import LexiconLike
from lexfuse.lexicon.loading import lexica_of_table, load_lexica
from lexfuse.lexicon.options import ReadOptions
from lexfuse.lexicon.read import read_lexica
from lexfuse.scoring.options import TextOptions


def contenders(
    lexica: list[LexiconLike], restrict_to: str | None, options: ReadOptions, text: TextOptions
) -> list[Contender]:
    """A bundle brings its sources along."""
    if text.override:
        raise LexfuseError("--override: sets polarities, and bench needs whole labels; edit the lexicon instead")
    named = [in_language(each, text.bundle_language) for each in lexica]
    sources = [source for each in named if bundle_of(each) for source in lexica_of_table(read_lexica(each))]
    found = entrants(load_lexica([*named, *sources], options), restrict_to, text.plain)
    return [Contender(scorer_of([each], text), vectors_of(each)) for each in found]
