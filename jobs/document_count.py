"""(doc) → no rows, only a counter, which the driver writes down as (documents)"""

from collections.abc import Mapping

import pyarrow as pa

from improbable.arrays.columns import batch_of
from improbable.storage.schemas import DOCUMENT_COUNT, DOCUMENT_IDS
from jobs.base.shapes import MapJob


class DocumentCount(MapJob):
    INPUTS = (DOCUMENT_IDS,)
    OUTPUT = DOCUMENT_COUNT

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        self.count("documents", len(batch))
        return batch_of(self.OUTPUT, [])

    def rows_from_counters(self, counters: Mapping[str, int]) -> pa.RecordBatch:
        return batch_of(self.OUTPUT, [counters["documents"]])


if __name__ == "__main__":
    DocumentCount.run()
