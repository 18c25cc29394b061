import pytest

import lexfuse


@pytest.fixture(scope="session")
def explainer(cafe):
    return lexfuse.scorer(cafe, explain=True)


@pytest.fixture(scope="session")
def matches(explainer):
    """Each match of a text as (term, value)."""
    return lambda text: [(each["term"], round(each["value"], 4)) for each in explainer([text])["matches"][0]]
