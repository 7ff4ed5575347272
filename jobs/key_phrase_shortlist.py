"""(doc, title, text) → (doc, key, phrase, df, counts...), for each document's likeliest phrases"""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import batch_of, coded, codes_of, compact
from improbable.arrays.top_k import ranks_in_groups
from improbable.phrases import formula
from improbable.phrases.extraction import CountedCandidates
from improbable.phrases.language_codes import AUTO, UNLISTED
from improbable.phrases.languages import ENGLISH
from improbable.phrases.options import PhraseOptions
from improbable.phrases.schemas import COUNTS, KEYED, SHORTLISTED
from improbable.scoring.term_table import TermTable
from improbable.storage.schemas import PREPARED, TERM_FREQUENCIES
from jobs.base.shapes import JoinJob, Keyed


class Shortlist(JoinJob):
    INPUTS = (PREPARED,)
    SHUFFLED = KEYED
    OUTPUT = SHORTLISTED
    OPTIONS: ClassVar = {"top": 10, "language": AUTO, "stop_language": UNLISTED, "no_names": 0}
    SIDE_FILES = ("term_table", "stop_words")

    @cached_property
    def term_table(self) -> TermTable:
        return TermTable.load(self.options.term_table)

    @cached_property
    def phrase_options(self) -> PhraseOptions:
        given = self.options
        stop_words = Path(given.stop_words).read_text("utf-8").split() if given.stop_words else []
        return PhraseOptions(self.term_table, given.language, given.stop_language, stop_words, bool(given.no_names))

    def map_batch(self, batch: pa.RecordBatch) -> Keyed:
        """Every candidate counts toward df, but only those that rarity could lift to the top travel on."""
        if not len(batch):
            return Keyed()
        found = CountedCandidates(batch, self.phrase_options)
        docs, counts = found.docs, found.counts
        chosen = _likeliest(docs, counts, found.languages.take(docs) == ENGLISH, self.options.top)
        key_codes, keys = codes_of(pa.concat_arrays([found.keys(), found.language_tags]))
        rows = [
            compact(np.append(key_codes[: len(docs)][chosen], key_codes[len(docs) :]), keys),
            coded(np.append(docs[chosen], np.arange(len(batch))), batch["doc"]),
            pa.concat_arrays([found.spellings(chosen), pa.repeat("", len(batch))]),
            *(np.append(counts[name][chosen], np.zeros(len(batch), np.int32)) for name in COUNTS),
        ]
        return Keyed(batch_of(TERM_FREQUENCIES, keys, np.bincount(key_codes)), batch_of(self.SHUFFLED, *rows))

    def reduce_batch(self, counts: np.ndarray, rows: pa.RecordBatch) -> pa.RecordBatch:
        key, doc, phrase, *others = rows.columns
        return batch_of(self.OUTPUT, doc, key, phrase, counts.take(codes_of(key)[0]), *others)


def _likeliest(docs: np.ndarray, counts: formula.Counts, is_english: np.ndarray, top: int) -> np.ndarray:
    """A longer document has a longer list, since it repeats more of the words that every document has."""
    if not top:
        return np.ones(len(docs), bool)
    scores = np.prod(formula.own_factors(counts, is_english), axis=0)
    order = formula.best_first(docs, scores, counts)
    ranks = np.empty(len(docs), np.int64)
    ranks[order] = ranks_in_groups(docs.take(order))
    return ranks <= max(50, 5 * top) + counts["document_words"] // 100


if __name__ == "__main__":
    Shortlist.run()
