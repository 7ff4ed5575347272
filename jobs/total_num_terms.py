"""(term, count) → (total)"""

from collections.abc import Mapping

import pyarrow as pa

from improbable.arrays.columns import batch_of
from improbable.storage.schemas import TERM_FREQUENCIES, TOTAL_NUM_TERMS
from jobs.base.shapes import ReduceJob


class TotalNumTerms(ReduceJob):
    INPUTS = (TERM_FREQUENCIES,)
    SHUFFLED = TERM_FREQUENCIES
    OUTPUT = TOTAL_NUM_TERMS

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch_of(self.SHUFFLED, ["total"], [batch["count"].to_numpy().sum()])

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        return batch_of(self.OUTPUT, [rows["count"].to_numpy().sum()])

    def rows_from_counters(self, counters: Mapping[str, int]) -> pa.RecordBatch | None:
        """A corpus of empty documents gives no reducer anything to add up."""
        return None if counters.get("rows") else batch_of(self.OUTPUT, [0])


if __name__ == "__main__":
    TotalNumTerms.run()
