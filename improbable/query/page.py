"""A document's page: the best rows of each result, each with its passage.

A section's rows have the columns `row` (their document's), `phrase` and `score`, and further ones of their own.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import batch_of, codes_of
from improbable.arrays.sorting import run_starts, sort_order
from improbable.arrays.top_k import top_k
from improbable.query import super_sips
from improbable.query.as_written import find_as_written
from improbable.query.passages import CUT_AFTER, with_passages
from improbable.query.texts import Texts
from improbable.storage import row_writer
from improbable.storage.schemas import columns

# Ties and --top 0 can give a document any number of phrases.
MOST_PHRASES = 50

RANKED = columns(row=pa.int32(), phrase=pa.string(), score=pa.float64(), rank=pa.int32())
TERMS = columns(row=pa.int32(), phrase=pa.string(), score=pa.float64(), tf=pa.int32(), df=pa.int64())

_OPENING_BYTES = 320
# Up to this size, passages would cover most of a document several times over.
_SHORT_BYTES = 2000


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
    """From a batch of telling_terms."""
    return batch_of(TERMS, rows, *batch.select(["term", "score", "tf", "df"]).columns)


def place_key_phrases(texts: Texts, phrases: pa.RecordBatch) -> pa.RecordBatch:
    return with_passages(phrases, texts, *find_as_written(texts, phrases["row"].to_numpy(), phrases["phrase"]))


def place_terms(texts: Texts, terms: pa.RecordBatch, stop_words: Sequence[str], headers: np.ndarray) -> pa.RecordBatch:
    """Each where it first occurs, past its document's header of so many bytes."""
    rows = terms["row"].to_numpy()
    spans = np.stack(texts.bytes_at(rows, *texts.find(rows, terms["phrase"], stop_words)))
    floors = texts.text_starts + headers
    if len(early := np.flatnonzero((headers.take(rows) > 0) & (spans[0] < floors.take(rows)))):
        found = texts.find_all(rows.take(early), terms["phrase"].take(early), stop_words)
        whose = early.take(found.phrases)
        others = np.stack(texts.bytes_at(rows.take(whose), found.firsts, found.lasts))
        later = np.flatnonzero(others[0] >= floors.take(rows.take(whose)))
        later = later.take(run_starts(whose.take(later)))
        spans[:, whose.take(later)] = others[:, later]
    placed = with_passages(terms, texts, *spans)
    lows = np.where(spans[0] >= floors.take(rows), np.maximum(placed["low"], floors.take(rows)), placed["low"])
    return placed.set_column(placed.schema.get_field_index("low"), "low", pa.array(lows))


def place_trigrams(texts: Texts, trigrams: pa.RecordBatch) -> pa.RecordBatch:
    merged, firsts, lasts = super_sips.merge(texts, trigrams)
    return with_passages(merged, texts, *texts.bytes_at(merged["row"].to_numpy(), firsts, lasts))


def openings(texts: Texts, headers: np.ndarray) -> pa.RecordBatch:
    """How each text begins, past its header. A short one is `whole`: its title is at `low`, and its text at `start`."""
    rows, starts = pa.record_batch({"row": np.arange(len(texts), dtype=np.int32)}), texts.text_starts + headers
    begun, ends = with_passages(rows, texts, starts, starts, _OPENING_BYTES), texts.bounds[1:] - 1
    is_whole = (np.diff(texts.bounds) <= _SHORT_BYTES) & (headers == 0)
    placed = {
        "low": np.where(is_whole, texts.bounds[:-1], starts),
        "high": np.where(is_whole, ends, begun["high"]),
        "cuts": np.where(is_whole, 0, begun["cuts"].to_numpy() & CUT_AFTER),
        "whole": is_whole.astype(np.int8),
    }
    return pa.record_batch({name: begun[name] for name in ("row", "start", "end")} | placed)
