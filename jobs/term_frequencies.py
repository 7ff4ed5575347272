"""(doc, terms) → (term, count)"""

from typing import ClassVar

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import batch_of, codes_of, sum_by
from improbable.storage.schemas import DOCUMENT_TERMS, TERM_FREQUENCIES
from improbable.text.tokeniser import is_term
from jobs.base.shapes import ReduceJob


class TermFrequencies(ReduceJob):
    INPUTS: ClassVar[tuple[pa.Schema, ...]] = (DOCUMENT_TERMS,)
    SHUFFLED = OUTPUT = TERM_FREQUENCIES
    COMBINES: ClassVar[bool] = True

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """One row for each distinct term of the batch."""
        codes, terms = codes_of(batch["terms"])
        counts = np.bincount(codes, minlength=len(terms))
        return batch_of(self.SHUFFLED, terms, counts).filter(is_term(terms) & (counts > 0))

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        codes, terms = codes_of(rows["term"])
        return batch_of(self.OUTPUT, terms, sum_by(codes, rows["count"].to_numpy(), len(terms)))


if __name__ == "__main__":
    TermFrequencies.run()
