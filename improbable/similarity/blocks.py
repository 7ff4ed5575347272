"""Dividing vectors into blocks that fit in memory, so that those with a heavy term in common meet in one.

A vector is placed in the blocks that its three heaviest terms hash to, and looks for its neighbours in the first.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import codes_of, compact, concat, mask_of, offsets_of
from improbable.arrays.hashing import hash_strings
from improbable.arrays.row_queue import RowQueue
from improbable.arrays.sorting import sorted_distinct
from improbable.runtime.parallel import in_threads
from improbable.similarity.schemas import VECTORS
from improbable.storage.arrow_file import read_batch, write_batch

_WEIGHTS_IN_A_BLOCK = 6_000_000
# What a vector costs beside its weights, counted in weights.
_OVERHEAD = 8
_PLACES = 3
_PLACED = VECTORS.append(pa.field("is_home", pa.bool_()))


def blocks_of(
    batches: Iterable[pa.RecordBatch], vectors: int, weights: int, scratch: Path
) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
    """Each block of that many vectors and weights in all, with the rows that look for their neighbours in it.

    A block is in order of id, so that ties do not fall by the order in which files arrived.
    """
    if not vectors:
        return
    capacity = max(2, _WEIGHTS_IN_A_BLOCK * vectors // (weights + _OVERHEAD * vectors))
    if vectors <= capacity:
        yield concat(list(batches)).sort_by("doc"), np.arange(vectors)
        return
    count = -(-_PLACES * vectors // capacity)
    bounds = list(in_threads(lambda each: _spill(each[1], count, scratch / str(each[0])), enumerate(batches)))
    for block in range(count):
        slices = (read_batch(scratch / str(n))[edges[block] : edges[block + 1]] for n, edges in enumerate(bounds))
        members = RowQueue(in_threads(_compacted, filter(len, slices)), _PLACED)
        # One term can be the heaviest of any number of vectors.
        while len(held := members.pop(capacity * 3 // 2).sort_by("doc")):
            yield held, np.flatnonzero(mask_of(held["is_home"]))


def _spill(vectors: pa.RecordBatch, count: int, path: Path) -> np.ndarray:
    """Writes the vectors in order of block, and returns where each block starts."""
    (codes, vocabulary), offsets = codes_of(vectors["terms"]), offsets_of(vectors["terms"])
    heaviest = np.minimum(offsets[:-1, None] + np.arange(_PLACES), offsets[1:, None] - 1)
    chosen = (hash_strings(vocabulary) % np.uint64(count)).astype(np.int64).take(codes.take(heaviest))
    placed = sorted_distinct(chosen * len(vectors) + np.arange(len(vectors))[:, None])
    blocks, rows = np.divmod(placed, len(vectors))
    write_batch(path, vectors.take(rows).append_column("is_home", pa.array(blocks == chosen[rows, 0])))
    return np.searchsorted(blocks, np.arange(count + 1))


def _compacted(vectors: pa.RecordBatch) -> pa.RecordBatch:
    terms = pa.ListArray.from_arrays(offsets_of(vectors["terms"]), compact(*codes_of(vectors["terms"])))
    return vectors.set_column(1, "terms", terms)
