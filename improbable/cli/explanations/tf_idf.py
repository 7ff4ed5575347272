"""tf_idf(t, d) = tf(t, d) · ln(N / df(t)), or the variant that the run asked for."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from improbable.cli.explanations import Explanation, Step, figure
from improbable.cli.explanations.traced import traced
from improbable.cli.settings import tf_idf_filters
from improbable.query.document import Document
from improbable.query.selection import is_by_document, select
from improbable.scoring.postings import count_postings
from improbable.scoring.weights import IDF, TF
from improbable.text.tokeniser import terms_in


def explain(document: Document, phrase: str) -> Iterator[Explanation]:
    """Each word, after the whole phrase if --ngrams makes that a term."""
    receipt, words = document.receipts["tf_idf"], terms_in(phrase)
    settings, documents = receipt.settings, document.corpus.counts["documents"]
    kept = [word for word in words if word not in settings["stop_words"]]
    terms = list(dict.fromkeys([" ".join(kept)] * (1 < len(kept) <= settings["ngrams"]) + words))
    own = count_postings(document.prepared["terms"], settings["ngrams"], pa.array(settings["stop_words"], pa.string()))
    rows = document.rows("tf_idf") if is_by_document(receipt) else select(document.results, receipt, "term", terms)
    rows = rows.filter(pc.equal(rows["doc"].cast(pa.string()), document.id))
    chosen = rows.filter(pc.is_in(rows["term"].cast(pa.string()), pa.array(terms)))
    published = {row["term"]: row for row in chosen.to_pylist()}
    corpus = {"documents": documents, "largest": int(own.counts.max(initial=0))}
    for term in terms:
        if term in published:
            yield Explanation(term, _steps(published[term] | corpus, settings, _length(rows, corpus, settings)))
        elif term in settings["stop_words"]:
            yield Explanation(term, [], "It is one of the --stop-words.")
        elif (code := own.terms.dictionary.index(term).as_py()) < 0:
            yield Explanation(term, [], "It does not occur in the document.")
        else:
            count = Step("count", int(own.counts[code]), "", "in this document")
            filters = " or ".join(tf_idf_filters(settings).values())
            yield Explanation(term, [count], f"It has no score, having been dropped by {filters}.")


def _steps(row: dict[str, Any], settings: dict[str, Any], length: float) -> list[Step]:
    tf, idf = _weights(row, settings)
    steps = [Step("count", row["tf"], "", "in this document")]
    if settings["tf"] == "augmented":
        steps.append(Step("largest", row["largest"], "", "the count of this document's commonest term"))
    steps += [
        Step("N", row["documents"], "", "documents"),
        Step("df", row["df"], "", "documents that hold the term"),
        Step("tf", float(tf.value), tf.text, f"--tf {settings['tf']}"),
        Step("idf", float(idf.value), idf.text, f"--idf {settings['idf']}"),
    ]
    product = f"{figure(tf.value)} × {figure(idf.value)}"
    if settings["norm"] != "none":
        steps.append(Step("length", length, "", "--norm l2: the root of the sum of (tf × idf)² over its terms"))
        product += f" / {figure(length)}"
    return [*steps, Step("tf_idf", row["tf_idf"], product)]


def _weights(row: dict[str, Any], settings: dict[str, Any]) -> tuple[Any, Any]:
    count, largest, documents, df = (traced(row[name]) for name in ("tf", "largest", "documents", "df"))
    return TF[settings["tf"]](count, largest), IDF[settings["idf"]](documents, df)


def _length(rows: pa.RecordBatch, corpus: dict[str, int], settings: dict[str, Any]) -> float:
    """What the document's scores were divided by. --top may have cut the rows to sum, so one row's ratio tells it."""
    (top_row,) = rows[int(rows["tf_idf"].to_numpy().argmax()) :][:1].to_pylist()
    tf, idf = _weights(top_row | corpus, settings)
    return tf.value * idf.value / top_row["tf_idf"] if top_row["tf_idf"] else 1
