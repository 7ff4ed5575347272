"""Running a job's steps on this machine's cores, a batch at a time, with Arrow files between them.

A part always holds whole documents, and no step here moves a row to another part unless its key demands it. So a job
keyed by document needs no shuffle, and a join sends only keys and counts to its reducers while the rows stay put.
"""

import io
import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
from mrjob.parse import parse_mr_job_stderr

from jobs.assignment import Assignment
from jobs.columns import codes_of, concat
from jobs.encoded import decoded_batch
from jobs.job import COUNTER_GROUP, DocumentJob, Job, JoinJob, ReduceJob
from jobs.parallel import fill, in_threads, usable_cores
from jobs.parts import ARROW_SUFFIX
from jobs.shared_arrays import SharedArrays
from workflows.console import Progress
from workflows.engines import Outcome, Prepared, finish
from workflows.engines.shuffle import Buckets, Shuffle
from workflows.engines.tally import Tally

Item = TypeVar("Item")
Result = TypeVar("Result")
# Makes the rows of one part, reading through the object that will then write them.
Task = Callable[[SharedArrays], pa.RecordBatch]

_SMALLEST_SHARD, _LARGEST_SHARD = 1 << 20, 12 << 20
# Parts smaller than this cost more to handle than to compute on, and are joined.
_SMALLEST_BATCH = 1 << 20


class EmbeddedEngine:
    def __init__(self, progress: Progress | None = None) -> None:
        self._progress, self.workers = progress or Progress(), usable_cores()

    def shard_size(self, corpus_bytes: int) -> int:
        return min(max(corpus_bytes // self.workers + 1, _SMALLEST_SHARD), _LARGEST_SHARD)

    def prepare(self, assignments: list[Assignment], folder: str) -> list[Prepared]:
        from workflows.engines.reading_pool import prepare_in_processes

        Path(folder).mkdir()
        return self._follow("reading", prepare_in_processes(assignments, folder), len(assignments))

    def run(self, job: Job, inputs: list[str], folder: str) -> Outcome:
        job.sandbox(stderr=io.BytesIO())
        spills = Path(folder, "spills")
        spills.mkdir(parents=True)
        lots = _lots(inputs)
        if isinstance(job, JoinJob):
            tasks = self._join(job, lots, spills)
        elif isinstance(job, ReduceJob) and not isinstance(job, DocumentJob):
            tasks = self._reduce(job, lots, spills)
        else:
            tasks = [partial(_in_place, job, lot) for lot in lots]

        def write(number: int) -> tuple[str, set[str]] | None:
            """The part, and the other parts that it points at."""
            arrays, path = SharedArrays(), f"{folder}/part-{number:05}{ARROW_SUFFIX}"
            rows = tasks[number](arrays)
            job.count("rows", len(rows))
            return (path, arrays.write(path, rows)) if len(rows) else None

        parts = dict(filter(None, self._each("computing", write, range(len(tasks)))))
        shutil.rmtree(spills)
        counters = parse_mr_job_stderr(job.stderr.getvalue())["counters"].get(COUNTER_GROUP, {})
        outcome = finish(job, list(parts), counters, f"{folder}/part-driver{ARROW_SUFFIX}")
        return outcome._replace(attachments=sorted(set().union(*parts.values())))

    def _reduce(self, job: ReduceJob, lots: list[list[str]], spills: Path) -> list[Task]:
        shuffle = Shuffle(spills)

        def map_lot(number: int) -> None:
            shuffle.send(number, job.map_batch(_read(lots[number], job, SharedArrays())))

        def reduce(buckets: Buckets, _: SharedArrays) -> pa.RecordBatch:
            return job.reduce_batch(shuffle.receive(buckets))

        self._each("mapping", map_lot, range(len(lots)))
        return [partial(reduce, buckets) for buckets in shuffle.partitions()]

    def _join(self, job: JoinJob, lots: list[list[str]], spills: Path) -> list[Task]:
        tally = Tally(spills)
        askers: dict[int, Task] = {}

        def ask(number: int) -> None:
            load: Task = partial(_read, lots[number], job)
            batch = load(SharedArrays())
            counts, rows = job.map_batch(batch)
            if rows is None or not len(rows):
                return
            asked = tally.ask(number, counts, codes_of(rows.column(0))[1])
            # Rows that were passed through are on disk already. New ones stay beside the part, which points at them.
            if rows is not batch:
                path = f"{spills.parent}/mapped-{number:05}{ARROW_SUFFIX}"
                SharedArrays().write(path, rows)
                load = partial(SharedArrays.read, path=path)
            askers[number] = lambda arrays: job.reduce_batch(tally.totals(number)[asked], load(arrays))

        def tell(number: int) -> None:
            """A lot with no rows is mapped again, now that it is known which of its counts are wanted."""
            counts, _ = job.map_batch(_read(lots[number], job, SharedArrays()))
            if counts is not None:
                tally.tell(number, counts)

        self._each("mapping", ask, range(len(lots)))
        self._each("mapping", tell, [number for number in range(len(lots)) if number not in askers])
        self._each("summing", tally.add_up, tally.partitions())
        return [askers[number] for number in sorted(askers)]

    def _each(self, activity: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return self._follow(activity, in_threads(work, items, min(len(items), self.workers)), len(items))

    def _follow(self, activity: str, results: Iterator[Result], expected: int) -> list[Result]:
        self._progress.say(activity)
        done = []
        for result in results:
            done.append(result)
            self._progress.advance(len(done) / expected)
        return done


def _in_place(job: Job, lot: list[str], arrays: SharedArrays) -> pa.RecordBatch:
    rows = job.map_batch(_read(lot, job, arrays))
    return job.reduce_batch(rows) if isinstance(job, DocumentJob) else rows


def _lots(parts: list[str]) -> list[list[str]]:
    """Small neighbours go together, as long as they come from one stage."""
    by_stage = groupby(parts, lambda part: Path(part).parent.name.partition("-")[0])
    return [lot for _, alike in by_stage for lot in fill(alike, _SMALLEST_BATCH, _weight)]


def _weight(part: str) -> int:
    """With the arrays that it points at."""
    return int(SharedArrays().read(part).get_total_buffer_size())


def _read(lot: list[str], job: Job, arrays: SharedArrays) -> pa.RecordBatch:
    batches = list(map(arrays.read, lot))
    schema = next(schema for schema in job.INPUTS if set(schema.names) <= set(batches[0].schema.names))
    if job.READS_ENCODED and len(batches) == 1:
        return batches[0].select(schema.names)
    return concat([decoded_batch(batch, schema) for batch in batches])
