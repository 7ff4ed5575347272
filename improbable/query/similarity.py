"""The documents most like each other by tf-idf cosine, at a cost that grows with their number and not its square."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, codes_of, parent_indices_at
from improbable.arrays.hashing import hash_strings
from improbable.arrays.sorting import descending, sort_order
from improbable.arrays.top_k import PrunedBuffer, top_k
from improbable.runtime.parallel import in_threads
from improbable.storage.schemas import columns

MOST_SIMILAR = 5
NEIGHBOURS = columns(row=pa.int32(), other=pa.int32(), cosine=pa.float64())
SIMILAR = columns(doc=pa.string(), similar=pa.string(), cosine=pa.float64())

_WEIGHTS = columns(row=pa.int32(), term=pa.uint64(), weight=pa.float32())
_SUMS = columns(doc=pa.string(), product=pa.float64(), square=pa.float64())
# A document keeps its share of the first number of weights, and queries by its share of the second; at least the third.
_ALL_WEIGHTS, _FEWEST_WEIGHTS = 4_000_000, 64
_ALL_PROBES, _FEWEST_PROBES = 200_000, 16
# A term leads to the documents in which it weighs most. Those that gather most are then compared in full.
_CHAMPIONS, _CANDIDATES = 64, 20
_LONG_ROW = 256
# Up to this size, comparing every pair is the quicker way.
_FEW_DOCUMENTS, _FEW_PRODUCTS = 2000, 600_000_000
_WEIGHTS_AT_ONCE = 1 << 21


class Vectors:
    """Each document's length, and the heaviest of the terms that it shares with another. A term is its 64-bit hash."""

    def __init__(self, documents: int) -> None:
        self._most = max(_FEWEST_WEIGHTS, _ALL_WEIGHTS // documents)
        self._squares = np.zeros(documents)
        self._weights = PrunedBuffer(_WEIGHTS, self._prune)

    def digest(self, postings: pa.RecordBatch, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, pa.RecordBatch]:
        """What `add` needs of a batch of tf_idf. Any thread may call this."""
        scores = postings["tf_idf"].to_numpy()
        codes, terms = codes_of(postings["term"])
        kept = np.flatnonzero((scores > 0) & (postings["df"].to_numpy() > 1))
        hashes = hash_strings(terms).take(codes.take(kept))
        weights = batch_of(_WEIGHTS, rows.take(kept), hashes, scores.take(kept).astype(np.float32))
        return rows, scores**2, self._prune(weights)

    def add(self, rows: np.ndarray, squares: np.ndarray, weights: pa.RecordBatch) -> None:
        np.add.at(self._squares, rows, squares)
        self._weights.add(weights)

    def neighbours(self) -> pa.RecordBatch:
        """Each document's most similar others, the closest first."""
        from scipy.sparse import csr_array

        count, kept = len(self._squares), self._weights.result()
        rows, (codes, hashes) = kept["row"].to_numpy(), codes_of(kept["term"])
        # Terms are numbered in order of hash, so that ties fall alike however the postings were divided.
        terms = (pc.rank(hashes).to_numpy() - 1).astype(np.int32).take(codes)
        weights = kept["weight"].to_numpy() / np.sqrt(self._squares).astype(np.float32).take(rows)

        def matrix(chosen: np.ndarray | slice) -> csr_array:
            return csr_array((weights[chosen], (rows[chosen], terms[chosen])), (count, len(hashes) + 1))

        whole = matrix(slice(None))
        is_small = count <= _FEW_DOCUMENTS and int(np.sum(np.bincount(terms) ** 2)) <= _FEW_PRODUCTS
        probes = (
            whole if is_small else matrix(top_k(rows, weights, max(_FEWEST_PROBES, _ALL_PROBES // count), terms.take))
        )
        champions = (whole if is_small else matrix(top_k(terms, weights, _CHAMPIONS, rows.take))).T.tocsr()
        step = max(1, _WEIGHTS_AT_ONCE // (_CANDIDATES * max(_FEWEST_WEIGHTS, int(np.diff(whole.indptr).max()))))

        def compare(first: int) -> pa.RecordBatch:
            queries, others, cosines = _best_candidates(probes[first : first + step] @ champions, first, is_small)
            if not is_small:
                cosines = whole[queries + first].multiply(whole[others]).sum(axis=1)
            cosines = cosines.astype(float).round(6).clip(0, 1)
            best = top_k(queries, cosines, MOST_SIMILAR, others.take)
            best = best.take(sort_order(queries.take(best), descending(cosines.take(best)), others.take(best)))
            return batch_of(NEIGHBOURS, queries + first, others.astype(np.int32), cosines).take(best)

        return pa.concat_batches(list(in_threads(compare, range(0, count, step))))

    def _prune(self, weights: pa.RecordBatch) -> pa.RecordBatch:
        rows, terms, values = (column.to_numpy() for column in weights.columns)
        kept = top_k(rows - rows.min(initial=len(self._squares)), values, self._most, terms.take)
        return weights if len(kept) == len(weights) else weights.take(kept)


def _best_candidates(products: Any, first: int, is_exact: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, columns and values of each row's largest entries, the diagonal aside. Row 0 is document `first`."""
    sizes = np.diff(products.indptr)
    # Most of a long row is faint, and is not worth sorting.
    floors = np.where((sizes > _LONG_ROW) & (not is_exact), products.sum(axis=1) / sizes.clip(1), 0).astype(np.float32)
    chosen = np.flatnonzero(products.data >= np.repeat(floors, sizes))
    queries, others, values = (
        parent_indices_at(products.indptr, chosen),
        products.indices.take(chosen),
        products.data.take(chosen),
    )
    best = top_k(queries, values, _CANDIDATES + 1, others.take)
    best = best[others.take(best) != queries.take(best) + first]
    return queries.take(best), others.take(best), values.take(best)


def exact_neighbours(doc: str, own: pa.RecordBatch, postings: Iterable[pa.RecordBatch]) -> pa.RecordBatch:
    """One document's most similar others, from its own rows of tf_idf and one pass over all of them."""
    own_terms, own_scores = own["term"].cast(pa.string()), np.append(own["tf_idf"].to_numpy(), 0)

    def multiply(batch: pa.RecordBatch) -> pa.RecordBatch:
        (codes, terms), (docs, names) = codes_of(batch["term"]), codes_of(batch["doc"])
        weights = own_scores.take(pc.index_in(terms, own_terms).fill_null(len(own_terms)).to_numpy())
        scores = batch["tf_idf"].to_numpy()
        sums = (np.bincount(docs, each * scores, len(names)) for each in (weights.take(codes), scores))
        return batch_of(_SUMS, names, *sums)

    sums = PrunedBuffer(_SUMS, _add_up).result(in_threads(multiply, postings) if own_scores.any() else [])
    sums = sums.filter(pc.and_(pc.greater(sums["product"], 0), pc.not_equal(sums["doc"], doc)))
    cosines = sums["product"].to_numpy() / np.sqrt(sums["square"].to_numpy() * np.sum(own_scores**2))
    similar = batch_of(SIMILAR, pa.repeat(doc, len(sums)), sums["doc"], cosines.round(6).clip(0, 1))
    return similar.sort_by([("cosine", "descending"), ("similar", "ascending")])[:MOST_SIMILAR]


def _add_up(sums: pa.RecordBatch) -> pa.RecordBatch:
    codes, docs = codes_of(sums["doc"])
    return batch_of(_SUMS, docs, *(np.bincount(codes, each, len(docs)).astype(float) for each in sums.columns[1:]))
