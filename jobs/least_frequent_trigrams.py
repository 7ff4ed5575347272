"""(doc, trigram, log_p, counts) → (doc, rank, log_p, trigram), rarest first"""

from typing import ClassVar

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import coded, codes_of, compact
from improbable.arrays.encoded import by_code, decoded, encoded_batch, narrowed
from improbable.arrays.sorting import alphabetical_ranks, sort_order, ties
from improbable.arrays.top_k import top_k_sorted
from improbable.storage.schemas import LEAST_FREQUENT_TRIGRAMS, TRIGRAM_FREQUENCY_SUM
from jobs.base.shapes import DocumentJob

_SAFE_PRODUCT = 1 << 62


class LeastFrequentTrigrams(DocumentJob):
    INPUTS = (TRIGRAM_FREQUENCY_SUM,)
    SHUFFLED = TRIGRAM_FREQUENCY_SUM
    OUTPUT = LEAST_FREQUENT_TRIGRAMS
    READS_ENCODED = True
    OPTIONS: ClassVar = {"top": 10}

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        (docs, ids), (codes, terms) = codes_of(rows["doc"]), codes_of(rows["trigram"])
        products = comparable_products(decoded(rows["counts"].flatten(), pa.int64()).to_numpy().reshape(-1, 3))
        # Rounded, the products keep their order and nearly all their differences in a few leading bits.
        order = sort_order(docs, products.astype(np.float32).view(np.uint32), products)
        docs, products, trigrams = docs.take(order), products.take(order), codes.reshape(-1, 3)

        places, runs = ties(docs, products)
        tied = order.take(places)
        tied_codes, tied_terms = codes_of(compact(trigrams.take(tied, axis=0).ravel(), terms))
        order[places] = tied.take(sort_order(runs, *alphabetical_ranks(tied_terms).take(tied_codes).reshape(-1, 3).T))

        kept, ranks = top_k_sorted(docs, self.options.top, products)
        best = order[kept].astype(np.int32)
        picked = (by_code(best, rows[name]) for name in ("log_p", "trigram"))
        return encoded_batch(self.OUTPUT, coded(docs[kept], ids), narrowed(ranks), *picked)


def comparable_products(counts: np.ndarray) -> np.ndarray:
    """Integers that order and tie exactly as the rows' products do, even those too large for 64 bits."""
    first, second, third = counts.T
    products = first * second * third
    if int(first.max(initial=0)) * int(second.max(initial=0)) * int(third.max(initial=0)) < _SAFE_PRODUCT:
        return products
    maybe_large = np.flatnonzero(first.astype(float) * second * third > _SAFE_PRODUCT / 2)
    exact = counts[maybe_large].astype(object).prod(axis=1)
    is_large = exact >= _SAFE_PRODUCT
    products[maybe_large[is_large]] = _SAFE_PRODUCT + np.unique(exact[is_large], return_inverse=True)[1]
    return products


if __name__ == "__main__":
    LeastFrequentTrigrams.run()
