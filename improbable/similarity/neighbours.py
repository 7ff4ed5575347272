"""The vectors most like each other by cosine, at a cost that grows with their number and not its square.

Each term has a champion list (Manning, Raghavan and Schütze, Introduction to Information Retrieval, 7.1.3): the vectors
in which it weighs most. A vector probes the lists of its heaviest terms, and is compared in full with the best found.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from improbable.arrays.columns import batch_of, codes_of, compact, offsets_of, parent_indices, parent_indices_at
from improbable.arrays.hashing import hash_strings
from improbable.arrays.sorting import descending, sort_order
from improbable.arrays.top_k import ranks_in_groups, top_k
from improbable.runtime.parallel import in_threads
from improbable.storage.schemas import STAGES

NEAR_COPY, LEAST_SCORE = 0.9, 0.01
_SHARED_TERMS = 5
# Up to this size, comparing every pair is the quicker way.
_FEW_DOCUMENTS, _FEW_PRODUCTS = 2000, 600_000_000
_MANY_DOCUMENTS = 100_000
_LONG_ROW = 256
_WEIGHTS_AT_ONCE = 1 << 21

Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]


class Effort(NamedTuple):
    probes: int
    champions: int
    candidates: int


_FOR_COPIES = Effort(6, 6, 2)


def similar_documents(vectors: pa.RecordBatch, asked: np.ndarray, top: int, total: int) -> Iterator[pa.RecordBatch]:
    """The result's rows for the `asked` vectors, in a corpus of `total` documents."""
    space = _Space(vectors)
    families = space.families()
    sizes = np.bincount(families, minlength=len(families))
    # A family is met through its first member, and the first member meets its own family through the second.
    is_first = families == np.arange(len(families))
    seconds = np.full(len(families), len(families))
    np.minimum.at(seconds, families[~is_first], np.flatnonzero(~is_first))
    kin = np.where(is_first, seconds, families)
    search = space.search(_effort(space, top, total), is_first)

    def rows_for(queries: np.ndarray) -> pa.RecordBatch:
        docs, others, scores = search(queries)
        related, apart = queries[sizes.take(families.take(queries)) > 1], others != families.take(docs)
        docs, others = np.append(docs[apart], related), np.append(others[apart], kin.take(related))
        scores = np.append(scores[apart], space.cosines(related, kin.take(related))).astype(float).round(4).clip(0, 1)
        order = sort_order(docs, descending(scores), others)
        ranks = ranks_in_groups(docs.take(order))
        kept = (ranks <= top) & (scores.take(order) >= LEAST_SCORE)
        docs, others, scores = (each.take(order[kept]) for each in (docs, others, scores))
        copies = sizes.take(families.take(others)) - 1 - (families.take(others) == families.take(docs))
        ids, shared = vectors["doc"], space.shared_terms(docs, others)
        cells = compact(docs, ids), ranks[kept].astype(np.int32), scores, ids.take(others), shared, copies
        return batch_of(STAGES["similar_documents"], *cells)

    return in_threads(rows_for, space.in_steps(asked, max(top, 20)))


