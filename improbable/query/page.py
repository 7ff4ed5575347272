"""A document's page: the best rows of each result, each with its passage.

A section's rows have the columns `row` (their document's), `phrase` and `score`, and further ones of their own.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import batch_of, codes_of
from improbable.arrays.sorting import alphabetical_ranks, descending, sort_order
from improbable.arrays.top_k import top_k
from improbable.query import super_sips
from improbable.query.as_written import find_as_written
from improbable.query.passages import with_passages
from improbable.query.texts import Texts
from improbable.storage import row_writer
from improbable.storage.schemas import columns

MOST_TERMS = 10
# Ties and --top 0 can give a document any number of phrases.
MOST_PHRASES = 50

RANKED = columns(row=pa.int32(), phrase=pa.string(), score=pa.float64(), rank=pa.int32())
TERMS = columns(row=pa.int32(), phrase=pa.string(), score=pa.float64(), tf=pa.int32(), df=pa.int64())

_OPENING_BYTES = 320


def ranked_rows(batch: pa.RecordBatch, rows: np.ndarray) -> pa.RecordBatch:
    """The first rows of each document, from a batch of least_frequent_trigrams or key_phrases."""
    kept = top_k(codes_of(batch["doc"])[0], 1 / batch["rank"].to_numpy(), MOST_PHRASES)
    batch = batch.take(kept)
    if "trigram" in batch.schema.names:
        return batch_of(
            RANKED, rows.take(kept), row_writer.blank_joined(batch["trigram"]), batch["log_p"], batch["rank"]
        )
    return batch_of(RANKED, rows.take(kept), batch["phrase"], batch["score"], batch["rank"])


def best_ranked(batch: pa.RecordBatch) -> pa.RecordBatch:
    rows, ranks = batch["row"].to_numpy(), batch["rank"].to_numpy()
    kept = top_k(rows, 1 / ranks, MOST_PHRASES)
    return batch.take(kept.take(sort_order(rows.take(kept), ranks.take(kept))))


def term_rows(batch: pa.RecordBatch, rows: np.ndarray) -> pa.RecordBatch:
    """The heaviest terms of each document, from a batch of tf_idf. A term that scores 0 sets nothing apart."""
    scores = batch["tf_idf"].to_numpy()
    kept = top_k(codes_of(batch["doc"])[0], scores, MOST_TERMS, lambda tied: _order_of(batch["term"].take(tied)))
    kept = kept[scores.take(kept) > 0]
    term, *numbers = batch.select(["term", "tf_idf", "tf", "df"]).take(kept).columns
    return batch_of(TERMS, rows.take(kept), term.dictionary_decode(), *numbers)


def best_terms(batch: pa.RecordBatch) -> pa.RecordBatch:
    rows, scores, alphabetical = batch["row"].to_numpy(), batch["score"].to_numpy(), _order_of(batch["phrase"])
    kept = top_k(rows, scores, MOST_TERMS, alphabetical.take)
    return batch.take(kept.take(sort_order(rows.take(kept), descending(scores.take(kept)), alphabetical.take(kept))))


def place_key_phrases(texts: Texts, phrases: pa.RecordBatch) -> pa.RecordBatch:
    return with_passages(phrases, texts, *find_as_written(texts, phrases["row"].to_numpy(), phrases["phrase"]))


def place_terms(texts: Texts, terms: pa.RecordBatch, stop_words: Sequence[str]) -> pa.RecordBatch:
    rows = terms["row"].to_numpy()
    return with_passages(terms, texts, *texts.bytes_at(rows, *texts.find(rows, terms["phrase"], stop_words)))


def place_trigrams(texts: Texts, trigrams: pa.RecordBatch) -> pa.RecordBatch:
    merged, firsts, lasts = super_sips.merge(texts, trigrams)
    return with_passages(merged, texts, *texts.bytes_at(merged["row"].to_numpy(), firsts, lasts))


def openings(texts: Texts) -> pa.RecordBatch:
    """How each text begins."""
    rows = pa.record_batch({"row": np.arange(len(texts), dtype=np.int32)})
    return with_passages(rows, texts, texts.text_starts, texts.text_starts, _OPENING_BYTES)


def _order_of(strings: pa.Array) -> np.ndarray:
    codes, distinct = codes_of(strings.cast(pa.string()))
    return alphabetical_ranks(distinct).take(codes)
