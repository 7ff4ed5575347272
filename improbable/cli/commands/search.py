"""Rank the documents that hold any of some words, by their summed tf-idf."""

from argparse import Namespace

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import batch_of, codes_of
from improbable.arrays.sorting import alphabetical_ranks
from improbable.cli import terminal
from improbable.cli.settings import tf_idf_filters
from improbable.query.passages import Passage, best_passages
from improbable.query.results import Results
from improbable.query.selection import documents, select
from improbable.query.texts import Texts
from improbable.runtime.console import plural
from improbable.storage import formats
from improbable.storage.schemas import columns
from improbable.storage.workspace import Receipt
from improbable.text.tokeniser import terms_in

HITS = columns(doc=pa.string(), score=pa.float64())

_ROWS_IN_A_TABLE = 10
_PASSAGES_AT_ONCE = 50


def run(arguments: Namespace) -> None:
    terms = sorted(set(terms_in(terminal.typed_words(arguments.words))))
    results = Results(arguments.output_dir)
    receipt = results.receipt("tf_idf")
    postings = select(results, receipt, "term", terms)
    hits = _summed(postings)
    if not terminal.wants_table(arguments.format):
        formats.write(terminal.data_stream(), arguments.format or "tsv", HITS, [_best(hits, arguments.top or 0)])
        return
    shown = _best(hits, _ROWS_IN_A_TABLE if arguments.top is None else arguments.top)
    for first in range(0, len(shown), _PASSAGES_AT_ONCE):
        _print_hits(results, receipt, shown[first : first + _PASSAGES_AT_ONCE], first, terms)
    absent = sorted(set(terms) - set(postings["term"].dictionary.to_pylist()))
    for line in _footnotes(len(shown), len(hits), absent, receipt):
        print(terminal.styled(line, terminal.FAINT))


def _summed(postings: pa.RecordBatch) -> pa.RecordBatch:
    """A document's scores are added in order of term, so that both engines round alike."""
    (terms, vocabulary), (docs, names) = codes_of(postings["term"]), codes_of(postings["doc"])
    order = np.argsort(alphabetical_ranks(vocabulary).take(terms), kind="stable")
    scores = np.bincount(docs.take(order), postings["tf_idf"].to_numpy().take(order), len(names))
    return batch_of(HITS, names, scores.astype(float))


def _best(hits: pa.RecordBatch, top: int) -> pa.RecordBatch:
    if 0 < top < len(hits):
        scores = hits["score"].to_numpy()
        hits = hits.filter(scores >= np.partition(scores, -top)[-top])
    return hits.sort_by([("score", "descending"), ("doc", "ascending")])[: top or len(hits)]


def _print_hits(results: Results, receipt: Receipt, hits: pa.RecordBatch, before: int, terms: list[str]) -> None:
    docs, scores = hits.to_pydict().values()
    titles: dict[str, str] = {}
    passages: dict[str, Passage] = {}
    for batch in documents(results, results.receipt("prepare_files", receipt), docs):
        titles |= dict(zip(batch["doc"].to_pylist(), batch["title"].to_pylist(), strict=True))
        passages |= dict(zip(batch["doc"].to_pylist(), best_passages(Texts(batch), terms), strict=True))
    rows = [
        (f"{place:2}", f"{score:.4f}", doc, " ".join(titles[doc].split())[:80])
        for place, (doc, score) in enumerate(zip(docs, scores, strict=True), start=before + 1)
    ]
    lines = terminal.table(rows, ">><<", (terminal.FAINT, "", terminal.BOLD, ""))
    for doc, line in zip(docs, lines, strict=True):
        print(line, *terminal.wrapped(passages[doc], 4), "", sep="\n")


def _footnotes(shown: int, found: int, absent: list[str], receipt: Receipt) -> list[str]:
    lines = []
    if found:
        more = f"; these are the first {shown:,}, and --top 0 shows all" * (shown < found)
        lines.append(f"{plural(found, 'document')} found{more}.")
    if absent:
        lines.append(f"No document found for: {', '.join(absent)}.")
    settings = receipt.settings
    if settings["top"]:
        lines.append(f"TfIdf kept only {plural(settings['top'], 'term')} of each document, so only those are searched.")
    if absent and (settings["stop_words"] or tf_idf_filters(settings).keys() - {"top"}):
        lines.append("Terms that --stop-words, --min-df or --max-df dropped cannot be found.")
    return lines
