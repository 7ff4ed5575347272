"""The shapes of job. A stage fills in steps from batch to batch; an engine decides where they run.

The `run_` methods are the Streaming tasks. The embedded engine calls the steps itself.
"""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import pyarrow as pa
from mrjob.step import MRStep

from improbable.arrays.columns import coalesce, codes_of
from improbable.runtime.parallel import in_threads
from improbable.storage import blocks
from improbable.storage.files import base_name
from improbable.storage.parts import BY_DOCUMENT, BY_KEY, by_stage
from jobs.base import two_step_join
from jobs.base.job import Job

# Buckets smaller than this are reduced together, so as not to leave many tiny parts.
_SMALLEST_BATCH = 4 << 20


class MapJob(Job):
    """No shuffle: each batch of input gives a batch of output."""

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        raise NotImplementedError

    def run_mapper(self, step_num: int = 0) -> None:
        self._complete(self._io.map(lambda number, batch: self._emit(number, self.map_batch(batch))))


class ReduceJob(Job):
    """Rows meet by their first column, a string. A batch to reduce has all the rows of its keys, in no set order."""

    SHUFFLED: ClassVar[pa.Schema]
    # Whether the reduce step's output may be reduced again, so that a Hadoop mapper can run it first and send less.
    COMBINES: ClassVar[bool] = False

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        raise NotImplementedError

    def part_name(self, inputs: Sequence[str]) -> str:
        return BY_KEY

    def shuffles(self) -> bool:
        return True

    def run_mapper(self, step_num: int = 0) -> None:
        def to_lines(rows: pa.RecordBatch) -> bytes:
            if self.COMBINES:
                rows = blocks.plain(self.reduce_batch(blocks.restored(rows, self.SHUFFLED)), self.SHUFFLED)
            return blocks.to_lines(rows, blocks.buckets_of(rows, self.options.buckets))

        mapped = self._io.map(lambda _, batch: blocks.plain(self.map_batch(batch), self.SHUFFLED))
        gathered = coalesce(filter(len, mapped), blocks.BATCH_BYTES)
        self.stdout.writelines(in_threads(to_lines, gathered, self._io.threads))

    def run_reducer(self, step_num: int = 0) -> None:
        def reduce(numbered: tuple[int, pa.RecordBatch]) -> None:
            self._emit(numbered[0], self.reduce_batch(blocks.restored(numbered[1], self.SHUFFLED)))

        buckets = coalesce(blocks.read_buckets(self.stdin, self.SHUFFLED), _SMALLEST_BATCH)
        self._complete(in_threads(reduce, enumerate(buckets), self._io.threads))


class DocumentJob(ReduceJob):
    """A reduce whose key is `doc`. A batch has all the rows of its documents, in no set order.

    It needs no shuffle while a document's rows are in one part, as they are until a ReduceJob has regrouped them.
    """

    def part_name(self, inputs: Sequence[str]) -> str:
        return BY_KEY if len(by_stage(inputs)) > 1 else Job.part_name(self, inputs)

    def shuffles(self) -> bool:
        return base_name(self.options.stem) != BY_DOCUMENT

    def run_mapper(self, step_num: int = 0) -> None:
        if self.shuffles():
            super().run_mapper()
        else:
            self._complete(self._io.map(lambda number, batch: self._emit(number, self.in_place(batch))))

    def in_place(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return self.reduce_batch(self.map_batch(batch))


class Keyed(NamedTuple):
    """What a join's map step gives. Both have the key as their first column, and either may be absent."""

    counts: pa.RecordBatch | None = None
    rows: pa.RecordBatch | None = None


class JoinJob(Job):
    """A reduce-side join of rows with their keys' total counts. No step holds all the rows of a key.

    With two inputs, the rows come from the last. They stay in their parts, in their order, while their keys cross the
    shuffle (see `two_step_join`). Only as text, which has no parts, do the rows cross it themselves.
    """

    SHUFFLED: ClassVar[pa.Schema]

    def map_batch(self, batch: pa.RecordBatch) -> Keyed:
        raise NotImplementedError

    def reduce_batch(self, counts: np.ndarray, rows: pa.RecordBatch) -> pa.RecordBatch:
        """`counts` holds the corpus-wide total for each entry in the dictionary of the rows' key column."""
        raise NotImplementedError

    def part_name(self, inputs: Sequence[str]) -> str:
        return super().part_name(inputs[-1:])

    def shuffles(self) -> bool:
        return True

    def steps(self) -> list[MRStep]:
        return super().steps() + ([MRStep(reducer=self.run_reducer)] if self.options.stem else [])

    def run_mapper(self, step_num: int = 0) -> None:
        stem, buckets = self.options.stem, self.options.buckets
        schemas = {blocks.COUNT_TAG: blocks.COUNTS, blocks.ROW_TAG: two_step_join.REQUESTS if stem else self.SHUFFLED}

        def map_chunk(number: int, batch: pa.RecordBatch) -> dict[int, pa.RecordBatch]:
            counts, rows = self.map_batch(batch)
            sent = {} if counts is None else {blocks.COUNT_TAG: counts.rename_columns(blocks.COUNTS.names)}
            if rows is not None and len(rows):
                sent[blocks.ROW_TAG] = two_step_join.request_totals(self._writer, stem, number, rows) if stem else rows
            return {tag: blocks.plain(each, schemas[tag]) for tag, each in sent.items()}

        def to_lines(tagged: tuple[int, pa.RecordBatch]) -> bytes:
            return blocks.to_lines(tagged[1], blocks.buckets_of(tagged[1], buckets), tagged[0])

        self.stdout.writelines(in_threads(to_lines, blocks.gather(self._io.map(map_chunk)), self._io.threads))

    def run_reducer(self, step_num: int = 0) -> None:
        if not self.options.stem:
            for counts, rows in blocks.read_joined(self.stdin, self.SHUFFLED):
                rows = blocks.restored(rows, self.SHUFFLED)
                self._emit(0, self.reduce_batch(blocks.totals_of(codes_of(rows.column(0))[1], counts), rows))
        elif step_num == 0:
            self.stdout.writelines(two_step_join.answer(self.stdin))
        else:

            def reduce(answered: tuple[int, np.ndarray]) -> None:
                number, totals = answered
                self._emit(number, self.reduce_batch(totals, two_step_join.waiting_rows(self.options.stem, number)))

            self._complete(in_threads(reduce, two_step_join.totals_by_chunk(self.stdin), self._io.threads))
