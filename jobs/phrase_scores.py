"""Each document's candidates → (group, score, phrase, and its counts there and in the others), for likely phrases"""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import codes_of, mask_of
from improbable.distinctive import EARLIER, REST, SPREAD, counting, memberships, ranking
from improbable.distinctive.counting import NO_GROUP, Counts
from improbable.distinctive.measures import LEAST_COUNT, MEASURES
from improbable.distinctive.schemas import PHRASE_COUNTS, SCORED, SIZES, SUMS, of_others
from improbable.distinctive.subcorpora import Subcorpora, sums_before
from improbable.phrases.schemas import of_candidates
from improbable.storage.arrow_file import read_batch
from jobs.base.shapes import ReduceJob


class PhraseScores(ReduceJob):
    """A phrase has a row for each group that says it, never for each group there is."""

    INPUTS = (of_candidates("doc", "language", "key", "phrase", "tf", "first_clause", "final_clause"),)
    SHUFFLED = PHRASE_COUNTS
    OUTPUT = SCORED
    # Memberships are stored by the part.
    KEEPS_PARTS_APART = True
    OPTIONS: ClassVar = {"top": 20, "measure": SPREAD, "memberships": ""}
    # A group's name is in a file because Hadoop Streaming would mangle its quotes and backslashes in a command.
    SIDE_FILES = ("subcorpora", "against")

    @cached_property
    def table(self) -> pa.RecordBatch:
        return read_batch(self.options.subcorpora)

    @cached_property
    def subcorpora(self) -> Subcorpora:
        return Subcorpora(self.table)

    @cached_property
    def against(self) -> str:
        return Path(self.options.against).read_bytes().decode()

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        members, spellings = memberships.read(self.options.memberships, batch["doc"]), batch["phrase"].flatten()
        counts = counting.in_documents(batch, members, self.subcorpora, self.against == REST)
        counts = counting.combined(counts, spellings, "key", "subcorpus", "in_total")
        strings = {"key": codes_of(batch["key"])[1].take(counts["key"]), "phrase": spellings.take(counts["phrase"])}
        return pa.record_batch(counts | strings, self.SHUFFLED)

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        codes, keys = codes_of(rows["key"])
        counts = {name: rows[name].to_numpy().astype(kind.to_pandas_dtype(), copy=False) for name, kind in SUMS.items()}
        counts |= {name: rows[name].to_numpy() for name in ("subcorpus", "most")}
        counts |= {"key": codes, "phrase": np.arange(len(rows)), "in_total": mask_of(rows["in_total"])}
        figures = self._with_others(counts, rows["phrase"], len(keys))
        own = figures["subcorpus"]
        figures |= {name: self.table[name].to_numpy().take(own) for name in SIZES | of_others(SIZES)}
        figures["score"] = MEASURES[self.options.measure](figures)

        kept = np.flatnonzero(figures["score"])
        keys, scores = keys.take(figures["key"].take(kept)), figures["score"].take(kept)
        best = ranking.shortlist(codes_of(pa.array(own.take(kept)))[0], scores, keys, self.options.top)
        kept = kept.take(best)
        found = {name: values.take(kept) for name, values in figures.items()}
        found |= {name: self.table[name].take(own.take(kept)) for name in ("group", "language")}
        found |= {"key": keys.take(best), "phrase": rows["phrase"].take(found["phrase"])}
        return pa.record_batch(found, self.OUTPUT)

    def _with_others(self, counts: Counts, spellings: pa.Array, keys: int) -> Counts:
        """For each phrase and each subcorpus that says it often enough: its sums there, and in the others."""
        is_wanted = np.bincount(counts["key"], counts["count"], keys) >= LEAST_COUNT
        counts = _where(counts, is_wanted.take(counts["key"]))
        own = counting.combined(_where(counts, counts["subcorpus"] != NO_GROUP), spellings, "key", "subcorpus")
        if self.against == EARLIER:
            others = {name: sums_before(own[name], own["key"]) for name in SUMS}
        elif self.against == REST:
            totals = {name: _totals(counts, name, counts["in_total"], keys) for name in SUMS}
            others = {name: totals[name].take(own["key"]) - own[name] for name in SUMS}
        else:
            is_other = mask_of(pc.equal(self.table["group"].take(own["subcorpus"]), self.against))
            others = {name: _totals(own, name, is_other, keys).take(own["key"]) for name in SUMS}
        return _where(own | {f"other_{name}": sums for name, sums in others.items()}, own["count"] >= LEAST_COUNT)


def _where(counts: Counts, mask: np.ndarray) -> Counts:
    rows = np.flatnonzero(mask)
    return counts if len(rows) == len(mask) else {name: column.take(rows) for name, column in counts.items()}


def _totals(counts: Counts, name: str, among: np.ndarray, keys: int) -> np.ndarray:
    return np.bincount(counts["key"], counts[name] * among, keys).astype(counts[name].dtype)


if __name__ == "__main__":
    PhraseScores.run()
