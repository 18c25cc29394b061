"""Files that a release wrote must open in every later one. Add to fixtures/stored; never rewrite what is there."""

import polars as pl
import pytest

import lexfuse


@pytest.mark.parametrize("kind", ["parquet", "tsv", "json"])
def test_version_1_lexica(fixtures, kind):
    converted, fused = (lexfuse.convert(fixtures / f"stored/1/{name}.{kind}") for name in ("converted", "fused"))
    assert (len(converted), len(fused)) == (9, 8)
    assert converted.to_pylist()[0] == {"word": "#-(", "lexicon": "vader", "label": [-1, -3, -1, -3], "wildcard": False}
    assert lexfuse.lookup("snug", fused)["polarity"][0].as_py() == pytest.approx(0.5186813)
    assert {row["lexicon"]: row["trust"] for row in lexfuse.info(fused).to_pylist()} == {"huliu": 1.37, "vader": 1.87}


@pytest.mark.parametrize("kind", ["parquet", "tsv", "json"])
def test_version_2_lexica_keep_their_categories(fixtures, kind):
    converted = lexfuse.convert(fixtures / f"stored/2/converted.{kind}", categories=True)
    fused = lexfuse.convert(fixtures / f"stored/2/fused.{kind}")
    assert (len(converted), len(fused)) == (22, 9)
    assert list(converted.to_pylist()[-1].values()) == ["snug", "nrc_intensity", [0.5], False, "joy"]
    snug = fused.to_pylist()[3]
    assert [snug[name] for name in ("word", "polarity", "category_arousal")] == ["snug", 0.78125, 3.5]
    assert lexfuse.info(fused)["categories"].to_pylist()[1:] == [["valence", "arousal"], ["anger", "joy"]]


@pytest.mark.parametrize(("design", "expected"), [("linear", 3.942896), ("stacked", 2.646727), ("cnn+dl", 4.891054)])
def test_version_1_models(fixtures, design, expected):
    review = pl.DataFrame({"text": ["lovely coffee"], "shop": ["north"]})
    rated = lexfuse.score(review, model=fixtures / f"stored/1/{design}.model")
    assert rated["expected"].item() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("design", "expected"),
    [("linear", [4.061911, 4.564295]), ("stacked", [3.987357, 4.059337]), ("cnn+dl", [4.192705, 4.696576])],
)
def test_version_2_models_know_an_author_from_a_stranger(fixtures, design, expected):
    reviews = pl.DataFrame({"text": ["lovely coffee"] * 2, "shop": ["north", "elsewhere"]})
    rated = lexfuse.score(reviews, model=fixtures / f"stored/2/{design}.model")
    assert rated["expected"].to_list() == pytest.approx(expected, abs=1e-4)
