"""A model-labelled list of stems and base forms, as all the words that it stands for."""

from itertools import islice

from tools.bundle.forms import WORDS, Forms

MAX_ENDING = 5
PHRASE_FORMS = 12
# A form is left out if the encoder is this sure of the opposite sign: "schmerzlos" is no "schmerz*".
CONTRARY = 0.1
CONFIRMING = 0.15


def spelled_out(listed: dict[str, float], forms: Forms, estimates: dict[str, float]) -> dict[str, float]:
    """What is listed as it stands beats a longer stem, that a shorter one, and that an inflection."""
    exact = {forms.spelled(term): value for term, value in listed.items() if not term.endswith("*")}
    values: dict[str, float] = {}
    for word, value in exact.items():
        if value and " " not in word:
            values |= {form: value for form in forms.inflected(word) if _is_like(estimates.get(form), value)}
    for term in sorted((term for term in listed if term.endswith("*")), key=len):
        *before, stem = term[:-1].split()
        found = [word for word in forms.starting(stem) if len(word) <= len(stem) + MAX_ENDING or word in estimates]
        if before:
            commonest = islice(sorted(found, key=forms.shares.__getitem__, reverse=True), PHRASE_FORMS)
            values |= {forms.spelled(" ".join([*before, word])): listed[term] for word in commonest}
        else:
            values |= {word: listed[term] for word in found if not _is_contrary(estimates.get(word), listed[term])}
            if len(forms.common) < WORDS:  # wordfreq has too few of this language's forms.
                values |= {f"{each}*": listed[term] for each in forms.stems(stem)}
    return values | exact


def _is_like(estimate: float | None, value: float) -> bool:
    """An inflection may be another word altogether, as "bienes" is not "bien", so the encoder must confirm it."""
    return estimate is None or estimate / value > CONFIRMING


def _is_contrary(estimate: float | None, value: float) -> bool:
    return estimate is not None and estimate * value < 0 and abs(estimate) > CONTRARY
