"""The documents that get a page, numbered in order of their ids."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, codes_of, mask_of
from improbable.arrays.hashing import hash_strings
from improbable.arrays.top_k import PrunedBuffer
from improbable.runtime.parallel import in_threads
from improbable.storage.schemas import columns

_DIGITS = 12
_KEYED = columns(key=pa.string(), doc=pa.string())


class PageNumbers:
    def __init__(self, ids: Iterable[pa.Array], most: int) -> None:
        def firsts(batch: pa.RecordBatch) -> pa.RecordBatch:
            return batch.take(pc.sort_indices(batch, [(name, "ascending") for name in _KEYED.names])[: most or None])

        self.ids = PrunedBuffer(_KEYED, firsts).result(in_threads(_with_natural_keys, ids))["doc"]
        hashes = hash_strings(self.ids)
        self._by_hash = np.argsort(hashes).astype(np.int32)
        self._hashes = hashes.take(self._by_hash)
        self._hashes_collide = bool((np.diff(self._hashes) == 0).any())

    def __len__(self) -> int:
        return len(self.ids)

    def select(self, batch: pa.RecordBatch) -> tuple[pa.RecordBatch, np.ndarray]:
        """The rows of documents that get a page, and each one's number."""
        codes, names = codes_of(batch["doc"])
        numbers = self.numbers_of(names).take(codes)
        known = numbers >= 0
        return (batch, numbers) if known.all() else (batch.filter(known), numbers[known])

    def numbers_of(self, names: pa.Array) -> np.ndarray:
        """Of a document that gets no page, -1."""
        # `index_in` hashes all the ids anew for every batch.
        if self._hashes_collide:
            return pc.index_in(names, self.ids).fill_null(-1).to_numpy()
        numbers = self._by_hash.take(np.searchsorted(self._hashes, hash_strings(names)), mode="clip")
        return np.where(mask_of(pc.equal(self.ids.take(numbers), names)), numbers, -1)


def _with_natural_keys(ids: pa.Array) -> pa.RecordBatch:
    """Numbers within ids count as numbers: d2 comes before d10."""
    padded = pc.replace_substring_regex(pc.utf8_lower(ids), r"\d+", "0" * (_DIGITS - 1) + r"\0")
    return batch_of(_KEYED, pc.replace_substring_regex(padded, rf"0*(\d{{{_DIGITS},}})", r"\1"), ids)
