"""`lexfuse.score` on data that is already in memory."""

import os
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import lexfuse
from lexfuse import LexfuseError
from lexfuse.scoring.scorer import COLUMNS

ROWS = {"id": ["007", "008", "009"], "Text": ["tasty", None, "stale"], "tokens": [7, 8, 9]}
SCORES = [*COLUMNS, "scored_as"]


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (pl.DataFrame, pl.DataFrame),
        (pl.LazyFrame, pl.LazyFrame),
        (pd.DataFrame, pa.Table),
        (pa.table, pa.Table),
        (pa.record_batch, pa.RecordBatch),
    ],
)
def test_a_frame_keeps_its_rows_and_fields(cafe, make, kind):
    scored = lexfuse.score(make(ROWS), cafe)
    assert isinstance(scored, kind)
    frame = scored.collect() if kind is pl.LazyFrame else pl.DataFrame(scored)
    assert frame.columns == ["id", "Text", "input_tokens", *SCORES]
    assert frame["polarity"].to_list() == pytest.approx([0.8, None, -0.6])
    assert frame.select("id", "input_tokens").rows() == [("007", 7), ("008", 8), ("009", 9)]


def test_a_lazy_frame_is_not_read_until_it_is_collected(cafe):
    seen = []
    source = pl.LazyFrame(ROWS).map_batches(lambda frame: seen.append(len(frame)) or frame)
    scored = lexfuse.score(source, cafe)
    assert not seen
    assert scored.filter(pl.col("polarity") > 0).collect()["id"].to_list() == ["007"]


def test_a_list_is_texts_and_its_table_carries_the_signature(cafe):
    scorer = lexfuse.scorer(cafe)
    table = lexfuse.score(["tasty", None], scorer)
    assert table.column_names == ["text", *SCORES]
    assert table.schema.metadata[b"lexfuse_signature"].decode() == scorer.signature
    assert len(lexfuse.score([], scorer)) == 0


def test_a_nested_field_can_be_the_text(cafe):
    frame = pl.DataFrame({"id": [1], "data": [{"body": "tasty"}]})
    assert lexfuse.score(frame, cafe, text_field="data.body", keep=["id"]).columns == ["id", *SCORES]


@pytest.mark.parametrize(
    ("corpus", "remedy"), [("a tasty cake", "put it in a list"), (pl.DataFrame({"body": ["tasty"]}), "body")]
)
def test_mistakes_name_their_remedy(cafe, corpus, remedy):
    with pytest.raises(LexfuseError, match=remedy):
        lexfuse.score(corpus, cafe)


IN_MANY_CHUNKS = """
import sys, polars as pl, lexfuse
scorer = lexfuse.scorer(sys.argv[1])
frame = pl.concat([pl.DataFrame({"text": ["not top notch", "tasty :)"] * 5000})] * 8, rechunk=False)
own = pl.col("text").map_batches(lambda texts: scorer(texts)["matched"], pl.Int64, is_elementwise=True)
for engine in "in-memory", "streaming":
    print(lexfuse.score(frame.lazy(), scorer).collect(engine=engine)["matched"].sum())
    print(frame.lazy().select(own).collect(engine=engine)["text"].sum())
print(lexfuse.score(frame, scorer)["matched"].sum())
"""


@pytest.mark.parametrize("threads", ["1", "2", "4"])
def test_scoring_on_polars_own_threads_does_not_hang(cafe, threads):
    environment = os.environ | {"POLARS_MAX_THREADS": threads}
    printed = subprocess.check_output([sys.executable, "-c", IN_MANY_CHUNKS, cafe], env=environment, timeout=60)
    assert printed.split() == [b"120000"] * 5
