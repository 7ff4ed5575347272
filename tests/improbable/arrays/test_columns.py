"""Operations on runs of values, beside plain Python's. Some have one way for short runs and another for long ones."""

from itertools import accumulate

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from improbable.arrays.columns import packed_flags, parent_indices, ranges, spliced, unpacked_flags

lengths = st.lists(st.integers(0, 3), max_size=12) | st.lists(st.integers(0, 2000), max_size=6)
spans = lengths.flatmap(lambda sizes: st.tuples(*(st.tuples(st.integers(0, 50), st.just(each)) for each in sizes)))


def starts_and_stops(spans):
    starts, sizes = np.array(spans, np.int32).reshape(-1, 2).T
    return starts, starts + sizes


@given(lengths, st.integers(0, 5))
def test_each_value_has_the_number_of_its_list(sizes, first):
    found = parent_indices(np.array(list(accumulate(sizes, initial=first))))
    assert found.tolist() == [number for number, size in enumerate(sizes) for _ in range(size)]


@given(spans)
def test_ranges_may_be_empty_or_overlap(spans):
    found, bounds = ranges(*starts_and_stops(spans))
    assert found.tolist() == [each for start, size in spans for each in range(start, start + size)]
    assert bounds.tolist() == list(accumulate((size for _, size in spans), initial=0))


@given(spans)
def test_slices_are_laid_end_to_end(spans):
    values = list(range(5000, 7050))
    found = spliced(np.array(values, np.int32), *starts_and_stops(spans))
    assert found.tolist() == [each for start, size in spans for each in values[start : start + size]]


@given(st.lists(st.lists(st.booleans(), min_size=5, max_size=5), min_size=1, max_size=8))
def test_flags_come_back_as_they_were_packed(masks):
    packed = packed_flags(*map(np.array, masks))
    assert [each.tolist() for each in unpacked_flags(packed, len(masks))] == masks
