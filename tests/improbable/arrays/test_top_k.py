"""The best rows of each group, against sorting in plain Python."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from improbable.arrays.top_k import top_k, top_k_sorted

ROWS = st.lists(st.tuples(st.integers(0, 3), st.integers(1, 5)), max_size=30)


@given(ROWS, st.integers(1, 4))
def test_in_any_order_the_earliest_of_equals_stay(rows, k):
    groups, weights = np.array(rows, np.int32).reshape(-1, 2).T
    best_first = sorted(range(len(rows)), key=lambda row: -weights[row])
    expected = [row for group in range(4) for row in [each for each in best_first if groups[each] == group][:k]]
    assert top_k(groups, weights, k).tolist() == sorted(expected)


@given(ROWS.map(sorted), st.integers(0, 4))
def test_in_order_ties_share_a_rank(rows, k):
    groups, costs = np.array(rows, np.int32).reshape(-1, 2).T
    expected = [1 + sum(other == group and less < cost for other, less in rows) for group, cost in rows]
    kept, ranks = top_k_sorted(groups, k, costs)
    assert kept.tolist() == [not k or rank <= k for rank in expected]
    assert ranks.tolist() == [rank for rank in expected if not k or rank <= k]
