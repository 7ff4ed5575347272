"""Blocks of rows, through the sort that Hadoop does."""

from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from improbable.arrays.columns import batch_of, codes_of
from improbable.storage import blocks
from improbable.storage.schemas import NAME, columns

ROWS = columns(key=NAME, words=pa.list_(NAME), number=pa.float64())
text = st.text("ab\\\t\n\r\0\ufeffé😀 ", max_size=3)
rows = st.lists(st.tuples(text, st.lists(text, max_size=2), st.floats(allow_nan=False)), min_size=1)


@pytest.fixture(autouse=True)
def small_lines_and_batches(monkeypatch):
    monkeypatch.setattr(blocks, "_LINE_BYTES", 60)
    monkeypatch.setattr(blocks, "BATCH_BYTES", 200)


def lines_of(values, schema, tag=blocks.ROW_TAG):
    plain = blocks.plain(batch_of(schema, *zip(*values, strict=True)), schema)
    return blocks.to_lines(plain, blocks.buckets_of(plain, 12), tag).splitlines(keepends=True)


@given(rows, rows)
def test_a_reducer_gets_each_key_in_one_batch_from_any_mapper(first, second):
    lines = sorted(lines_of(first, ROWS) + lines_of(second, ROWS))
    batches = [blocks.restored(each, ROWS) for each in blocks.read_buckets(lines, ROWS)]
    assert all(batch.schema == ROWS for batch in batches)
    assert sorted(tuple(row.values()) for batch in batches for row in batch.to_pylist()) == sorted(first + second)
    assert sum(len(set(batch["key"].to_pylist())) for batch in batches) == len({key for key, *_ in first + second})


@given(rows, st.lists(st.tuples(text, st.integers(0, 99)), min_size=1))
def test_a_join_gives_each_row_its_keys_total(values, counts):
    totals = Counter()
    for key, count in counts:
        totals[key] += count
    lines = sorted(lines_of(values, ROWS) + lines_of(counts, blocks.COUNTS, blocks.COUNT_TAG))
    joined = []
    for held, batch in blocks.read_joined(lines, ROWS):
        codes, keys = codes_of(batch["key"])
        joined += zip(batch["key"].to_pylist(), blocks.totals_of(keys, held)[codes], strict=True)
    assert sorted(joined) == sorted((key, totals[key]) for key, *_ in values)


def test_a_hot_key_streams_past_in_bounded_batches():
    lines = lines_of([("the", 1)] * 900, blocks.COUNTS, blocks.COUNT_TAG) + lines_of([("the", [], 0.5)] * 900, ROWS)
    joined = list(blocks.read_joined(lines, ROWS))
    assert sum(len(batch) for _, batch in joined) == 900
    assert max(len(batch) for _, batch in joined) < 20
    assert all(held.to_pylist() == [{"key": "the", "count": 900}] for held, _ in joined)
