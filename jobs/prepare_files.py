"""Files of the corpus → (doc, terms, title, metadata, file, record, text), one row a document"""

import json
import os
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, coalesce, codes_of, compact, offsets_of
from improbable.corpus.assignment import Assignment
from improbable.corpus.read_log import SCREENFUL, LogEntry, ReadLog
from improbable.readers.documents import Source, read_documents
from improbable.readers.splits import Split
from improbable.runtime.parallel import in_threads
from improbable.storage.files import filesystem
from improbable.storage.parts import read_part
from improbable.storage.schemas import PLACES, PREPARED
from improbable.storage.streaming import write
from improbable.text.tokeniser import tokenise, unwrap
from jobs.base.shapes import Job

Skipped = list[LogEntry]


class PrepareFiles(Job):
    """Its input is not text but a list of what to read: an assignment, or a path, on each line."""

    OUTPUT = PREPARED
    HADOOP_INPUT_FORMAT = "org.apache.hadoop.mapred.lib.NLineInputFormat"

    def run_mapper(self, step_num: int = 0) -> None:
        for line in self.stdin:
            assignment = Assignment.from_line(line.decode().rstrip("\r\n"))
            skipped: Skipped = []
            places = []
            for batch in prepare(assignment, skipped):
                self._emit(batch)
                places.append(batch.select(PLACES.names))
            if assignment.notes:
                _leave_notes(assignment.notes, places, skipped)


def prepare(assignment: Assignment, skipped: Skipped, threads: int = 1) -> Iterator[pa.RecordBatch]:
    """Bad files are only logged. The driver fails the run, once it can name those of every task."""
    log, is_strict = ReadLog(), not assignment.options.skip_unreadable
    yield from coalesce(_carry_over(assignment.carried), assignment.batch_bytes)
    members = takewhile(lambda _: not is_strict or len(log.bad_files) < SCREENFUL, assignment.members)
    sources = (Source(each.name, each.open, each.split and Split(*each.split)) for each in members)
    tables = read_documents(sources, assignment.options, assignment.batch_bytes, log.add)
    yield from in_threads(partial(add_terms, span=assignment.span, threads=threads), tables, threads)
    for member in assignment.members:
        member.check_unchanged()
    skipped += log.entries()


def add_terms(documents: pa.Table, span: str, threads: int) -> pa.RecordBatch:
    (batch,) = documents.combine_chunks().to_batches()
    title, text = batch["title"].cast(pa.large_string()), batch["text"]
    if span == "paragraph":
        title, text = unwrap(title), unwrap(text)
    nothing, line_end = (pa.scalar(each, pa.large_string()) for each in ("", "\n"))
    terms = tokenise(pc.binary_join_element_wise(title, text, nothing, line_end), threads)
    return batch.append_column("terms", terms).select(PREPARED.names)


def _carry_over(carried: dict[str, list[str]]) -> Iterator[pa.RecordBatch]:
    for part, files in carried.items():
        for batch in read_part(part, PREPARED):
            doc, terms, *rest = batch.filter(pc.is_in(batch["file"], pa.array(files))).columns
            if len(doc):
                yield batch_of(
                    PREPARED, doc, pa.ListArray.from_arrays(offsets_of(terms), compact(*codes_of(terms))), *rest
                )


def _leave_notes(path: str, places: list[pa.RecordBatch], skipped: Skipped) -> None:
    """Tell the driver which part holds this assignment, its ids, and what was skipped."""
    files = filesystem(path)
    with files.create(f"{path}.ids") as file:
        for batch in places:
            write(file, batch)
    task = int(os.environ["mapreduce_task_partition"])  # noqa: SIM112 - Hadoop's own spelling
    with files.create(f"{path}.json") as file:
        file.write(json.dumps({"task": task, "documents": sum(map(len, places)), "skipped": skipped}).encode())


if __name__ == "__main__":
    PrepareFiles.run()
