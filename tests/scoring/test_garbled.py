import pytest

import lexfuse


@pytest.mark.parametrize("text", ["It wasn’t good", "The cake 😍", "Thanks 👍", "Rain again 😐", "“Great”"])
def test_text_that_was_decoded_as_latin_1_scores_as_what_it_was(text):
    """Facebook's exports are so, and most emoji have a byte that Windows-1252 lacks."""
    scorer = lexfuse.scorer()
    assert scorer(text.encode().decode("latin-1")) == scorer(text)
