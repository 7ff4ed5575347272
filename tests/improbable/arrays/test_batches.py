"""The column operations and line formats that the stages rest on."""

import io
import math
import threading
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from improbable.arrays.columns import batch_of
from improbable.arrays.sorting import sort_order
from improbable.runtime.parallel import balance, prefetched
from improbable.scoring import term_table
from improbable.scoring.term_table import TermTable
from improbable.storage import row_writer, streaming, tsv
from improbable.storage.schemas import NAME, TERM_FREQUENCIES, columns
from jobs.least_frequent_trigrams import comparable_products

ROWS = columns(key=NAME, text=pa.string(), number=pa.float64())
awkward_text = st.text("ab\\tnrB\t\n\r\0\ufeffé😀 ", max_size=6)
rows = st.lists(st.tuples(awkward_text, awkward_text, st.floats(allow_nan=False, allow_infinity=False)), min_size=1)


def as_tuples(batches):
    return [tuple(row.values()) for batch in batches for row in batch.to_pylist()]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(streaming, "BLOCK_BYTES", 40)


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 2**31, 2**62 + 1, 2**63 - 1])] * 3), min_size=1))
def test_sort_order_is_the_stable_lexical_order(keys):
    assert sort_order(*np.array(keys).T).tolist() == sorted(range(len(keys)), key=keys.__getitem__)


@given(st.lists(st.tuples(*[st.sampled_from([1, 2, 3, 6, 2**20, 2**21, 2**40, 2**40 + 1])] * 3), min_size=1))
def test_products_order_and_tie_exactly_beyond_64_bits(counts):
    exact, keys = list(map(math.prod, counts)), comparable_products(np.array(counts)).tolist()
    assert [sorted(keys).index(each) for each in keys] == [sorted(exact).index(each) for each in exact]


@given(rows)
def test_any_text_and_number_survive_hadoops_lines(values):
    streaming.write(stream := io.BytesIO(), batch_of(ROWS, *zip(*values, strict=True)))
    assert b"\r" not in stream.getvalue()
    assert as_tuples(streaming.read_inputs(io.BytesIO(stream.getvalue()), [ROWS])) == values


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([10.0, 1.05, 1e16]), min_size=1))
def test_floats_are_spelled_in_their_shortest_digits(numbers):
    spelled = b"".join(tsv.encode(pa.record_batch({"number": numbers}))).decode().split()
    assert list(map(Decimal, spelled)) == [Decimal(repr(each)) for each in numbers]
    assert not any(each.endswith(".0") for each in spelled)


def test_floats_are_spelled_alike_whatever_follows_them():
    numbers = [2.05, 3.0, 10.003, 0.00001, math.inf, math.nan]
    spelled = row_writer.render(pa.record_batch({"a": numbers, "b": numbers}), None, [("", ""), ("|", "\n")])
    assert b"".join(spelled).decode().split() == [f"{n}|{n}" for n in ("2.05", 3, "10.003", "0.00001", "inf", "nan")]


@pytest.mark.parametrize("size", [0, 1, 3, 100])
def test_term_table_bounds_hold_even_when_hashes_collide(size, monkeypatch):
    monkeypatch.setattr(
        term_table, "hash_strings", lambda terms: np.array([len(t) for t in terms.to_pylist()], np.uint64)
    )
    counts = {"a": 9, "b": 7, "c": 1, "dd": 5, "ee": 2, "fff": 1, "gggg": 3}
    table = TermTable.of(
        lambda: [batch_of(TERM_FREQUENCIES, [t], [n]) for t, n in counts.items()], size, sum(counts.values())
    )
    least, most = table.count_bounds(pa.array(counts))
    assert len(table.hashes) <= size + 1
    assert all(least <= list(counts.values()))
    assert all(most >= list(counts.values()))


def test_term_table_counts_are_exact_for_the_commonest_terms():
    counts = {f"term{number}" * (1 + number % 5): number // 3 + 1 for number in range(3000)}
    terms = batch_of(TERM_FREQUENCIES, list(counts), list(counts.values()))
    table = TermTable.of(lambda: [terms[start : start + 100] for start in range(0, 3000, 100)], 300, 10**7)
    expected = [(count, count) if count > 900 else (1, 900) for count in counts.values()]
    assert list(zip(*table.count_bounds(terms["term"]), strict=True)) == expected


@given(st.lists(st.sampled_from([0, 1, 3, 10, 11, 500])), st.integers(1, 4))
def test_balancing_keeps_the_order_and_bounds_each_chunk(weights, workers):
    chunks = balance(list(range(len(weights))), weights, 10, workers)
    assert [item for chunk in chunks for item in chunk] == list(range(len(weights)))
    for chunk in chunks:
        assert len(chunk) == 1 or (
            max(weights[item] for item in chunk) <= 10 and sum(weights[item] for item in chunk) <= 15
        )


def test_workers_get_as_many_chunks_and_as_heavy():
    chunks = balance(list(range(1600)), [7] * 1600, 750, 4)
    assert list(map(len, chunks)) == [100] * 16


def test_prefetching_makes_one_item_ahead_and_raises_in_turn():
    begun = [threading.Event() for _ in range(3)]

    def items():
        for number, item in enumerate([None, []]):
            begun[number].set()
            yield item
        begun[2].set()
        raise OSError("no third")

    found = prefetched(items())
    assert next(found) is None
    assert begun[1].wait(60) and not begun[2].is_set()
    assert next(found) == []
    with pytest.raises(OSError, match="no third"):
        next(found)
