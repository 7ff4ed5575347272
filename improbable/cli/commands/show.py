"""Print one document's page."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from improbable.cli import terminal
from improbable.cli.about_document import open_document, print_answer
from improbable.errors import place
from improbable.query import page
from improbable.query.document import Document
from improbable.query.passages import Passage, passage_of
from improbable.query.results import task_of
from improbable.readers.metadata_column import field_text
from improbable.runtime.console import plural
from improbable.storage.schemas import columns

ROWS = columns(
    doc=pa.string(),
    section=pa.string(),
    rank=pa.int64(),
    score=pa.float64(),
    phrase=pa.string(),
    passage=pa.string(),
    similar=pa.string(),
)


class Finding(NamedTuple):
    rank: int
    score: float
    name: str
    passage: Passage
    note: str = ""


class Section(NamedTuple):
    name: str
    heading: str
    stage: str
    find: Callable[[Document], Iterator[Finding]]


def run(arguments: Namespace) -> None:
    document = open_document(arguments)
    print_answer(arguments.format, _page(document), ROWS, _rows(document))


def _rows(document: Document) -> Iterator[dict[str, object]]:
    for section in (each for each in _SECTIONS if each.stage in document.receipts):
        for rank, score, name, passage, _ in section.find(document):
            phrase, similar = ("", name) if section.name == "similar" else (name, "")
            line = "".join(text for text, _ in passage).replace("\n", " ")
            values = document.id, section.name, rank, score, phrase, line, similar
            yield dict(zip(ROWS.names, values, strict=True))


def _page(document: Document) -> Iterator[str]:
    (facts,) = document.prepared.select(["title", "file", "record"]).to_pylist()
    title, length = " ".join(facts["title"].split()), plural(int(document.texts.lengths[0]), "term")
    author = field_text(document.prepared["metadata"], "author")[0].as_py()
    byline = [author, title and document.id, length, place(facts["file"], facts["record"])]
    yield terminal.styled(title or document.id, terminal.BOLD)
    yield terminal.styled(" · ".join(filter(None, byline)), terminal.FAINT)
    for section in _SECTIONS:
        yield "\n" + terminal.styled(section.heading, terminal.BOLD)
        if section.stage not in document.receipts:
            advice = f"    Not computed for this corpus. Run the task {task_of(section.stage)}."
            yield terminal.styled(advice, terminal.FAINT)
            continue
        findings = list(section.find(document))
        rows = [(f"{each.rank:2}", f"{each.score:.4f}", each.name, each.note) for each in findings]
        lines = terminal.table(rows, ">><<", (terminal.FAINT, "", terminal.BOLD, terminal.FAINT))
        for line, finding in zip(lines, findings, strict=True):
            yield line
            yield from terminal.wrapped(finding.passage, 6)
        if not findings:
            yield terminal.styled("    None.", terminal.FAINT)


def _ranked(document: Document, stage: str) -> pa.RecordBatch:
    rows = document.rows(stage)
    return page.best_ranked(page.ranked_rows(rows, np.zeros(len(rows), np.int32)))


def _key_phrases(document: Document) -> Iterator[Finding]:
    texts = document.texts
    for row in page.place_key_phrases(texts, _ranked(document, "key_phrases")).to_pylist():
        yield Finding(row["rank"], row["score"], row["phrase"], passage_of(texts, row))


def _trigrams(document: Document) -> Iterator[Finding]:
    texts = document.texts
    for row in page.place_trigrams(texts, _ranked(document, "least_frequent_trigrams")).to_pylist():
        note = f"{len(row['members'])} trigrams merged" * (len(row["members"]) > 1)
        yield Finding(row["rank"], row["score"], row["phrase"], passage_of(texts, row), note)


def _terms(document: Document) -> Iterator[Finding]:
    texts, postings = document.texts, document.top_postings()
    terms = page.best_terms(page.term_rows(postings, np.zeros(len(postings), np.int32)))
    placed = page.place_terms(texts, terms, document.receipts["tf_idf"].settings["stop_words"])
    for rank, row in enumerate(placed.to_pylist(), start=1):
        note = f"tf {row['tf']:,}, df {row['df']:,}"
        yield Finding(rank, row["score"], row["phrase"], passage_of(texts, row), note)


def _similar(document: Document) -> Iterator[Finding]:
    for rank, row in enumerate(document.similar().to_pylist(), start=1):
        yield Finding(rank, row["cosine"], row["similar"], [])


_SECTIONS = (
    Section("key_phrases", "Key phrases", "key_phrases", _key_phrases),
    Section("least_frequent_trigrams", "Least frequent trigrams, by log p", "least_frequent_trigrams", _trigrams),
    Section("tf_idf", "Top terms, by tf-idf", "tf_idf", _terms),
    Section("similar", "Similar documents, by cosine", "tf_idf", _similar),
)
