"""The results of a run → the report's data files. Each stage is read once, a batch at a time."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import coalesce, concat
from improbable.arrays.sorting import sort_order
from improbable.arrays.top_k import PrunedBuffer
from improbable.corpus.shards import read_log_of
from improbable.query import books, page
from improbable.query.groups import Groups
from improbable.query.results import Results
from improbable.query.selection import all_ids
from improbable.query.texts import Texts
from improbable.report import vocabulary
from improbable.report.groups import Timeline, write_groups
from improbable.report.page_numbers import PageNumbers
from improbable.report.pages import ByDocument, as_lists, catalogue_entries, write_pages
from improbable.report.scripts import write_script
from improbable.runtime.parallel import in_threads
from improbable.storage.schemas import STAGES, schema_of
from improbable.storage.workspace import Outcome, Receipt

_SMALLEST_BATCH = 1 << 20
_ENTRIES_IN_A_FILE = 20_000
_MOST_SKIPPED = 1000
_LONGEST_NAME = 1000
_FACTS = ["title", "author", "date", "language"]


class Builder:
    def __init__(self, results: Results, receipts: dict[str, Receipt], most_documents: int) -> None:
        self._results, self._receipts = results, receipts
        self._pages = PageNumbers(all_ids(results, receipts["prepare_files"]), most_documents)

    def build(self, corpus: str, folder: str, groups: Groups | None, timeline: Timeline | None) -> Outcome:
        self._results.workspace.files.make_folder(folder)
        facts = self._in_order("documents", lambda rows, numbers: _numbered(rows.select(_FACTS), numbers))
        catalogue = self._write_pages(folder, facts)
        about_groups, memberships = write_groups(folder, self._pages, groups, timeline)
        for name, column in memberships.items():
            catalogue = catalogue.append_column(name, column)
        firsts = range(0, len(catalogue), _ENTRIES_IN_A_FILE)
        for number, first in enumerate(firsts):
            write_script(folder, f"catalogue-{number}", catalogue[first : first + _ENTRIES_IN_A_FILE])
        write_script(folder, "corpus", self._overview(corpus) | about_groups | {"catalogueFiles": len(firsts)})
        return Outcome([], {"pages": len(self._pages)})

    def _each_batch(self, stage: str, work: Callable[[pa.RecordBatch, np.ndarray], Any]) -> Iterator[Any]:
        """Work on the rows of documents that get a page, given with their numbers."""

        def select_and_work(batch: pa.RecordBatch) -> list[Any]:
            batch, numbers = self._pages.select(batch)
            return [work(batch, numbers)] if len(batch) else []

        batches = coalesce(self._results.batches(self._receipts[stage]), _SMALLEST_BATCH)
        return (result for done in in_threads(select_and_work, batches) for result in done)

    def _ranked(self, stage: str) -> pa.RecordBatch:
        return PrunedBuffer(page.RANKED, page.best_ranked).result(self._each_batch(stage, page.ranked_rows))

    def _in_order(self, stage: str, work: Callable[[pa.RecordBatch, np.ndarray], pa.RecordBatch]) -> pa.RecordBatch:
        """What the work gives, in order of its column `row`."""
        nothing = pa.RecordBatch.from_pylist([], STAGES.get(stage) or schema_of(self._receipts[stage].columns))
        rows = concat(list(self._each_batch(stage, work)) or [work(nothing, np.empty(0, np.int32))])
        return rows.take(sort_order(rows["row"].to_numpy()))

    def _neighbour_rows(self, rows: pa.RecordBatch, numbers: np.ndarray) -> pa.RecordBatch:
        """A neighbour is known by its number, or by its id if it has no page."""
        others = self._pages.numbers_of(rows["similar"])
        rows = rows.append_column("other", pa.array(others))
        rows = rows.append_column("id", pc.if_else(others < 0, rows["similar"], ""))
        return _numbered(rows.select(["other", "id", "score", "shared", "copies"]), numbers)

    def _write_pages(self, folder: str, facts: pa.RecordBatch) -> pa.RecordBatch:
        """Returns the catalogue."""
        key_phrases, trigrams, terms, similar = (
            ByDocument(rows, len(self._pages))
            for rows in (
                self._ranked("key_phrases"),
                self._ranked("least_frequent_trigrams"),
                self._in_order("telling_terms", page.term_rows),
                self._in_order("similar_documents", self._neighbour_rows),
            )
        )
        stop_words = self._receipts["tf_idf"].settings["stop_words"]

        def write(documents: pa.RecordBatch, numbers: np.ndarray) -> pa.RecordBatch:
            texts, headers = Texts(documents), books.header_sizes(documents)
            sections = {
                "opening": page.openings(texts, headers),
                "keyPhrases": page.place_key_phrases(texts, key_phrases.of(numbers)),
                "trigrams": page.place_trigrams(texts, trigrams.of(numbers)),
                "terms": page.place_terms(texts, terms.of(numbers), stop_words, headers),
            }
            rest = documents.select(["file", "record"]).append_column("length", pa.array(texts.lengths))
            rest = rest.append_column("similar", as_lists(similar.of(numbers), len(texts)))
            files = write_pages(folder, texts, numbers, sections, rest)
            entries = catalogue_entries(documents, facts.take(numbers), sections)
            return _numbered(entries.append_column("file", pa.array(files)), numbers)

        return self._in_order("prepare_files", write).drop_columns("row")

    def _overview(self, corpus: str) -> dict[str, Any]:
        prepared = self._receipts["prepare_files"]
        log = read_log_of(self._results.workspace, prepared)
        return vocabulary.describe(self._results.batches(self._receipts["term_frequencies"])) | {
            # A report is passed around, so it names the corpus and not the path to it.
            "name": _legible(re.split(r"/[^/]*[*?\[{]", corpus)[0].rpartition("/")[2]),
            "built": datetime.now(UTC).isoformat(timespec="seconds"),
            "documents": prepared.counts["documents"],
            "files": prepared.counts["files"],
            "pages": len(self._pages),
            "skipped": log.skipped,
            "problems": [_legible(problem) for problem in log.problems(_MOST_SKIPPED)],
            "mostPhrases": page.MOST_PHRASES,
        }


def _legible(text: str) -> str:
    """A path that is not UTF-8 holds lone surrogates."""
    return text[:_LONGEST_NAME].encode(errors="backslashreplace").decode()


def _numbered(rows: pa.RecordBatch, numbers: np.ndarray) -> pa.RecordBatch:
    return rows.add_column(0, "row", pa.array(numbers, pa.int32()))
