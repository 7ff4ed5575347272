"""Keeping the best few rows of each owner, from a stream of any length."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import concat
from improbable.arrays.sorting import descending, first_of_run, sort_order

_SPARE_ROWS = 1 << 20


def heaviest(
    owners: np.ndarray, weights: np.ndarray, most: int, tie_break: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> np.ndarray:
    """The rows, ascending, of each owner's `most` largest weights, which are positive and compared as 32-bit floats.

    `tie_break` gives sort keys for the rows that tie at the cut. By default the earliest stay.
    """
    sizes = np.bincount(owners)
    if sizes.max(initial=0) <= most:
        return np.arange(len(owners))
    lightness = descending(weights)
    packed = owners.astype(np.uint64) << np.uint64(32)
    packed |= lightness
    packed.sort()
    last_kept = np.cumsum(sizes) - sizes + np.minimum(sizes, most) - 1
    cut = packed.take(last_kept).astype(np.uint32).take(owners)
    kept, tied = lightness < cut, np.flatnonzero(lightness == cut)
    room = most - np.bincount(owners[kept], minlength=len(sizes))
    tied = tied.take(sort_order(owners.take(tied), tie_break(tied)))
    tied_owners = owners.take(tied)
    kept[tied[np.arange(len(tied)) - first_of_run(tied_owners) < room.take(tied_owners)]] = True
    return np.flatnonzero(kept)


class Sieve:
    """Collects batches, and thins them whenever they have doubled, so that it holds little more than its result."""

    def __init__(self, schema: pa.Schema, thin: Callable[[pa.RecordBatch], pa.RecordBatch]) -> None:
        self._held, self._thin = [pa.RecordBatch.from_pylist([], schema)], thin
        self._rows = 0

    def add(self, batch: pa.RecordBatch) -> None:
        self._held.append(batch)
        self._rows += len(batch)
        if self._rows > 2 * len(self._held[0]) + _SPARE_ROWS:
            self.result()

    def result(self, more: Iterable[pa.RecordBatch] = ()) -> pa.RecordBatch:
        for batch in more:
            self.add(batch)
        self._held = [self._thin(concat(self._held))]
        self._rows = len(self._held[0])
        return self._held[0]
