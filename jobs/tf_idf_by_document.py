"""(term, doc, tf, df, tf_idf) → the same, normalised within each document and cut to its best terms"""

from typing import ClassVar

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import codes_of
from improbable.arrays.sorting import alphabetical_ranks, descending, sort_order
from improbable.arrays.top_k import top_k_sorted
from improbable.scoring.weights import NORM
from improbable.storage.schemas import TF_IDF
from jobs.base.shapes import DocumentJob


class TfIdfByDocument(DocumentJob):
    INPUTS = (TF_IDF,)
    SHUFFLED = pa.schema([TF_IDF.field("doc"), *TF_IDF.remove(1)])
    OUTPUT = TF_IDF
    OPTIONS: ClassVar = {"norm": "none", "top": 0}

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch.select(self.SHUFFLED.names)

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        docs, _ = codes_of(rows["doc"])
        codes, terms = codes_of(rows["term"])
        scores = rows["tf_idf"].to_numpy()
        order = sort_order(docs, descending(scores, np.float64), alphabetical_ranks(terms).take(codes))
        docs, scores = docs.take(order), scores.take(order)
        scores /= NORM[self.options.norm](np.bincount(docs, scores**2)).take(docs)
        kept, _ = top_k_sorted(docs, self.options.top)
        return rows.select(self.OUTPUT.names[:-1]).take(order[kept]).append_column("tf_idf", pa.array(scores[kept]))


if __name__ == "__main__":
    TfIdfByDocument.run()
