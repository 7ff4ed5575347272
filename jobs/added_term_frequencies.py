"""(term, count) of an earlier corpus, and (doc, terms) of the documents added since → (term, count)"""

import pyarrow as pa

from improbable.storage.schemas import DOCUMENT_TERMS, PREPARED, TERM_FREQUENCIES
from jobs.term_frequencies import TermFrequencies


class AddedTermFrequencies(TermFrequencies):
    # The title is read only to make a document's line wider than a count's.
    INPUTS = (TERM_FREQUENCIES, DOCUMENT_TERMS.append(PREPARED.field("title")))
    # The earlier counts are most of the input, and are combined already.
    COMBINES = False

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch if batch.schema == TERM_FREQUENCIES else super().map_batch(batch)


if __name__ == "__main__":
    AddedTermFrequencies.run()
