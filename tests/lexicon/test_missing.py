import numpy as np
import pytest

from lexfuse import LexfuseError
from lexfuse.lexicon.missing import missing_among, missing_codes

STARS = [1, 2, 3, 4, 5] * 6


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*STARS, 99], [99]),
        ([*STARS, 9], [9]),
        ([*STARS, -9, 98, 99], [-9, 98, 99]),
        ([5, -4, -999], [-999]),
        ([0, 1] * 15 + [9], [9]),
        ([*range(-5, 6)] * 3 + [-9], [-9]),
        ([0.5, -0.25, 9999], [9999]),
        ([*STARS, -1], [-1]),
        ([*STARS, 1000], [1000]),
        ([*range(1, 8)] * 5 + [9], [9]),
        ([*range(11)] * 2 + [-9], [-9]),
        ([*range(101), -99], [-99]),
        ([1, 2, 4, 5, -9], [-9]),
        ([1, -999], [-999]),
        ([-1, 0, 1, 2] * 9, []),
        ([-1, 1, 2, 3, 4, 5], []),
        ([-1, 1] * 20 + [10], []),
        ([*range(1, 8)] * 3 + [9], []),
        (range(100), []),
        ([*range(1, 10)] * 5, []),
        ([1, 5, 9] * 20, []),
        ([5, -4, 9], []),
        ([-9, -1, 1, 9] * 9, []),
        ([1, 2, 3, 4, 7, 8, 9, 10] * 9, []),
        ([99], []),
    ],
)
def test_a_code_is_spelled_like_one_and_stands_apart(values, codes):
    assert missing_codes(np.array(values, float)) == codes


def test_a_code_is_refused_until_the_user_says_what_it_is():
    values = np.array([*STARS, 98, 99.0])
    with pytest.raises(LexfuseError, match=r"a\.csv: 98 lies far .* --missing=99,98"):
        missing_among(values, [99], "a.csv")
    assert missing_among(values, [98, 99], "a.csv").sum() == 2
    assert not missing_among(values, [], "a.csv").any()


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("word,score\nsnug,1\nwet,-1\nkettle,NA\n", None),
        ("word,score\nkettle,#N/A\nsock,.\npan,NaN\nsnug,1\nwet,-1\n", None),
        ("word,label\nsnug,positive\nwet,negative\nkettle,NA\n", None),
        ("word,label\nsnug,positive\nwet,negative\nkettle,99\n", 99),
        ("word,positive,negative,neutral\nsnug,5,0,1\nwet,0,6,1\nkettle,-9,-9,-9\n", -9),
    ],
)
def test_a_word_without_a_rating_is_counted_and_left_out(text, missing, saved, labels, caplog):
    caplog.set_level("INFO")
    assert set(labels(saved("mine.csv", text), missing=missing)) == {"snug", "wet"}
    assert "marked as missing" in caplog.text
