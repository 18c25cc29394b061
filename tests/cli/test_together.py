"""Where features meet: one command's options together, and its output in the next."""

import json

import pytest

GERMAN = "Das Personal war sehr freundlich, aber das Essen war nicht gut\n"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def records(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    "twice", ["--text-field Q1 --text-field Q2", "--override=a.csv --override b.csv", "-o a --output b"]
)
def test_an_option_that_takes_one_value_never_drops_another(run, twice):
    result = run("score", *twice.split(), stdin="Good\n")
    assert result.exit_code == 2
    assert "is given 2 times" in result.stderr


def test_a_lexicon_used_on_texts_in_another_language_is_pointed_out(run):
    assert "other languages (de) were scored as en" in run("score", "-l", "emotions", stdin=GERMAN).stderr
    for fitting in ["-l", "bundled:de"], ["--language", "en"], []:
        assert "other languages" not in run("score", *fitting, stdin=GERMAN).stderr


def test_a_category_called_negative_is_not_mistaken_for_that_part_of_polarity(run, tmp_path):
    (tmp_path / "tone.dic").write_text("%\n1\tpositive\n2\tnegative\n%\ngood\t1\nbad\t2\n")
    run("score", "-l", "tone.dic", "--categories", "-o", "scores.jsonl", stdin="not bad\n")
    [row] = records(run("summarize", "scores.jsonl", "--category", "negative"))
    assert (row["category"], row["mean"]) == ("tone_negative", 0.5)
    piped = run("summarize", "--category", "negative", stdin=(tmp_path / "scores.jsonl").read_text())
    assert "--category tone_negative" in piped.stderr


def test_the_scores_of_an_empty_shard_do_not_stop_a_summary(run, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"city": "Ely", "text": "Good"}\n')
    (tmp_path / "b.jsonl").touch()
    run("score", "*.jsonl", "-o", "out/", "--to", "parquet")
    assert [(row["city"], row["count"]) for row in records(run("summarize", "out", "--by", "city"))] == [("Ely", 1)]
