"""(term, count) joined with (term, doc, trigram) → (doc, trigram, log_p, count), of one of the trigram's terms"""

from typing import ClassVar

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import codes_of
from improbable.arrays.encoded import by_code, encoded_batch
from improbable.storage.schemas import EXPLODED_TRIGRAMS, TERM_FREQUENCIES, TRIGRAM_MLE_FREQUENCIES
from jobs.base.shapes import JoinJob, Keyed


class TrigramMleFrequencies(JoinJob):
    INPUTS = (TERM_FREQUENCIES, EXPLODED_TRIGRAMS)
    SHUFFLED = EXPLODED_TRIGRAMS
    OUTPUT = TRIGRAM_MLE_FREQUENCIES
    READS_ENCODED = True
    OPTIONS: ClassVar = {"total": 1}

    def map_batch(self, batch: pa.RecordBatch) -> Keyed:
        return Keyed(counts=batch) if batch.schema == TERM_FREQUENCIES else Keyed(rows=batch)

    def reduce_batch(self, counts: np.ndarray, rows: pa.RecordBatch) -> pa.RecordBatch:
        terms, _ = codes_of(rows["term"])
        log_p = np.log(counts / self.options.total)
        return encoded_batch(self.OUTPUT, rows["doc"], rows["trigram"], by_code(terms, log_p), by_code(terms, counts))


if __name__ == "__main__":
    TrigramMleFrequencies.run()
