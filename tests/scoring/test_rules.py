"""How rules act, under a rules file whose factors are round."""

import pytest

import lexfuse
from lexfuse import LexfuseError

TASTY, STALE, NEGATED = 0.8, -0.6, -0.6

RULES = """
[spelling]
contractions = { "isn't" = "is not", "n't" = "not", "can't" = "can not" }
[negation]
factor = [-0.6, -0.6, -0.6, -0.3]
on_negative = -0.5
window = 4
words = ["not", "never", "non"]
carried_by = ["or"]
exceptions = ["not only"]
[intensity.factors]
"1.6" = ["very", "really"]
"0.9" = ["pretty"]
"0.4" = ["a bit"]
[clauses]
ends = ["because"]
contrasts = ["but"]
before_contrast = 0.4
"""


@pytest.fixture(scope="module")
def values(cafe, tmp_path_factory):
    (path := tmp_path_factory.mktemp("rules") / "round.toml").write_text(RULES)
    scorer = lexfuse.scorer(cafe, language=path, explain=True)
    return lambda text: [match["value"] for match in scorer(text)["matches"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((f"it {each} tasty", [NEGATED * TASTY]) for each in ["isn't", "isn’t", "isnt", "is n't", "isn t", "is NOT"]),
        ("never stale", [-0.5 * STALE]),
        ("not at all tasty", [NEGATED * TASTY]),
        ("not at all that tasty", [-0.3 * TASTY]),
        ("not one of the usual ones tasty", [TASTY]),
        *((f"maybe not{end} tasty", [TASTY]) for end in [".", ",", "!", ";", " -", " because", "\n\n", "<br>"]),
        ("tasty soup, not tasty bread", [TASTY, NEGATED * TASTY]),
        ("not tasty or tasty", [NEGATED * TASTY] * 2),
        ("not tasty with stale", [NEGATED * TASTY, STALE]),
        ("not only tasty", [TASTY]),
        ("non-stop tasty", [TASTY]),
        ('not "tasty"', [NEGATED * TASTY]),
        ("not :) tasty", [0.5, TASTY]),
        ("can't complain tasty", [0.35, TASTY]),
        ("can not complain", [0.35]),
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
def test_each_match_is_weighed_by_its_own_context(values, text, expected):
    assert values(text) == pytest.approx(expected)


def test_no_rule_or_phrase_reaches_into_the_next_row(explainer):
    scores = explainer(["maybe not", "tasty", "very", "tasty", "but", "top", "notch", "?"])
    assert scores["polarity"].to_list() == pytest.approx([0, TASTY, 0, TASTY, 0, 0, 0, 0])


def test_negation_swaps_the_positive_and_negative_parts(explainer):
    scores = explainer("not tasty")
    assert scores["positive"] == 0 < scores["negative"]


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


@pytest.mark.parametrize(
    "content",
    ["[negation]\nfactr = -1", "[negation]\nfactor = 3", "negation =", "[[rules]]\nname = 'a'\nonly_if = 'b'"],
)
def test_a_faulty_rules_file_is_named(cafe, tmp_path, content):
    (rules := tmp_path / "mine.toml").write_text(content)
    with pytest.raises(LexfuseError, match=r"mine\.toml"):
        lexfuse.scorer(cafe, language=rules)
