"""The size of each group in each language, and of the others that it is compared with."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, codes_of, mask_of, offsets_of, parent_indices
from improbable.arrays.sorting import first_of_run
from improbable.arrays.string_index import StringIndex
from improbable.arrays.top_k import PrunedBuffer
from improbable.distinctive import EARLIER, REST
from improbable.distinctive.schemas import SIZES, SUBCORPORA
from improbable.storage.schemas import columns

# No group has the empty name, so it can stand for all the documents in a language.
ALL = ""

_OWN_SIZES = columns(group=pa.string(), language=pa.string(), **SIZES)


class SizeCounter:
    def __init__(self) -> None:
        self._sizes = PrunedBuffer(_OWN_SIZES, _summed)

    def add(self, memberships: pa.RecordBatch, languages: pa.Array) -> None:
        groups, terms = memberships["groups"], memberships["terms"].to_numpy()
        weights = memberships["weight"].to_numpy()
        sizes = terms, np.ones(len(terms), np.int64), terms * weights, weights
        each = batch_of(_OWN_SIZES, pa.repeat(ALL, len(terms)), languages, *sizes)
        self._sizes.add(_summed(each))
        self._sizes.add(each.take(parent_indices(offsets_of(groups))).set_column(0, "group", groups.flatten()))

    def subcorpora(self, against: str) -> pa.RecordBatch:
        """By language and then by name, which is the order of time for periods."""
        sizes = self._sizes.result().sort_by([("language", "ascending"), ("group", "ascending")])
        languages, is_all = codes_of(sizes["language"])[0], mask_of(pc.equal(sizes["group"], ALL))
        own = [sizes[name].to_numpy() for name in SIZES]
        if against == EARLIER:
            others = [sums_before(each * ~is_all, languages) for each in own]
        elif against == REST:
            others = [np.bincount(languages, each * is_all).take(languages) - each for each in own]
        else:
            is_other = mask_of(pc.equal(sizes["group"], against))
            others = [np.bincount(languages, each * is_other).take(languages) for each in own]
        others = [each.astype(like.dtype) for each, like in zip(others, own, strict=True)]
        return batch_of(SUBCORPORA, *sizes.columns, *others).filter(~is_all)


class Subcorpora:
    """The table that `SizeCounter` made. A subcorpus is known by its row."""

    def __init__(self, table: pa.RecordBatch) -> None:
        self.table = table
        self._index = StringIndex(_names(table["group"], table["language"]))

    def find(self, groups: pa.Array, languages: pa.Array) -> np.ndarray:
        return self._index.find(_names(groups, languages)).to_numpy()


def sums_before(values: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """For each row, the sum of the earlier rows in its run."""
    sums = np.cumsum(values) - values
    return sums - sums.take(first_of_run(runs))


def _names(groups: pa.Array, languages: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(languages, groups, " ")


def _summed(sizes: pa.RecordBatch) -> pa.RecordBatch:
    codes, distinct = codes_of(_names(sizes["group"], sizes["language"]))
    examples = np.empty(len(distinct), np.int64)
    examples[codes] = np.arange(len(codes))
    own = (sizes[name].to_numpy() for name in SIZES)
    sums = (np.bincount(codes, each).astype(each.dtype) for each in own)
    return batch_of(_OWN_SIZES, sizes["group"].take(examples), sizes["language"].take(examples), *sums)
