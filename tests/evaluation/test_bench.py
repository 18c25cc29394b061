import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr

import lexfuse
from lexfuse.evaluation.statistics import accuracy_interval, paired_p


@pytest.fixture
def dataset(tmp_path):
    random = np.random.default_rng(0)
    (folder := tmp_path / "cafes").mkdir()
    said = {1: ["tasty", "cosy", "not stale"], 0: ["stale", "rude", "not tasty"]}
    for split in "train", "test":
        labels = (random.random(200) < 0.7).astype(int)
        texts = [f"{random.choice(said[label])} cake {'and tea ' * random.integers(3)}" for label in labels]
        pl.DataFrame({"text": texts, "label": labels, "flipped": 1 - labels}).write_csv(folder / f"{split}.csv")
    return folder


@pytest.fixture
def lexica(fixtures, tmp_path):
    (tmp_path / "half.tsv").write_text("word\tscore\ncosy\t1\nrude\t-1\n")
    sources = [fixtures / "lexica/own/cafe.tsv", tmp_path / "half.tsv"]
    lexfuse.fuse(sources, model="mean", output=tmp_path / "fused.parquet")
    return [tmp_path / "fused.parquet", *sources]


def by_name(table):
    return {row["lexicon"]: row for row in table.to_pylist()}


def test_every_row_of_the_protocol_is_measured_on_test(dataset, lexica):
    rows, test = by_name(lexfuse.bench(dataset, lexica)), pl.read_csv(dataset / "test.csv")
    assert list(rows) == ["fused:beta", "fused:mean", "cafe", "half", "combined", "majority"]
    assert rows["majority"]["accuracy"] == pytest.approx(test["label"].mean())
    assert rows["cafe"]["accuracy"] > 0.95 > rows["half"]["accuracy"]
    assert rows["half"]["p_accuracy"] < 0.001
    scores = lexfuse.score(test, lexica[1])
    assert rows["cafe"]["spearman"] == pytest.approx(spearmanr(scores["polarity"], test["label"]).statistic, abs=1e-3)
    assert rows["cafe"]["coverage"] == pytest.approx(scores["matched"].sum() / scores["tokens"].sum())


def test_plain_leaves_out_negation(dataset, lexica):
    assert by_name(lexfuse.bench(dataset, lexica[1], plain=True))["cafe"]["accuracy"] < 0.9


def test_another_field_can_be_the_label(dataset, lexica):
    assert by_name(lexfuse.bench(dataset, lexica[1], label_field="flipped"))["cafe"]["spearman"] < -0.7


def test_a_fusion_can_be_restricted_to_one_sources_words(dataset, lexica):
    rows = by_name(lexfuse.bench(dataset, lexica, restrict_to="half"))
    assert rows["fused:mean"]["coverage"] == rows["half"]["coverage"]


def test_the_table_comes_as_json_markdown_and_a_plot(run, dataset, lexica, tmp_path):
    command = ["bench", dataset, "-l", lexica[1]]
    rows = [json.loads(line) for line in run(*command, "--json").stdout.splitlines()]
    assert [(row["dataset"], row["lexicon"]) for row in rows] == [("cafes", "cafe"), ("cafes", "majority")]
    assert "| majority | " in run(*command, "--markdown", "--plot", tmp_path / "plot.svg").stdout
    assert "majority" in (tmp_path / "plot.svg").read_text("utf-8")


def test_a_dataset_without_a_test_split_is_refused(run, dataset):
    (dataset / "test.csv").unlink()
    assert "has no test.* file" in run("bench", dataset).stderr


def test_the_interval_covers_the_true_accuracy_95_times_in_100():
    random = np.random.default_rng(0)
    intervals = [accuracy_interval(random.random(150) < 0.8) for _ in range(1000)]
    assert 0.93 < np.mean([low <= 0.8 <= high for low, high in intervals]) < 0.975


def test_the_paired_test_looks_only_at_disagreements():
    agreed = np.ones(100, bool)
    assert paired_p(np.r_[agreed, [True] * 6], np.r_[agreed, [False] * 6]) == pytest.approx(2 / 2**6)
    assert paired_p(agreed, agreed) == 1