def _effort(space: "_Space", top: int, total: int) -> Effort:
    count = len(space.lengths)
    if count <= _FEW_DOCUMENTS and space.products <= _FEW_PRODUCTS:
        return Effort(int(space.lengths.max()), count, top + 1)
    if total > _MANY_DOCUMENTS:
        return Effort(10, 24, top + 5)
    return Effort(max(16, 200_000 // count), 64, top + 10)


class _Space:
    """Vectors as the rows of a matrix."""

    def __init__(self, vectors: pa.RecordBatch) -> None:
        codes, vocabulary = codes_of(vectors["terms"])
        # Terms are numbered in order of hash, so that sums round alike however the vectors were divided.
        order = np.argsort(hash_strings(vocabulary))
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.arange(len(order))
        self._vocabulary, self._terms = vocabulary.take(order), numbers.take(codes)
        self._weights, bounds = vectors["weights"].flatten().to_numpy(), offsets_of(vectors["weights"])
        self._rows, self.lengths = parent_indices(bounds), np.diff(bounds)
        self._places = np.arange(len(codes), dtype=np.int32) - bounds.take(self._rows)
        self._whole = self._matrix(slice(None))
        self.products = int(np.sum(np.bincount(self._terms) ** 2))

    def in_steps(self, queries: np.ndarray, candidates: int) -> list[np.ndarray]:
        step = max(1, _WEIGHTS_AT_ONCE // (candidates * max(64, int(self.lengths.max()))))
        return [queries[first : first + step] for first in range(0, len(queries), step)]

    def search(self, effort: Effort, is_eligible: np.ndarray) -> Callable[[np.ndarray], Pairs]:
        eligible = np.flatnonzero(is_eligible.take(self._rows))
        is_exact = effort.probes >= self.lengths.max() and effort.champions >= len(self.lengths)
        if not is_exact:
            eligible = eligible[top_k(self._terms.take(eligible), self._weights.take(eligible), effort.champions)]
        probes = self._whole if is_exact else self._matrix(self._places < effort.probes)
        champions = self._matrix(eligible).T.tocsr()

        def candidates_of(queries: np.ndarray) -> Pairs:
            rows, others, products = _largest(probes[queries] @ champions, effort.candidates + 1, is_exact)
            apart = queries.take(rows) != others
            docs, others = queries.take(rows[apart]), others[apart]
            return docs, others, products[apart] if is_exact else self.cosines(docs, others)

        return candidates_of

    def cosines(self, docs: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self._whole[docs].multiply(self._whole[others]).sum(axis=1)

    def families(self) -> np.ndarray:
        """For each vector, the first of those that near-copies link it to."""
        families = np.arange(len(self.lengths))
        search = self.search(_FOR_COPIES, np.ones(len(families), bool))

        def copies_of(queries: np.ndarray) -> np.ndarray:
            docs, others, cosines = search(queries)
            return np.stack([docs, others])[:, cosines >= NEAR_COPY]

        links = np.hstack(list(in_threads(copies_of, self.in_steps(families, _FOR_COPIES.candidates))))
        while ((ends := families.take(links))[0] != ends[1]).any():
            np.minimum.at(families, ends.max(axis=0), ends.min(axis=0))
            while (families != (shorter := families.take(families))).any():
                families = shorter
        return families

    def shared_terms(self, docs: np.ndarray, others: np.ndarray) -> pa.Array:
        """For each pair, the terms that add most to its cosine."""
        pairs, terms, products = _largest(self._whole[docs].multiply(self._whole[others]).tocsr(), _SHARED_TERMS, True)
        words = self._vocabulary.take(terms.take(sort_order(pairs, descending(products))))
        bounds = np.searchsorted(pairs, np.arange(len(docs) + 1))
        return pc.binary_join(pa.ListArray.from_arrays(bounds, words), ", ")

    def _matrix(self, chosen: np.ndarray | slice) -> csr_array:
        cells = self._rows[chosen], self._terms[chosen]
        return csr_array((self._weights[chosen], cells), (len(self.lengths), len(self._vocabulary)))


def _largest(matrix: csr_array, count: int, is_exact: bool) -> Pairs:
    """The rows, columns and values of each row's largest entries."""
    chosen = np.arange(matrix.nnz)
    if not is_exact:
        # Most of a long row is faint, and is not worth sorting.
        sizes = np.diff(matrix.indptr)
        floors = np.where(sizes > _LONG_ROW, matrix.sum(axis=1) / sizes.clip(1) * 0.999, 0).astype(np.float32)
        chosen = np.flatnonzero(matrix.data >= np.repeat(floors, sizes))
    rows, columns, values = parent_indices_at(matrix.indptr, chosen), matrix.indices[chosen], matrix.data[chosen]
    best = top_k(rows, values, count, columns.take)
    return rows.take(best), columns.take(best), values.take(best)
