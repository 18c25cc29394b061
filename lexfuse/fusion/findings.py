"""What a fusion learned about each source, as it is stored, and in words."""

from dataclasses import dataclass, field

from lexfuse.lexicon.provenance import Provenance

# A short list may well hold just the words on which its author disagrees with everybody.
MIN_SHARED = 30
# Smaller departures from a scale as it is written are not worth a remark.
NOTABLE_SHIFT, NOTABLE_BEND = 0.15, 1.15
GOOD, FAIR, LOW_TRUST = 0.6, 0.4, 0.5


@dataclass(frozen=True)
class Finding:
    name: str
    trust: float
    origin: str = "learned"  # Of the trust: learned, assumed, stated or calibrated.
    role: str = "judged"  # Or unjudged, witness, revision or pins.
    shared: int = 0  # The words that it shares with the witness,
    agreement: float = 0.0  # and their correlation.
    direction: int = 1  # As the witness suggests: -1 reversed, 0 noise.
    shift: float = 0.0  # The neutral point on the rescaled scale,
    neutral: float = 0.0  # and on the source's own.
    strength: float = 1.0
    bend: float = 1.0
    silence: float = 1.0
    copies: list[str] = field(default_factory=list)
    disputed_by: str = ""  # What it is at odds with, where nothing shows which of the two is wrong.

    def in_words(self) -> str:
        return "; ".join([*self._standing(), *self._scale(), *self._copying(), *self._remedy()])

    def _standing(self) -> list[str]:
        evidence = f"{self.agreement:.2f} on {self.shared:,} words"
        if self.origin == "stated" and not self.trust:
            return ["left out"]
        if self.role == "pins":
            return ["holds its words at zero"]
        if self.role == "revision":
            return [f"has {self.trust / (1 + self.trust):.0%} of the say on its words, and is taken as written"]
        if self.role == "witness":
            return ["stands in as the witness, and is trusted as far as the best of the others"]
        if self.disputed_by:
            doubt = f"taken as written, though it does not agree with {self.disputed_by} ({evidence})"
            return [doubt, "check whether one is reversed, noise or in another language"]
        if self.role == "unjudged":
            reason = ", as it shares too few words with the witness to be judged" if self.shared else ""
            return [f"taken as written{reason}"]
        if self.direction == 1:
            return [f"agrees {_how_well(self.agreement)} with the witness ({evidence}){self._surprise()}"]
        looks = f"looks {'reversed' if self.direction else 'like noise'} (agreement with the witness {evidence})"
        if self.origin == "stated":
            return [f"{looks}, but is taken as written"]
        return [f"{looks}, and is {'turned round' if self.direction else 'set aside'}"]

    def _surprise(self) -> str:
        """Why trust and agreement are at odds."""
        if self.origin != "learned" or self.copies:
            return ""
        if self.agreement >= GOOD and self.trust < LOW_TRUST:
            return ", but adds little to the others"
        return ", but adds to the others" if self.agreement < FAIR and self.trust >= LOW_TRUST else ""

    def _scale(self) -> list[str]:
        remarks = []
        if abs(self.shift) > NOTABLE_SHIFT:
            remarks.append(f"its neutral point is near {self.neutral:.2g}, and is moved to zero")
        if not 1 / NOTABLE_BEND < self.bend < NOTABLE_BEND:
            remarks.append(f"its mild labels count for {'less' if self.bend > 1 else 'more'} than they say")
        return remarks

    def _copying(self) -> list[str]:
        is_shared = self.copies and self.trust and self.origin != "stated"
        return [f"is much the same as {' and '.join(self.copies)}, so they share one say"] if is_shared else []

    def _remedy(self) -> list[str]:
        is_overruled = self.role == "judged" and self.direction != 1 and self.origin != "stated"
        return [f"--trust {self.name}=1 would take it as written"] if is_overruled else []


def _how_well(agreement: float) -> str:
    return "well" if agreement >= GOOD else "fairly well" if agreement >= FAIR else "poorly"


def findings_of(provenance: Provenance) -> list[Finding]:
    return [Finding(**each) for each in provenance.settings.get("findings", [])]


def about_the_witness(provenance: Provenance) -> str:
    name = provenance.settings.get("witness")
    if any(each.role == "witness" for each in findings_of(provenance)):
        return f"no view learned from text fits these sources, so they are judged against {name}, the most typical"
    if name and provenance.settings["language"] != "en":
        return (
            f"the sources are judged against a witness: {name.partition('@')[0]}, whose word values a model estimated"
        )
    if name:
        return "the sources are judged against a witness: word values learned from text, which copied none of them"
    return (
        "the sources are not judged: that takes a view learned from text that knows their words, or three that overlap"
    )


def explanation(provenance: Provenance) -> list[str]:
    """The lines that `fuse` prints."""
    findings = findings_of(provenance)
    lines = [f"{each.name}: trust {each.trust:g} ({each.origin}); {each.in_words()}" for each in findings]
    key = ["trust is the weight of a source's vote: 1 is usual, and 0 is no say"] if len(findings) > 1 else []
    return [about_the_witness(provenance), *key, *lines] if findings else []
