import pickle
import string

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexfuse

PIECES = ["tasty", "Stale", "not", "very", "but", "let", "down", "badly", "top", "notch", "disappointed", "12", "tea"]
PIECES += [" ", " ", " ", ",", ".", "!", "-", "\n", ":)", "😋", "#", "@", "<b>", "&amp;", "http://a.org/", "é", "'"]
texts = st.lists(st.one_of(st.none(), st.text(), st.lists(st.sampled_from(PIECES)).map("".join)), max_size=8)
sentences = st.lists(st.lists(st.sampled_from(PIECES)).map(" ".join), min_size=1, max_size=8)


@given(st.one_of(texts, sentences))
def test_a_texts_scores_do_not_depend_on_its_batch(explainer, batch):
    assert explainer(batch).to_dicts() == [explainer([text]).to_dicts()[0] for text in batch]


@given(sentences)
def test_the_matches_add_up_to_the_polarity(explainer, batch):
    for row in explainer(batch).fill_null(0).iter_rows(named=True):
        assert len(row["matches"]) == row["matched"]
        assert sum(match["value"] for match in row["matches"]) == pytest.approx(row["polarity"] * row["tokens"])
        assert row["polarity"] == pytest.approx(row["positive"] - row["negative"])
        assert min(row["positive"], row["negative"]) >= 0


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(2, 5)), unique=True, min_size=1))
def test_the_longest_phrase_wins_and_then_the_leftmost(spans):
    taken = []
    for start, length in sorted(spans, key=lambda span: (-span[1], span[0])):
        if all(start >= stop or start + length <= begin for begin, stop in taken):
            taken.append((start, start + length))
    words = [f"w{letter}" for letter in string.ascii_lowercase]
    phrases = {" ".join(words[start : start + length]): 1 for start, length in spans}
    found = lexfuse.scorer(phrases, plain=True).matches([" ".join(words)])
    assert found.select("token", stop=pl.col("token") + pl.col("length")).rows() == sorted(taken)


@given(
    st.lists(st.text("ab", min_size=2, max_size=4), unique=True, min_size=1),
    st.lists(st.text("abc", min_size=1, max_size=6)),
)
def test_the_longest_wildcard_wins(stems, words):
    scores = lexfuse.scorer({f"{stem}*": 1 for stem in stems}, plain=True, explain=True)(words)
    longest = [max(filter(word.startswith, stems), key=len, default=None) for word in words]
    assert [found[0]["term"][:-1] if found else None for found in scores["matches"].to_list()] == longest


@given(st.one_of(texts, sentences))
def test_one_text_scores_as_it_does_among_many(cafe, batch):
    scorer = lexfuse.scorer(cafe)
    assert [scorer(text) for text in batch] == scorer(batch).to_dicts()


@given(sentences)
def test_a_match_says_where_it_stands_in_the_text_as_given(explainer, batch):
    for text, found in zip(batch, explainer(batch)["matches"].to_list(), strict=True):
        for match in found:
            alone = explainer(text[match["start"] : match["end"]])["matches"]
            assert match["term"] in [each["term"] for each in alone]


def test_no_match_scores_zero_and_no_text_scores_null(explainer):
    scores = explainer(["tea", "?", "", " \n", None])
    assert scores["polarity"].to_list() == [0, 0, None, None, None]
    assert scores["matched"].to_list() == [0] * 5


def test_a_long_text_does_not_saturate(explainer):
    assert explainer(["tasty tea stale. " * 5000])["polarity"].item() == pytest.approx(0.2 / 3)


def test_the_average_can_be_over_matches(cafe):
    assert lexfuse.scorer(cafe, average="matched")(["tasty tea and stale cake"])["polarity"].item() == pytest.approx(
        0.1
    )


def test_an_override_sets_and_removes_words_and_enters_the_signature(cafe, tmp_path):
    (path := tmp_path / "mine.csv").write_text("word,value\nTasty,\nstale,0.5\ntea,-0.25\ntasty tea,0\nfin*,0.125\n")
    changed = lexfuse.scorer(cafe, override=path)
    assert changed(["tasty", "stale", "tea", "tasty tea", "fine"])["polarity"].to_list() == [0, 0.5, -0.25, 0, 0.125]
    assert changed.signature.startswith(lexfuse.scorer(cafe).signature + "|override:")


def test_the_signature_follows_the_values_and_not_the_file(cafe, tmp_path):
    lexfuse.convert(cafe, output=tmp_path / "cafe.json")
    (changed := tmp_path / "cafe.tsv").write_text(cafe.read_text("utf-8").replace("0.8\n", "0.7\n"), "utf-8")
    first, same, other = (lexfuse.scorer(each).signature for each in (cafe, tmp_path / "cafe.json", changed))
    assert first == same != other


def test_a_scorer_survives_pickling(explainer):
    copy = pickle.loads(pickle.dumps(explainer))
    assert copy(["not top notch"]).equals(explainer(["not top notch"]))
    assert copy.signature == explainer.signature


def test_several_lexica_stand_side_by_side(cafe):
    both = lexfuse.scorer(["bundled", cafe])(["tasty"])
    assert both["polarity"].item() == pytest.approx(lexfuse.scorer()(["tasty"])["polarity"].item(), abs=1e-6)
    assert both["cafe_polarity"].item() == pytest.approx(0.8)
