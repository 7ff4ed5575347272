"""(doc, trigram) → (term, doc, trigram), once for each of the trigram's three terms"""

import pyarrow as pa

from improbable.arrays.encoded import encoded_batch, repeated
from improbable.storage.schemas import EXPLODED_TRIGRAMS, TRIGRAMS
from jobs.base.shapes import MapJob


class ExplodedTrigrams(MapJob):
    INPUTS = (TRIGRAMS,)
    OUTPUT = EXPLODED_TRIGRAMS

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return encoded_batch(self.OUTPUT, batch["trigram"].flatten(), *repeated(batch.columns, 3))


if __name__ == "__main__":
    ExplodedTrigrams.run()
