import numpy as np
import polars as pl
import pytest

import lexfuse
from lexfuse import LexfuseError
from lexfuse.adaptation import induction
from lexfuse.corpus import batch
from lexfuse.lexicon.schema import provenance_of

FILLER = ["the", "amp", "cable", "tone", "knob", "case"]


def reviews(count, seed=0):
    """In this trade "sick" and "dirty" are praise, "muddy" is blame, and "tone deaf" is not the sum of its words."""
    random, rows = np.random.default_rng(seed), []
    said = {5: ["sick", "dirty", "not muddy", "deaf"], 3: ["so so"], 1: ["muddy", "not sick", "tone deaf"]}
    for _ in range(count):
        stars = int(random.choice([1, 3, 5]))
        rows.append((" ".join([*random.choice(FILLER, 4), ",", random.choice(said[stars])]), stars))
    return pl.DataFrame(rows, ["text", "label"], orient="row")


@pytest.fixture
def induce(fixtures):
    return lambda rows, **options: lexfuse.induce(rows, beside=fixtures / "lexica/own/cafe.tsv", **options)


def labels(table):
    return {row["word"]: row["label"][0] for row in table.to_pylist()}


def test_terms_lean_as_their_labels_do(induce):
    found = labels(induce(reviews(600)))
    assert min(found["sick"], found["dirty"]) > 1
    assert max(found["muddy"], found["tone deaf"]) < -1
    assert all(abs(found[word]) < 0.3 for word in ["the", "amp", "cable"])
    assert not any(word.startswith("not ") for word in found)


def test_rare_terms_shrink_and_a_term_of_one_text_is_left_out(induce):
    rare = pl.DataFrame({"text": ["fuzzy", "fuzzy", "Somebody"], "label": [5, 5, 5]})
    found = labels(induce(pl.concat([reviews(600), rare])))
    assert 0 < found["fuzzy"] < found["dirty"] / 3
    assert "somebody" not in found


def test_the_adapted_lexicon_overrules_the_general_one_and_keeps_the_rest():
    domain = lexfuse.induce(reviews(600))
    general, adapted = (
        lexfuse.score(["sick", "wonderful"], each)["polarity"].to_pylist()
        for each in ("bundled", lexfuse.fuse(["bundled", domain]))
    )
    assert general[0] < 0 < adapted[0]
    assert adapted[1] > 0.1


def test_labels_that_mean_nothing_earn_no_trust(induce):
    rows = reviews(300)
    trust = [
        provenance_of(induce(each)).sources[0].trust for each in (rows, rows.with_columns(pl.col("label").reverse()))
    ]
    assert trust[0] > 1
    assert trust[1] == 0


def test_any_ordered_labels_give_the_same_lexicon_in_any_batches(induce, monkeypatch, tmp_path):
    rows = reviews(200)
    expected = labels(induce(rows))
    monkeypatch.setattr(batch, "BATCH_BYTES", 2000)
    named = rows.with_columns(pl.col("label").replace_strict({1: "Negative", 3: "neutral", 5: "POSITIVE"}))
    named.write_csv(tmp_path / "rows.csv", separator=";")
    assert labels(induce(tmp_path / "rows.csv")) == expected


def test_a_row_of_totals_changes_nothing(induce):
    rows = reviews(100)
    assert induce(pl.concat([rows, rows.sum()])).equals(induce(rows))


def test_forgetting_rare_terms_leaves_the_common_ones_as_they_are(induce, monkeypatch):
    rows = reviews(300)
    expected = labels(induce(rows))
    monkeypatch.setattr(induction, "MAX_COUNTED", 50)
    assert labels(induce(rows))["dirty"] == pytest.approx(expected["dirty"], abs=0.2)


def test_a_pipe_becomes_a_file_that_records_its_trust(run, tmp_path):
    assert run("induce", "-", "-o", tmp_path / "amps.tsv", stdin=reviews(100).write_ndjson()).exit_code == 0
    [source] = lexfuse.info(tmp_path / "amps.tsv").to_pylist()
    assert (source["lexicon"], source["format"], source["trust"] > 0) == ("amps", "induced", True)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (reviews(5), "at least 20"),
        (reviews(50).with_columns(label=1), "same label"),
        (reviews(50).with_columns(label=pl.lit("blue")), "no order"),
        (reviews(50).with_columns(text=pl.lit("?")), "no word"),
    ],
)
def test_rows_that_teach_nothing_are_refused(induce, rows, cause):
    with pytest.raises(LexfuseError, match=cause):
        induce(rows)
