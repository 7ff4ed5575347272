"""The best k rows of each group: of rows in order, of rows in any order, and of a stream of any length."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import concat
from improbable.arrays.sorting import descending, first_of_run, sort_order

_SPARE_ROWS = 1 << 20


def ranks_in_groups(groups: np.ndarray, *tied_on: np.ndarray) -> np.ndarray:
    """From 1, for rows in order of group and then best first. Rows equal in `tied_on` share a rank: 1, 1, 3."""
    places = first_of_run(groups, *tied_on) if tied_on else np.arange(len(groups))
    places -= first_of_run(groups) - 1
    return places


def top_k_sorted(groups: np.ndarray, k: int, *tied_on: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For rows in that order: a mask of those of rank `k` or better, and their ranks. A `k` of 0 keeps all."""
    ranks = ranks_in_groups(groups, *tied_on)
    kept = ranks <= (k or len(ranks))
    return kept, ranks[kept]


def top_k(
    groups: np.ndarray, weights: np.ndarray, k: int, tie_break: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> np.ndarray:
    """The rows, ascending, of each group's `k` largest weights, which are positive and compared as 32-bit floats.

    `tie_break` gives sort keys for the rows that tie at the cut. By default the earliest stay.
    """
    groups = groups.astype(np.intp, copy=False)
    sizes = np.bincount(groups)
    if sizes.max(initial=0) <= k:
        return np.arange(len(groups))
    keys = descending(weights)
    packed = groups.view(np.uint64) << np.uint64(32)
    packed |= keys
    packed.sort()
    last_kept = np.cumsum(sizes) - sizes + np.minimum(sizes, k) - 1
    cut = packed.take(last_kept).astype(np.uint32).take(groups)
    kept, tied = keys < cut, np.flatnonzero(keys == cut)
    room = k - np.bincount(groups.compress(kept), minlength=len(sizes))
    tied = tied.take(sort_order(groups.take(tied), tie_break(tied)))
    tied_groups = groups.take(tied)
    kept[tied[ranks_in_groups(tied_groups) <= room.take(tied_groups)]] = True
    return np.flatnonzero(kept)


class PrunedBuffer:
    """Collects batches, and prunes them whenever they have doubled, so that it holds little more than its result."""

    def __init__(self, schema: pa.Schema, prune: Callable[[pa.RecordBatch], pa.RecordBatch]) -> None:
        self._held, self._prune = [pa.RecordBatch.from_pylist([], schema)], prune
        self._rows = 0

    def add(self, batch: pa.RecordBatch) -> None:
        self._held.append(batch)
        self._rows += len(batch)
        if self._rows > 2 * len(self._held[0]) + _SPARE_ROWS:
            self.result()

    def result(self, more: Iterable[pa.RecordBatch] = ()) -> pa.RecordBatch:
        for batch in more:
            self.add(batch)
        self._held = [self._prune(concat(self._held))]
        self._rows = len(self._held[0])
        return self._held[0]
