import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from lexfuse.scoring.arrays import Index, nearly_distinct, runs

# Small numbers all fall into one slot.
hashes = st.lists(st.one_of(st.integers(0, 9), st.integers(0, 2**64 - 2)))


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 4))))
def test_runs_follow_one_another(pairs):
    members, bounds = runs(*pl.DataFrame(pairs, {"start": pl.UInt32, "length": pl.UInt32}, orient="row"))
    assert members.to_list() == [each for start, length in pairs for each in range(start, start + length)]
    assert bounds.diff().to_list()[1:] == [length for _, length in pairs]


@given(hashes)
def test_each_hash_is_stood_for_by_an_equal_one(values):
    chosen, which = nearly_distinct(pl.Series(values, dtype=pl.UInt64))
    assert [values[chosen[each]] for each in which] == values


@given(hashes, hashes)
def test_an_index_finds_its_keys_and_no_others(keys, others):
    keys = sorted(set(keys))
    is_here, places = Index(pl.Series(keys, dtype=pl.UInt64)).find(pl.Series(others + keys, dtype=pl.UInt64))
    assert is_here.to_list() == [each in keys for each in others + keys]
    assert [keys[place] for place in places] == [each for each in others + keys if each in keys]
