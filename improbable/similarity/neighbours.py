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

from improbable.arrays.columns import batch_of, coded, codes_of, gather, offsets_of, parent_indices, ranges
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
_NO_ENTRY = ~np.uint64(0)
_WEIGHTS_AT_ONCE, _TERMS_AT_ONCE = 1 << 21, 1 << 13

Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]


class SearchLimits(NamedTuple):
    probes: int
    champions: int
    candidates: int


_FOR_COPIES = SearchLimits(6, 6, 2)


def similar_documents(vectors: pa.RecordBatch, asked: np.ndarray, top: int, total: int) -> Iterator[pa.RecordBatch]:
    """The result's rows for the `asked` vectors, in a corpus of `total` documents."""
    matrix = _Matrix(vectors)
    clusters = matrix.clusters()
    sizes = np.bincount(clusters, minlength=len(clusters))
    # A cluster of near-copies is met through its first member, and that one meets its own through the second.
    is_first = clusters == np.arange(len(clusters))
    seconds = np.full(len(clusters), len(clusters))
    np.minimum.at(seconds, clusters[~is_first], np.flatnonzero(~is_first))
    representatives = np.where(is_first, seconds, clusters)
    search = matrix.search(_limits_for(matrix, top, total), is_first)

    def rows_for(queries: np.ndarray) -> pa.RecordBatch:
        docs, others, scores = search(queries)
        related, apart = queries[sizes.take(clusters.take(queries)) > 1], others != clusters.take(docs)
        docs, others = np.append(docs[apart], related), np.append(others[apart], representatives.take(related))
        scores = (
            np.append(scores[apart], matrix.cosines(related, representatives.take(related)))
            .astype(float)
            .round(4)
            .clip(0, 1)
        )
        order = sort_order(docs, descending(scores), others)
        ranks = ranks_in_groups(docs.take(order))
        kept = (ranks <= top) & (scores.take(order) >= LEAST_SCORE)
        docs, others, scores = (each.take(order[kept]) for each in (docs, others, scores))
        copies = sizes.take(clusters.take(others)) - 1 - (clusters.take(others) == clusters.take(docs))
        ids, shared = vectors["doc"], matrix.shared_terms(docs, others)
        codes, named = codes_of(pa.array(docs))
        cells = coded(codes, ids.take(named)), ranks[kept].astype(np.int32), scores, ids.take(others), shared, copies
        return batch_of(STAGES["similar_documents"], *cells)

    return in_threads(rows_for, matrix.in_steps(asked, max(top, 20)))


