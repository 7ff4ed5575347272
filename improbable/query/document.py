"""One document, as the published results know it."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.errors import MissingInputError
from improbable.query import similarity
from improbable.query.results import Results
from improbable.query.selection import all_ids, documents, select, select_in_part
from improbable.query.texts import Texts
from improbable.storage.publishing import REPORT_STAGE, Publication
from improbable.storage.schemas import TF_IDF
from improbable.storage.workspace import Receipt

_SUGGESTIONS, _SHORTLIST, _FRAGMENTS = 5, 200, 16
_LEAST_LIKENESS = 0.5


class Document:
    def __init__(self, results: Results, receipts: dict[str, Receipt], doc: str) -> None:
        """`receipts` are those of the results to consult, which all rest on one prepared corpus."""
        self.results, self.receipts, self.id = results, receipts, doc
        self.corpus = results.receipt("prepare_files", next(iter(receipts.values())))
        found = list(documents(results, self.corpus, [doc]))
        if not found:
            raise unknown_document(doc, all_ids(results, self.corpus))
        (self.prepared,) = found
        self.texts = Texts(self.prepared)

    def rows(self, stage: str, schema: pa.Schema | None = None) -> pa.RecordBatch:
        return select(self.results, self.receipts[stage], "doc", [self.id], schema)

    def top_postings(self) -> pa.RecordBatch:
        """Rows of tf_idf that include its top terms."""
        return self._from_report("terms", TF_IDF) if self._report else self._postings

    def similar(self) -> pa.RecordBatch:
        if self._report:
            return self._from_report("similar", similarity.SIMILAR)
        return similarity.exact_neighbours(self.id, self._postings, self.results.batches(self.receipts["tf_idf"]))

    @cached_property
    def _postings(self) -> pa.RecordBatch:
        return self.rows("tf_idf")

    @cached_property
    def _report(self) -> Receipt | None:
        """The report's working files, if they rest on the published tf_idf and cover the whole corpus."""
        workspace = self.results.workspace
        public = Publication(workspace, REPORT_STAGE).receipt()
        report = workspace.receipt(REPORT_STAGE, public["fingerprint"]) if public else None
        if not report or report.sources["tf_idf"] != self.receipts["tf_idf"].fingerprint:
            return None
        is_whole = report.counts["pages"] == self.corpus.counts["documents"]
        return report if is_whole and workspace.is_intact(report) else None

    def _from_report(self, name: str, schema: pa.Schema) -> pa.RecordBatch:
        assert self._report
        part = next(path for path in self.results.parts(self._report) if path.rpartition("/")[2].startswith(name))
        return select_in_part(part, schema, "doc", [self.id])


def unknown_document(doc: str, ids: Iterable[pa.Array]) -> MissingInputError:
    near = ", ".join(map(repr, _near_misses(doc.lower(), ids)))
    advice = f"Did you mean {near}?" if near else "`improbable search WORD` finds documents by their words."
    return MissingInputError(f"There is no document {doc!r}. {advice}")


def _near_misses(asked: str, ids: Iterable[pa.Array]) -> list[str]:
    """Arrow shortlists the ids that share most fragments with the one asked for, and difflib ranks those."""
    size = 3 if len(asked) > 8 else 2 if len(asked) > 3 else 1
    fragments = list(dict.fromkeys(asked[start : start + size] for start in range(len(asked) - size + 1)))
    fragments = fragments[:: len(fragments) // _FRAGMENTS + 1]
    shortlist: list[tuple[float, str]] = []
    for batch in ids:
        lowered = pc.utf8_lower(batch)
        shared = sum(pc.match_substring(lowered, each).to_numpy(zero_copy_only=False) * 1 for each in fragments)
        unlike = np.abs(pc.utf8_length(batch).to_numpy() - len(asked)) / 100 - shared
        best = np.argsort(unlike, kind="stable")[:_SHORTLIST]
        shortlist = sorted({*shortlist, *zip(unlike[best].tolist(), batch.take(best).to_pylist(), strict=True)})
        del shortlist[_SHORTLIST:]

    def likeness(doc: str) -> float:
        within = bool(asked and doc) and (asked in doc.lower() or asked.startswith(doc.lower()))
        return SequenceMatcher(None, asked, doc.lower()).ratio() + _LEAST_LIKENESS * within

    ranked = sorted((-likeness(doc), doc) for _, doc in shortlist)
    return [doc for unlikeness, doc in ranked[:_SUGGESTIONS] if -unlikeness >= _LEAST_LIKENESS]
