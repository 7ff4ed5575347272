"""The results of a run → the report's data files. Each stage is read once, a batch at a time."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import batch_of, coalesce, concat
from improbable.arrays.top_k import PrunedBuffer
from improbable.corpus.shards import read_log_of
from improbable.query import page, similarity
from improbable.query.results import Results
from improbable.query.selection import all_ids
from improbable.query.texts import Texts
from improbable.report import vocabulary
from improbable.report.page_numbers import PageNumbers
from improbable.report.pages import ByDocument, as_lists, catalogue_entries, write_pages
from improbable.report.scripts import write_script
from improbable.runtime.parallel import in_threads
from improbable.storage.parts import ARROW_SUFFIX, write_part
from improbable.storage.schemas import TF_IDF
from improbable.storage.workspace import Outcome, Receipt

_SMALLEST_BATCH = 1 << 20
_ENTRIES_IN_A_FILE = 20_000
_MOST_SKIPPED = 1000
_LONGEST_NAME = 1000


class Builder:
    def __init__(self, results: Results, receipts: dict[str, Receipt], most_documents: int) -> None:
        self._results, self._receipts = results, receipts
        self._pages = PageNumbers(all_ids(results, receipts["prepare_files"]), most_documents)

    def build(self, corpus: str, site_folder: str, parts_folder: str) -> Outcome:
        for folder in (site_folder, parts_folder):
            self._results.workspace.files.make_folder(folder)
        terms, vectors = self._weigh()
        # Comparing documents is mostly outside the interpreter, and writing pages mostly inside, so they go together.
        with ThreadPoolExecutor(1) as pool:
            comparing = pool.submit(vectors.neighbours)
            key_phrases, trigrams = self._ranked("key_phrases"), self._ranked("least_frequent_trigrams")
            catalogue = self._write_pages(site_folder, key_phrases, trigrams, terms)
            overview = self._overview(corpus)
        neighbours = comparing.result()
        catalogue = catalogue.append_column("similar", as_lists(neighbours, len(catalogue)))
        firsts = range(0, len(catalogue), _ENTRIES_IN_A_FILE)
        for number, first in enumerate(firsts):
            write_script(site_folder, f"catalogue-{number}", catalogue[first : first + _ENTRIES_IN_A_FILE])
        write_script(site_folder, "corpus", overview | {"catalogueFiles": len(firsts)})
        return Outcome(self._write_parts(parts_folder, terms, neighbours), {"pages": len(self._pages)})

    def _each_batch(self, stage: str, work: Callable[[pa.RecordBatch, np.ndarray], Any]) -> Iterator[Any]:
        """Work on the rows of documents that get a page, given with their numbers."""

        def select_and_work(batch: pa.RecordBatch) -> list[Any]:
            batch, numbers = self._pages.select(batch)
            return [work(batch, numbers)] if len(batch) else []

        batches = coalesce(self._results.batches(self._receipts[stage]), _SMALLEST_BATCH)
        return (result for done in in_threads(select_and_work, batches) for result in done)

    def _ranked(self, stage: str) -> pa.RecordBatch:
        return PrunedBuffer(page.RANKED, page.best_ranked).result(self._each_batch(stage, page.ranked_rows))

    def _weigh(self) -> tuple[pa.RecordBatch, similarity.Vectors]:
        terms, vectors = PrunedBuffer(page.TERMS, page.best_terms), similarity.Vectors(len(self._pages))
        for best, digest in self._each_batch("tf_idf", lambda *rows: (page.term_rows(*rows), vectors.digest(*rows))):
            terms.add(best)
            vectors.add(*digest)
        return terms.result(), vectors

    def _write_pages(self, folder: str, *found: pa.RecordBatch) -> pa.RecordBatch:
        """Returns the catalogue."""
        key_phrases, trigrams, terms = (ByDocument(rows, len(self._pages)) for rows in found)
        stop_words = self._receipts["tf_idf"].settings["stop_words"]

        def write(documents: pa.RecordBatch, numbers: np.ndarray) -> pa.RecordBatch:
            texts = Texts(documents)
            sections = {
                "opening": page.openings(texts),
                "keyPhrases": page.place_key_phrases(texts, key_phrases.of(numbers)),
                "trigrams": page.place_trigrams(texts, trigrams.of(numbers)),
                "terms": page.place_terms(texts, terms.of(numbers), stop_words),
            }
            facts = documents.select(["file", "record"]).append_column("length", pa.array(texts.lengths))
            files = write_pages(folder, texts, numbers, sections, facts)
            entries = catalogue_entries(documents, sections).append_column("file", pa.array(files))
            return entries.append_column("number", pa.array(numbers))

        return concat(list(self._each_batch("prepare_files", write))).sort_by("number").drop_columns("number")

    def _overview(self, corpus: str) -> dict[str, Any]:
        prepared, weighing = self._receipts["prepare_files"], self._receipts["tf_idf"].settings
        log = read_log_of(self._results.workspace, prepared)
        return vocabulary.describe(self._results.batches(self._receipts["term_frequencies"])) | {
            # A report is passed around, so it names the corpus and not the path to it.
            "name": re.split(r"/[^/]*[*?\[{]", corpus)[0].rpartition("/")[2],
            "built": datetime.now(UTC).isoformat(timespec="seconds"),
            "documents": prepared.counts["documents"],
            "files": prepared.counts["files"],
            "pages": len(self._pages),
            "skipped": log.skipped,
            "problems": [problem[:_LONGEST_NAME] for problem in log.problems(_MOST_SKIPPED)],
            "weighing": {name: weighing[name] for name in ("tf", "idf", "norm")},
            "mostPhrases": page.MOST_PHRASES,
        }

    def _write_parts(self, folder: str, terms: pa.RecordBatch, neighbours: pa.RecordBatch) -> list[str]:
        """What took a pass over all of tf_idf is kept for `improbable show`."""
        ids = self._pages.ids
        term, doc = terms["phrase"].dictionary_encode(), pa.DictionaryArray.from_arrays(terms["row"], ids)
        parts = {
            f"{folder}/terms{ARROW_SUFFIX}": batch_of(TF_IDF, term, doc, terms["tf"], terms["df"], terms["score"]),
            f"{folder}/similar{ARROW_SUFFIX}": batch_of(
                similarity.SIMILAR, ids.take(neighbours["row"]), ids.take(neighbours["other"]), neighbours["cosine"]
            ),
        }
        for path, batch in parts.items():
            write_part(path, batch)
        return list(parts)
