"""(doc, trigram, log_p, count) three times → (doc, trigram, log_p, counts)"""

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import codes_of, gather
from improbable.arrays.encoded import by_code, encoded_batch, narrowed, unrepeated
from improbable.arrays.sorting import sort_order
from improbable.storage.schemas import TRIGRAM_FREQUENCY_SUM, TRIGRAM_MLE_FREQUENCIES
from jobs.base.shapes import DocumentJob


class TrigramFrequencySum(DocumentJob):
    INPUTS = (TRIGRAM_MLE_FREQUENCIES,)
    SHUFFLED = TRIGRAM_MLE_FREQUENCIES
    OUTPUT = TRIGRAM_FREQUENCY_SUM
    READS_ENCODED = True

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        """A trigram's three numbers are added in ascending order, so that rounding is the same however they come."""
        rows = _side_by_side(rows)
        (rarest, middle, commonest), logs = _ascending_triples(rows["log_p"])
        log_p = gather(logs, rarest) + gather(logs, middle) + gather(logs, commonest)
        triples, counts = _ascending_triples(rows["count"])
        counts = pa.FixedSizeListArray.from_arrays(by_code(np.stack(triples, axis=1).ravel(), counts), 3)
        return encoded_batch(self.OUTPUT, unrepeated(rows["doc"], 3), unrepeated(rows["trigram"], 3), log_p, counts)


def _side_by_side(rows: pa.RecordBatch) -> pa.RecordBatch:
    """With each trigram's three rows together, as they are already where the trigrams are still stored as runs."""
    if pa.types.is_run_end_encoded(rows["trigram"].type):
        return rows
    (docs, _), (terms, _) = codes_of(rows["doc"]), codes_of(rows["trigram"])
    return rows.take(sort_order(docs, *terms.reshape(-1, 3).T))


def _ascending_triples(column: pa.Array) -> tuple[list[np.ndarray], np.ndarray]:
    """The lowest, middle and highest of every three numbers, as codes into the distinct numbers, which are few."""
    codes, numbers = codes_of(column)
    codes_of_numbers, distinct = codes_of(numbers)
    distinct, ranks = np.unique(distinct, return_inverse=True)
    first, second, third = gather(narrowed(ranks).take(codes_of_numbers), codes).reshape(-1, 3).T.copy()
    low, high = np.minimum(first, second), np.maximum(first, second)
    return [np.minimum(low, third), np.maximum(low, np.minimum(high, third)), np.maximum(high, third)], distinct


if __name__ == "__main__":
    TrigramFrequencySum.run()
