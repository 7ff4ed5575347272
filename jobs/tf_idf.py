"""(doc, terms) → (term, doc, tf, df, tf_idf)"""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import batch_of, coded, codes_of, gather
from improbable.arrays.encoded import by_code, combinations, decoded, encoded_batch, narrowed
from improbable.scoring.postings import count_postings
from improbable.scoring.weights import IDF, NEED_LARGEST, TF
from improbable.storage.schemas import DOCUMENT_TERMS, NAME, TERM_FREQUENCIES, TF_IDF, columns
from jobs.base.shapes import JoinJob, Keyed


class TfIdf(JoinJob):
    INPUTS = (DOCUMENT_TERMS,)
    SHUFFLED = columns(term=NAME, doc=NAME, tf=pa.int32(), largest=pa.int32())
    OUTPUT = TF_IDF
    OPTIONS: ClassVar = {"documents": 1, "tf": "raw", "idf": "plain", "ngrams": 1, "min_df": 1, "max_df": 1 << 62}
    SIDE_FILES = ("stop_words",)

    @cached_property
    def stop_words(self) -> pa.Array:
        path = self.options.stop_words
        return pa.array(Path(path).read_text("utf-8").split() if path else [], pa.string())

    def map_batch(self, batch: pa.RecordBatch) -> Keyed:
        """Each term's share of df goes ahead of its postings, so that no reducer has to hold them."""
        terms, docs, counts = count_postings(batch["terms"], self.options.ngrams, self.stop_words)
        largest = np.zeros(len(batch), np.int32)
        if self.options.tf in NEED_LARGEST:
            np.maximum.at(largest, docs, counts)
        return Keyed(
            counts=batch_of(TERM_FREQUENCIES, terms.dictionary, np.bincount(terms.indices)),
            rows=encoded_batch(
                self.SHUFFLED, terms, coded(docs, batch["doc"]), narrowed(counts), by_code(docs, largest)
            ),
        )

    def reduce_batch(self, counts: np.ndarray, rows: pa.RecordBatch) -> pa.RecordBatch:
        """Few postings differ in their numbers, so each combination is scored, stored and later formatted only once."""
        terms, _ = codes_of(rows["term"])
        wanted = (counts >= self.options.min_df) & (counts <= self.options.max_df)
        if not wanted.all():
            kept = wanted.take(terms)
            rows, terms = rows.filter(kept), terms[kept]
        df, tf = gather(counts, terms), rows["tf"].to_numpy()
        if self.options.tf in NEED_LARGEST:
            codes, (df, tf, largest) = combinations(df, tf, decoded(rows["largest"], pa.int32()).to_numpy())
        else:
            codes, (df, tf) = combinations(df, tf)
            largest = tf
        scores = TF[self.options.tf](tf, largest) * IDF[self.options.idf](self.options.documents, df)
        return encoded_batch(
            self.OUTPUT, rows["term"], rows["doc"], *(by_code(codes, each) for each in (tf, df, scores))
        )


if __name__ == "__main__":
    TfIdf.run()
