"""Negation, intensifiers and contrast."""

import pytest

import lexfuse
from lexfuse import LexfuseError

TASTY, STALE, NEGATED = 0.8, -0.6, -0.6


@pytest.mark.parametrize(
    ("text", "values"),
    [
        *((f"it {negator} tasty", [NEGATED * TASTY]) for negator in ["isn't", "isn’t", "isnt", "is n't", "is NOT"]),
        ("never stale", [NEGATED * STALE]),
        ("not at all that tasty", [NEGATED * TASTY]),
        ("not one of the usual ones tasty", [TASTY]),
        *((f"maybe not{end} tasty", [TASTY]) for end in [".", ",", "!", ";", " -", " because", "\n\n", "<br>"]),
        ("tasty soup, not tasty bread", [TASTY, NEGATED * TASTY]),
        ("not only tasty", [TASTY]),
        ("non-stop tasty", [TASTY]),
        ('not "tasty"', [NEGATED * TASTY]),
        ("not :) tasty", [0.5, TASTY]),
        ("can't complain tasty", [0.35, TASTY]),
        ("very tasty", [1.6 * TASTY]),
        ("a bit stale", [0.4 * STALE]),
        ("very, tasty", [TASTY]),
        ("not very tasty", [NEGATED * TASTY]),
        ("really not tasty", [1.6 * NEGATED * TASTY]),
        ("pretty stale", [0.9 * STALE]),
        ("it is pretty", [0.4]),
        ("tasty but stale", [0.4 * TASTY, STALE]),
        ("tasty. But stale", [TASTY, STALE]),
    ],
)
def test_each_match_is_weighed_by_its_own_context(matches, text, values):
    assert [value for _, value in matches(text)] == pytest.approx(values)


def test_no_rule_or_phrase_reaches_into_the_next_row(explainer):
    scores = explainer(["maybe not", "tasty", "very", "tasty", "but", "top", "notch"])
    assert scores["polarity"].to_list() == pytest.approx([0, TASTY, 0, TASTY, 0, 0, 0])


def test_negation_swaps_the_positive_and_negative_parts(explainer):
    [row] = explainer(["not tasty"]).to_dicts()
    assert (row["positive"], row["negative"]) == pytest.approx((0, 0.6 * TASTY / 2))


def test_plain_counts_each_entry_as_it_is(cafe):
    assert lexfuse.scorer(cafe, plain=True)(["not very tasty but stale"])["polarity"].item() == pytest.approx(0.2 / 5)


def test_the_lexicons_language_picks_the_rules_and_an_option_overrides_it(cafe):
    german = lexfuse.convert(cafe, language="de")
    assert lexfuse.scorer(german)(["nicht süß", "not süß"])["polarity"].sign().to_list() == [-1, 1]
    assert lexfuse.scorer(german, language="en")(["nicht süß", "not süß"])["polarity"].sign().to_list() == [1, -1]


def test_users_can_bring_their_own_rules(cafe, tmp_path):
    (rules := tmp_path / "fr.toml").write_text('[negation]\nfactor = -1\nwords = ["pas"]\n')
    scorer = lexfuse.scorer(cafe, language=rules)
    assert scorer(["pas tasty"])["polarity"].item() == pytest.approx(-TASTY / 2)
    assert "rules:fr." in scorer.signature


@pytest.mark.parametrize("content", ["[negation]\nfactr = -1", "[negation]\nfactor = 3", "negation ="])
def test_a_faulty_rules_file_is_named(cafe, tmp_path, content):
    (rules := tmp_path / "mine.toml").write_text(content)
    with pytest.raises(LexfuseError, match=r"mine\.toml"):
        lexfuse.scorer(cafe, language=rules)
