"""The lexica that `bench` compares, each joined to its scorer."""

from dataclasses import replace
from typing import TYPE_CHECKING

from lexfuse.api.job import compiled
from lexfuse.api.scorer import as_list, scorer_of
from lexfuse.data import bundle_of, in_language
from lexfuse.errors import WrongUsage
from lexfuse.evaluation.contenders import entrants, vectors_of
from lexfuse.lexicon.loaded import Lexica
from lexfuse.lexicon.loading import lexica_of_table, load_lexica
from lexfuse.lexicon.options import ReadOptions
from lexfuse.lexicon.read import read_lexica
from lexfuse.scoring.options import TextOptions
from lexfuse.scoring.scorer import Scorer

if TYPE_CHECKING:
    from lexfuse.evaluation.protocol import Contender


def scorers_apart(lexicon: Lexica | Scorer | None, options: ReadOptions, text: TextOptions) -> dict[str, Scorer]:
    """Each lexicon as `score` would use it by itself."""
    together = compiled(lexicon, text, options)
    together.check_polarity("name its sides with --positive and --negative")
    if len(together.lexica) == 1:
        return {together.lexicon.name: together}
    pairs = zip(together.lexica, together.layers, strict=True)
    return {each.name: Scorer(each, replace(together.settings, rules=layer.rules)) for each, layer in pairs}


def contenders(
    lexicon: Lexica | Scorer | None, restrict_to: str | None, options: ReadOptions, text: TextOptions
) -> "list[Contender]":
    """A bundle brings its sources along."""
    if text.override or isinstance(lexicon, Scorer):
        raise WrongUsage("a folder's benchmark needs whole lexica; with --override or a scorer, name one file")
    from lexfuse.evaluation.protocol import Contender

    named = [in_language(each, text.bundle_language) for each in as_list(lexicon)]
    sources = [source for each in named if bundle_of(each) for source in lexica_of_table(read_lexica(each))]
    found = entrants(load_lexica([*named, *sources], options), restrict_to, text.plain)
    return [Contender(scorer_of([each], text), vectors_of(each)) for each in found]
