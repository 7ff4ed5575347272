"""(doc) → (id), for each id that more than one document has"""

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import batch_of, codes_of
from improbable.storage.schemas import DOCUMENT_IDS, columns
from jobs.base.shapes import ReduceJob


class RepeatedIds(ReduceJob):
    INPUTS = (DOCUMENT_IDS,)
    SHUFFLED = OUTPUT = columns(id=pa.string())

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch_of(self.SHUFFLED, batch["doc"])

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        codes, ids = codes_of(rows["id"])
        return batch_of(self.OUTPUT, ids.filter(np.bincount(codes) > 1))
