"""The corpus's most common terms with their counts: a side file of capped size that any mapper can hold."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from improbable.arrays.hashing import hash_strings
from improbable.arrays.sorting import run_starts
from improbable.runtime.parallel import in_threads
from improbable.storage.arrow_file import read_batch, write_batch

_LAST_HASH = np.iinfo(np.uint64).max


class TermTable:
    """Holds the hash of each term whose count is above `ceiling`, in order, with the least and the most that any term
    of that hash occurs. Those are one exact count unless hashes collide, so the terms themselves need not be kept.
    """

    def __init__(self, hashes: np.ndarray, least: np.ndarray, most: np.ndarray, ceiling: int, total: int) -> None:
        self.hashes, self.least, self.most, self.ceiling, self.total = hashes, least, most, ceiling, total
        # Where the hashes with given leading bits begin. A binary search would miss the cache at every step.
        bits = len(hashes).bit_length()
        self._shift = np.uint64(64 - bits)
        self._firsts = np.zeros((1 << bits) + 1, np.int32)
        np.cumsum(np.bincount((hashes >> self._shift).view(np.int64), minlength=1 << bits), out=self._firsts[1:])

    @classmethod
    def of(cls, frequencies: Callable[[], Iterable[pa.RecordBatch]], size: int, total: int) -> Self:
        """`frequencies` gives all the corpus's (term, count) rows, and is called twice."""
        hashes, counts, ceiling = _commonest(frequencies(), size)
        # A last entry that stands for any count ends every search.
        hashes, counts = np.append(hashes, _LAST_HASH), np.append(counts, total)
        order = np.argsort(hashes)
        hashes, counts = hashes.take(order), counts.take(order)
        firsts = run_starts(hashes)
        table = cls(hashes.take(firsts), counts.take(firsts), counts.take(firsts), ceiling, total)
        table._admit(np.delete(hashes, firsts), np.delete(counts, firsts))

        def colliding(batch: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray]:
            rare = batch.filter(batch["count"].to_numpy() <= ceiling)
            hashes = hash_strings(rare["term"])
            collides = table._find(hashes)[1]
            return hashes[collides], rare["count"].to_numpy()[collides]

        for collisions in in_threads(colliding, frequencies()):
            table._admit(*collisions)
        return table

    @classmethod
    def load(cls, path: str) -> Self:
        batch = read_batch(path)
        ceiling, total = (int(batch.schema.metadata[name]) for name in (b"ceiling", b"total"))
        hashes, least, most = (column.to_numpy() for column in batch.columns)
        return cls(hashes, least, most, ceiling, total)

    def save(self, path: Path) -> Path:
        values = {"hash": self.hashes, "least": self.least, "most": self.most}
        write_batch(path, pa.record_batch(values, metadata={"ceiling": str(self.ceiling), "total": str(self.total)}))
        return path

    def count_bounds(self, terms: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most that each term's count can be."""
        places, is_held = self._find(hash_strings(terms))
        return np.where(is_held, self.least.take(places), 1), np.where(is_held, self.most.take(places), self.ceiling)

    def _find(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = self._firsts.take((hashes >> self._shift).view(np.int64)).astype(np.intp)
        short = np.flatnonzero(self.hashes.take(places) < hashes)
        while len(short):
            places[short] += 1
            short = short.compress(self.hashes.take(places.take(short)) < hashes.take(short))
        return places, self.hashes.take(places) == hashes

    def _admit(self, hashes: np.ndarray, counts: np.ndarray) -> None:
        """Widen the bounds of these hashes to take in these counts."""
        places, _ = self._find(hashes)
        np.minimum.at(self.least, places, counts)
        np.maximum.at(self.most, places, counts)


def _commonest(frequencies: Iterable[pa.RecordBatch], size: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The hashes and counts of at most `size` terms, and the count that all of them, and no others, exceed."""
    # Terms seen once are half of a vocabulary, and a ceiling of 1 gives their count for nothing.
    ceiling = 1

    def hashed(batch: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray]:
        common = batch.filter(batch["count"].to_numpy() > ceiling)
        return hash_strings(common["term"]), common["count"].to_numpy()

    def trimmed() -> tuple[np.ndarray, np.ndarray]:
        nonlocal ceiling
        hashes, counts = (np.concatenate(each) for each in zip(*kept, strict=True))
        if len(counts) > size:
            ceiling = max(ceiling, int(np.partition(counts, -size - 1)[-size - 1]))
        return hashes.compress(counts > ceiling), counts.compress(counts > ceiling)

    kept = [(np.empty(0, np.uint64), np.empty(0, np.int64))]
    for found in in_threads(hashed, frequencies):
        kept.append(found)
        if sum(len(hashes) for hashes, _ in kept) > 2 * size:
            kept = [trimmed()]
    return *trimmed(), ceiling
