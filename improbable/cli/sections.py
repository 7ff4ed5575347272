"""What each section of `improbable show` lists, in a function of the name that the result declares for it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from improbable.phrases.schemas import QUERIED_PHRASES
from improbable.query import page
from improbable.query.document import Document
from improbable.query.passages import Passage, passage_of


class Finding(NamedTuple):
    rank: int
    score: float
    name: str
    passage: Passage
    note: str = ""


def _ranked(document: Document, stage: str, schema: pa.Schema | None = None) -> pa.RecordBatch:
    rows = document.rows(stage, schema)
    return page.best_ranked(page.ranked_rows(rows, np.zeros(len(rows), np.int32)))


def key_phrases(document: Document) -> Iterator[Finding]:
    texts = document.texts
    for row in page.place_key_phrases(texts, _ranked(document, "key_phrases", QUERIED_PHRASES)).to_pylist():
        yield Finding(row["rank"], row["score"], row["phrase"], passage_of(texts, row))


def least_frequent_trigrams(document: Document) -> Iterator[Finding]:
    texts = document.texts
    for row in page.place_trigrams(texts, _ranked(document, "least_frequent_trigrams")).to_pylist():
        note = f"{len(row['members'])} trigrams merged" * (len(row["members"]) > 1)
        yield Finding(row["rank"], row["score"], row["phrase"], passage_of(texts, row), note)


def tf_idf(document: Document) -> Iterator[Finding]:
    texts, postings = document.texts, document.top_postings()
    terms = page.best_terms(page.term_rows(postings, np.zeros(len(postings), np.int32)))
    placed = page.place_terms(texts, terms, document.receipts["tf_idf"].settings["stop_words"])
    for rank, row in enumerate(placed.to_pylist(), start=1):
        note = f"tf {row['tf']:,}, df {row['df']:,}"
        yield Finding(rank, row["score"], row["phrase"], passage_of(texts, row), note)


def similar(document: Document) -> Iterator[Finding]:
    for rank, row in enumerate(document.similar().to_pylist(), start=1):
        yield Finding(rank, row["cosine"], row["similar"], [])
