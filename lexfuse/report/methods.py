"""A paragraph for a paper's methods section, and its references."""

import logging
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from lexfuse import __version__
from lexfuse.analysis.signed import Signed
from lexfuse.data import bundle_of
from lexfuse.io.printable import printable
from lexfuse.lexicon import works
from lexfuse.lexicon.loaded import Lexicon
from lexfuse.lexicon.provenance import Credit, Provenance, Source
from lexfuse.lexicon.signature import signature
from lexfuse.report.references import References
from lexfuse.scoring.bundled import bundled_lexicon
from lexfuse.scoring.scorer import digest

note = logging.getLogger("lexfuse").info

_PLURALS = {"lexicon": "lexica", "corpus": "corpora", "model": "models"}
_WIDTH = 100


class Methods:
    def __init__(self) -> None:
        self.sentences: list[str] = []
        self.references = References()

    def written(self, bibtex: bool) -> str:
        if bibtex:
            return self.references.as_bibtex()
        lines = textwrap.wrap(
            printable(" ".join(self.sentences)), _WIDTH, break_long_words=False, break_on_hyphens=False
        )
        return "\n".join([*lines, "", "References", "", self.references.as_text()])

    @classmethod
    def of_lexica(cls, lexica: Sequence[Lexicon]) -> "Methods":
        methods = cls()
        methods.sentences.append(f"Texts were scored with {methods._lexfuse(__version__)}.")
        for lexicon in lexica:
            methods._describe(f"{lexicon.name}@{digest(lexicon)}", lexicon.provenance)
            if lexicon.provenance:
                methods.sentences.append(f"Its signature is {signature(lexicon.provenance)}.")
        return methods

    @classmethod
    def of_scores(cls, signed: Signed) -> "Methods":
        methods = cls()
        scored = f"Texts were scored with {methods._lexfuse(''.join(signed.stated('lexfuse')[:1]))}"
        if signed.stated("model"):
            after = methods.references.cited(works.INTERSUBJECTIVITY, "authors' own use of words")
            methods.sentences.append(f"{scored}, by a rating model whose design is after work on {after}.")
        else:
            methods.sentences.append(f"{scored}, {_scoring(signed)}.")
        for named in signed.stated("lexicon"):
            provenance = signed.provenances.get(named.rpartition("@")[0]) or _bundled(named)
            methods._describe(named, provenance)
            if provenance is None:
                note(
                    f"The scores do not record what {named} was made from; for that, run `lexfuse cite` on the lexicon"
                )
        if signed.stated("categories"):
            methods.sentences.append("A category's score is its words' share of the tokens, and a rating's their mean.")
        if signed.stated("override"):
            methods.sentences.append("Some words' values were overridden.")
        methods.sentences.append(f"The run's signature is {signed.signature}.")
        return methods

    def _lexfuse(self, version: str) -> str:
        return self.references.cited(replace(works.LEXFUSE, version=version), f"lexfuse {version}".strip())

    def _describe(self, named: str, provenance: Provenance | None) -> None:
        if provenance is None:
            self.sentences.append(f"The lexicon was {named}.")
            return
        sources = [each for each in provenance.sources if each.trust != 0]
        cited = [self.references.cited(_credit(each)) for each in sources]
        if provenance.kind == "fused":
            self.sentences.append(f"The lexicon {named} {self._fusion(provenance)} {_listed(cited)}.")
        else:
            self.sentences += [f"The lexicon was {self.references.cited(_credit(each), named)}." for each in sources]
        told: dict[tuple[Credit, ...], list[str]] = {}
        for source in sources:
            # What is cited already as a source of the fusion needs no second mention.
            if credits := tuple(each for each in source.built_from if each.name not in {s.name for s in sources}):
                told.setdefault(credits, []).append(source.name)
        for credits, names in told.items():
            self.sentences.append(f"The values of {_listed(names)} were derived from {self._made_from(credits)}.")
        if rated := provenance.settings.get("calibrated_on"):
            self.sentences.append(f"It was calibrated on {_listed(list(map(str, rated)))}.")

    def _fusion(self, provenance: Provenance) -> str:
        model, cited = provenance.settings.get("model"), self.references.cited
        if model == "mean":
            return "is the average of"
        if model == "anchored":
            weighing = f"that uses word frequencies from {cited(works.WORDFREQ)}"
            return f"was fused by a variant of {cited(works.SENTIVAE)} {weighing}. Its sources are"
        return f"was fused by {cited(works.SENTIMERGE if model == 'sentimerge' else works.SENTIVAE)}. Its sources are"

    def _made_from(self, credits: Sequence[Credit]) -> str:
        kinds = {kind: [self.references.cited(each) for each in credits if each.kind == kind] for kind in _PLURALS}
        return "; ".join(
            f"the {_PLURALS[kind] if len(cited) > 1 else kind} {_listed(cited)}"
            for kind, cited in kinds.items()
            if cited
        )


def _scoring(signed: Signed) -> str:
    has_rules = any(name != "plain" for name in signed.stated("rules"))
    adjusted = "adjusts them for negation, intensity and other context, " * has_rules
    divisor = "matches" if signed.stated("average") == ["matched"] else "tokens"
    return f"which looks up their words' values in a lexicon, {adjusted}and averages them over the number of {divisor}"


def _bundled(named: str) -> Provenance | None:
    """What this release bundles under that name, if its words and values are the very same."""
    name, _, hashed = named.rpartition("@")
    lexicon = bundled_lexicon(path) if (path := bundle_of(name)) else None
    return lexicon.provenance if lexicon and digest(lexicon) == hashed else None


def _credit(source: Source) -> Credit:
    version = source.sha256 and f"sha256:{source.sha256[:8]}"
    return Credit("lexicon", source.name, source.citation, source.licence, version, source.url)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
