"""Each document's candidates → (group, score, phrase, and its counts there and in the others), for likely phrases"""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import codes_of
from improbable.arrays.encoded import by_code, encoded_batch, narrowed
from improbable.distinctive import SPREAD, memberships
from improbable.distinctive.comparison import compared
from improbable.distinctive.counting import COUNTED, phrase_counts
from improbable.distinctive.key_filter import KeyFilter
from improbable.distinctive.measures import LEAST_COUNTS, MEASURES
from improbable.distinctive.ranking import shortlist
from improbable.distinctive.schemas import PHRASE_COUNTS, SCORED
from improbable.distinctive.subcorpora import Subcorpora
from improbable.storage.arrow_file import read_batch
from jobs.base.shapes import ReduceJob


class PhraseScores(ReduceJob):
    """A phrase has a row for each group that says it, never for each group there is."""

    INPUTS = (COUNTED,)
    SHUFFLED = PHRASE_COUNTS
    OUTPUT = SCORED
    # Memberships are stored by the part.
    KEEPS_PARTS_APART = True
    OPTIONS: ClassVar = {"top": 20, "measure": SPREAD, "memberships": ""}
    # A group's name is in a file because Hadoop Streaming would mangle its quotes and backslashes in a command.
    SIDE_FILES = ("subcorpora", "against", "key_filter")

    @cached_property
    def table(self) -> pa.RecordBatch:
        return read_batch(self.options.subcorpora)

    @cached_property
    def subcorpora(self) -> Subcorpora:
        return Subcorpora(self.table)

    @cached_property
    def against(self) -> str:
        return Path(self.options.against).read_bytes().decode()

    @cached_property
    def key_filter(self) -> KeyFilter | None:
        return KeyFilter(self.options.key_filter) if self.options.key_filter else None

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        members = memberships.read(self.options.memberships, batch["doc"])
        hashes, least = batch["key_hash"].flatten().to_numpy(), LEAST_COUNTS[self.options.measure]
        chosen = (
            np.flatnonzero(self.key_filter.often_in_some_group(hashes)) if self.key_filter else np.arange(len(hashes))
        )
        return phrase_counts(batch, chosen, members, self.subcorpora, self.against, least, self.key_filter)

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        figures = compared(rows, self.table, self.against, LEAST_COUNTS[self.options.measure])
        figures["score"] = MEASURES[self.options.measure](figures)
        kept = np.flatnonzero(figures["score"])
        own, scores, places = (figures[name].take(kept) for name in ("subcorpus", "score", "phrase"))
        kept = kept.take(shortlist(codes_of(pa.array(own))[0], scores, rows["key"].take(places), self.options.top))
        found = {name: values.take(kept) for name, values in figures.items()}
        found |= {name: rows[name].take(found["phrase"]) for name in ("key", "phrase")}
        # Most of a row's bytes would be its subcorpus's.
        codes, own = codes_of(pa.array(found["subcorpus"]))
        found |= {name: by_code(narrowed(codes), self.table[name].take(own)) for name in self.table.schema.names}
        return encoded_batch(self.OUTPUT, *(found[name] for name in self.OUTPUT.names))


if __name__ == "__main__":
    PhraseScores.run()
