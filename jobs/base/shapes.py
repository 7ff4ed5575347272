"""The shapes of job. A stage fills in steps from batch to batch; an engine decides where they run."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa
from mrjob.job import MRJob
from mrjob.step import MRStep

from improbable.arrays.columns import coalesce
from improbable.runtime.flags import flag_of
from improbable.runtime.tuning import tune_process
from improbable.storage import streaming
from jobs.base.failure_notes import leaving_failure_note

COUNTER_GROUP = "improbable"
_COMBINED_BYTES = 64 << 20
_PARTITIONER = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"


class Job(MRJob):
    # A job reads the leading columns of its input. Two inputs are told apart by their widths, narrowest first.
    INPUTS: ClassVar[tuple[pa.Schema, ...]]
    OUTPUT: ClassVar[pa.Schema]
    # Whether its steps take columns as the stage before encoded them (see arrays.encoded), as well as decoded.
    READS_ENCODED: ClassVar[bool] = False
    # Settings with their defaults, and side files that every task gets a copy of. Both appear in `self.options`.
    OPTIONS: ClassVar[dict[str, int | float | str]] = {}
    SIDE_FILES: ClassVar[tuple[str, ...]] = ()
    # How many leading columns of the shuffled rows Hadoop sorts by. It partitions by the first alone.
    SORTED_COLUMNS: ClassVar[int] = 0

    @classmethod
    def of(cls, **options: object) -> Self:
        return cls([f"{flag_of(name)}={value}" for name, value in options.items()])

    def count(self, counter: str, amount: int) -> None:
        self.increment_counter(COUNTER_GROUP, counter, int(amount))

    def rows_from_counters(self, counters: Mapping[str, int]) -> pa.RecordBatch | None:
        """Rows that the driver adds once the tasks are done."""
        return None

    def execute(self) -> None:
        tune_process()
        with leaving_failure_note():
            super().execute()

    def configure_args(self) -> None:
        super().configure_args()
        for name, default in self.OPTIONS.items():
            self.add_passthru_arg(flag_of(name), type=type(default), default=default)
        for name in self.SIDE_FILES:
            self.add_file_arg(flag_of(name))

    def steps(self) -> list[MRStep]:
        # mrjob learns the phases from these, but calls `run_mapper` and `run_reducer`, which work on whole blocks.
        return [MRStep(mapper=self.run_mapper, reducer=self.run_reducer if self.SORTED_COLUMNS else None)]

    def jobconf(self) -> dict[str, Any]:
        if not self.SORTED_COLUMNS:
            return {}
        return {
            "stream.num.map.output.key.fields": self.SORTED_COLUMNS,
            "mapreduce.partition.keypartitioner.options": "-k1,1",
        }

    def partitioner(self) -> str | None:
        return _PARTITIONER if self.SORTED_COLUMNS else None

    def sort_values(self) -> bool:
        # mrjob's local runner sorts past the first column only when told to; `jobconf` says how far on Hadoop.
        return self.SORTED_COLUMNS > 1

    def _input_batches(self) -> Iterator[pa.RecordBatch]:
        return streaming.read_inputs(self.stdin, self.INPUTS)

    def _emit(self, rows: pa.RecordBatch) -> None:
        self.count("rows", len(rows))
        streaming.write(self.stdout, rows)


class MapJob(Job):
    """No shuffle: each batch of input gives a batch of output."""

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        raise NotImplementedError

    def run_mapper(self, step_num: int = 0) -> None:
        for batch in self._input_batches():
            self._emit(self.map_batch(batch))


class ReduceJob(Job):
    """Rows meet by their first column. A batch to reduce holds all the rows of each key in it, in no set order."""

    SHUFFLED: ClassVar[pa.Schema]
    SORTED_COLUMNS = 1
    # Whether the reduce step's output may be reduced again, so that a Hadoop mapper can run it first and send less.
    COMBINES: ClassVar[bool] = False

    def map_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch

    def reduce_batch(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        raise NotImplementedError

    def run_mapper(self, step_num: int = 0) -> None:
        mapped = map(self.map_batch, self._input_batches())
        for rows in map(self.reduce_batch, coalesce(mapped, _COMBINED_BYTES)) if self.COMBINES else mapped:
            streaming.write(self.stdout, rows)

    def run_reducer(self, step_num: int = 0) -> None:
        for rows in streaming.read_groups(self.stdin, self.SHUFFLED):
            self._emit(self.reduce_batch(rows))


class DocumentJob(ReduceJob):
    """A reduce whose key is `doc`. With SORTED_COLUMNS above 1, rows equal in that many columns arrive side by side."""


class Keyed(NamedTuple):
    """What a join's map step gives. Both have the key as their first column, and either may be absent."""

    counts: pa.RecordBatch | None = None
    rows: pa.RecordBatch | None = None


class JoinJob(Job):
    """A reduce-side join. A key's counts are summed and arrive first; its rows, however many, then stream past."""

    SHUFFLED: ClassVar[pa.Schema]
    SORTED_COLUMNS = 2

    def map_batch(self, batch: pa.RecordBatch) -> Keyed:
        raise NotImplementedError

    def reduce_batch(self, counts: np.ndarray, rows: pa.RecordBatch) -> pa.RecordBatch:
        """`counts` holds the corpus-wide total for each entry in the dictionary of the rows' key column."""
        raise NotImplementedError

    def run_mapper(self, step_num: int = 0) -> None:
        for batch in self._input_batches():
            streaming.write_keyed(self.stdout, *self.map_batch(batch))

    def run_reducer(self, step_num: int = 0) -> None:
        for counts, rows in streaming.read_joined(self.stdin, self.SHUFFLED):
            self._emit(self.reduce_batch(counts, rows))
