"""A model is passed on, and must not take its corpus's secrets along."""

import hashlib
import json
import zipfile

import polars as pl
import pytest

import lexfuse

SECRETS = ["ida", "quill", "example.org", "4111", "zorblax", "larkspur", "truly"]


@pytest.fixture(scope="module")
def private(reviews):
    row, text = pl.int_range(pl.len()), pl.col("text")
    return reviews.with_columns(
        author="ida.quill" + pl.col("author") + "@example.org",
        text=pl.when(row < 2)
        .then(text + " card 4111111111111111 zorblax")
        .when(pl.col("author") == "u3")
        .then(text + " yours truly, Ida Quill")
        .when(row % 9 == 0)
        .then(text + " at 14 Larkspur Road")
        .otherwise(text),
    )


def words_in(path):
    with zipfile.ZipFile(path) as archive:
        return {name: json.loads(archive.read(name)) for name in archive.namelist() if name.endswith(".json")}


@pytest.mark.parametrize("design", ["linear", "stacked", "cnn+dl"])
def test_a_model_names_nobody_and_still_knows_its_authors(private, tmp_path, design):
    lexfuse.train(private, model=design, output=tmp_path / "m")
    held = json.dumps(words_in(tmp_path / "m"))
    assert "great" in held
    assert [secret for secret in SECRETS if secret in held] == []
    new = pl.DataFrame({"text": "plain fare", "author": ["ida.quillu0@example.org", "ida.quillu1@example.org"]})
    assert lexfuse.score(new, model=tmp_path / "m")["predicted"].to_list() == [2, 4]


def test_an_authors_digest_cannot_be_looked_up_or_followed_to_another_model(private, tmp_path):
    lexfuse.train(private, model="linear", output=tmp_path / "one")
    lexfuse.train(private[1:], model="linear", output=tmp_path / "other")
    one, other = (words_in(tmp_path / name)["authors.json"] for name in ("one", "other"))
    plain = {hashlib.sha256(name.encode()).hexdigest()[: len(one[0])] for name in private["author"]}
    assert len(one) == 12
    assert one == sorted(one)
    assert not set(one) & (set(other) | plain)