def _limits_for(matrix: _Matrix, top: int, total: int) -> SearchLimits:
    count = len(matrix.lengths)
    if count <= _FEW_DOCUMENTS and matrix.products <= _FEW_PRODUCTS:
        return SearchLimits(int(matrix.lengths.max()), count, top + 1)
    if total > _MANY_DOCUMENTS:
        return SearchLimits(10, 24, top + 5)
    return SearchLimits(max(16, 200_000 // count), 64, top + 10)


class _Matrix:
    """Vectors as the rows of a matrix."""

    def __init__(self, vectors: pa.RecordBatch) -> None:
        codes, vocabulary = codes_of(vectors["terms"])
        # Terms are numbered in order of hash, so that sums round alike however the vectors were divided.
        order = np.argsort(hash_strings(vocabulary))
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.arange(len(order))
        self._vocabulary, bounds = vocabulary.take(order), offsets_of(vectors["weights"])
        self.lengths, cells = np.diff(bounds), (vectors["weights"].flatten().to_numpy(), gather(numbers, codes), bounds)
        self._heaviest_first = csr_array(cells, (len(vectors), len(vocabulary)))
        self._by_term = self._heaviest_first.T.tocsr()
        self._whole = self._by_term.T.tocsr()
        self.products = int(np.sum(np.diff(self._by_term.indptr).astype(np.int64) ** 2))

    def in_steps(self, queries: np.ndarray, candidates: int) -> list[np.ndarray]:
        step = max(1, _WEIGHTS_AT_ONCE // (candidates * max(64, int(self.lengths.max()))))
        return [queries[first : first + step] for first in range(0, len(queries), step)]

    def search(self, limits: SearchLimits, is_eligible: np.ndarray) -> Callable[[np.ndarray], Pairs]:
        is_exact = limits.probes >= self.lengths.max() and limits.champions >= len(self.lengths)
        champions = self._champions(limits.champions, is_eligible)

        def nearest_to(queries: np.ndarray) -> Pairs:
            probes = self._whole[queries] if is_exact else self._heaviest(queries, limits.probes)
            rows, others, products = _largest(probes @ champions, limits.candidates + 1)
            apart = queries.take(rows) != others
            docs, others = queries.take(rows[apart]), others[apart]
            return docs, others, products[apart] if is_exact else self.cosines(docs, others)

        return nearest_to

    def cosines(self, docs: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self._whole[docs].multiply(self._whole[others]).sum(axis=1)

    def clusters(self) -> np.ndarray:
        """For each vector, the first of those that near-copies link it to."""
        clusters = np.arange(len(self.lengths))
        search = self.search(_FOR_COPIES, np.ones(len(clusters), bool))

        def copies_of(queries: np.ndarray) -> np.ndarray:
            docs, others, cosines = search(queries)
            return np.stack([docs, others])[:, cosines >= NEAR_COPY]

        links = np.hstack(list(in_threads(copies_of, self.in_steps(clusters, _FOR_COPIES.candidates))))
        while ((ends := clusters.take(links))[0] != ends[1]).any():
            np.minimum.at(clusters, ends.max(axis=0), ends.min(axis=0))
            while (clusters != (shorter := clusters.take(clusters))).any():
                clusters = shorter
        return clusters

    def shared_terms(self, docs: np.ndarray, others: np.ndarray) -> pa.Array:
        """For each pair, the terms that add most to its cosine."""
        pairs, terms, _ = _largest(self._whole[docs].multiply(self._whole[others]).tocsr(), _SHARED_TERMS)
        words = self._vocabulary.take(terms)
        bounds = np.searchsorted(pairs, np.arange(len(docs) + 1))
        return pc.binary_join(pa.ListArray.from_arrays(bounds, words), ", ")

    def _heaviest(self, rows: np.ndarray, count: int) -> csr_array:
        """These vectors, with no more than so many terms."""
        starts = self._heaviest_first.indptr.take(rows)
        return _entries_at(self._heaviest_first, *ranges(starts, starts + self.lengths.take(rows).clip(max=count)))

    def _champions(self, count: int, is_eligible: np.ndarray) -> csr_array:
        """A row for each term."""
        lists = self._by_term

        def of_terms(bounds: np.ndarray) -> np.ndarray:
            eligible = np.flatnonzero(gather(is_eligible, lists.indices[bounds[0] : bounds[-1]]))
            terms = parent_indices(np.searchsorted(eligible, bounds - bounds[0]))
            eligible += bounds[0]
            return eligible.take(top_k(terms, gather(lists.data, eligible), count))

        steps = (lists.indptr[first : first + _TERMS_AT_ONCE + 1] for first in range(0, lists.shape[0], _TERMS_AT_ONCE))
        chosen = np.concatenate(list(in_threads(of_terms, steps)))
        return _entries_at(lists, chosen, np.searchsorted(chosen, lists.indptr))


def _entries_at(matrix: csr_array, places: np.ndarray, bounds: np.ndarray) -> csr_array:
    """A matrix of the entries at these places, with rows that start at `bounds`."""
    cells = matrix.data.take(places), matrix.indices.take(places), bounds.astype(np.int32)
    return csr_array(cells, (len(bounds) - 1, matrix.shape[1]))


def _largest(matrix: csr_array, count: int) -> Pairs:
    """The rows, columns and values of each row's largest entries, in that order. Ties go to the earlier column."""
    sizes = np.diff(matrix.indptr)
    # As a table of integers that sort by value and then by column, padded with one that sorts last.
    entries = np.stack([matrix.indices.astype(np.uint32), descending(matrix.data)], axis=1).view("<u8").ravel()
    packed = np.full((len(sizes), max(sizes.max(initial=0), count)), _NO_ENTRY)
    packed[np.arange(packed.shape[1], dtype=sizes.dtype) < sizes[:, None]] = entries
    packed.partition(count - 1)
    packed = np.sort(packed[:, :count]).ravel()
    found = np.flatnonzero(packed != _NO_ENTRY)
    packed = packed.take(found)
    return found // count, packed.astype(np.int32), (~(packed >> 32).astype(np.uint32)).view(np.float32)
