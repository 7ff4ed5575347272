"""Files of the corpus → (doc, terms, title, metadata, file, record, text), one row a document"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, coalesce, codes_of, compact, offsets_of
from improbable.corpus.assignment import Assignment, Prepared
from improbable.corpus.read_log import SCREENFUL, LogEntry, LogTotals, ReadLog
from improbable.readers.documents import Source, read_documents
from improbable.readers.splits import Split
from improbable.runtime.parallel import in_threads
from improbable.storage.parts import ARROW_SUFFIX, read_part, write_part
from improbable.storage.schemas import PREPARED
from improbable.text.tokeniser import tokenise, unwrap
from jobs.base.job import Job
from jobs.base.task_io import MANIFEST_FORMAT, THREADS, attempt_name


class PrepareFiles(Job):
    """Its input is not text but a list of what to read: an assignment, or a path, on each line."""

    INPUTS = ()
    OUTPUT = PREPARED
    HADOOP_INPUT_FORMAT = MANIFEST_FORMAT

    def run_mapper(self, step_num: int = 0) -> None:
        for number, line in enumerate(self.stdin):
            assignment = Assignment.from_line(line.decode().rstrip("\r\n"))
            if assignment.stem:
                prepared = prepare_parts(assignment, f"{assignment.stem}-{attempt_name()}", THREADS, self._writer.write)
                self.count("rows", prepared.documents)
                self.stdout.write(json.dumps([assignment.stem, prepared]).encode() + b"\n")
            else:
                log: list[LogEntry] = []
                for batch in prepare(assignment, log):
                    self._emit(number, batch)
                if (totals := LogTotals(log)).skipped:
                    raise totals.failure()


def prepare_parts(
    assignment: Assignment, stem: str, threads: int, write: Callable[[str, pa.RecordBatch], None] = write_part
) -> Prepared:
    log: list[LogEntry] = []
    parts: dict[str, int] = {}
    for batch in prepare(assignment, log, threads):
        write(path := f"{stem}-{len(parts)}{ARROW_SUFFIX}", batch)
        parts[path] = len(batch)
    return Prepared(list(parts), sum(parts.values()), log)


def prepare(assignment: Assignment, entries: list[LogEntry], threads: int = 1) -> Iterator[pa.RecordBatch]:
    """Bad files are only logged. The driver fails the run, once it can name those of every task."""
    log, is_strict = ReadLog(), not assignment.options.skip_unreadable
    yield from coalesce(_carry_over(assignment.carried), assignment.batch_bytes)
    members = takewhile(lambda _: not is_strict or len(log.bad_files) < SCREENFUL, assignment.members)
    sources = (Source(each.name, each.open, Split(*each.split) if each.split else None) for each in members)
    tables = read_documents(sources, assignment.options, assignment.batch_bytes, log.add)
    mend = not assignment.options.keep_broken_words
    yield from in_threads(partial(add_terms, span=assignment.span, threads=threads, mend=mend), tables, threads)
    entries += log.entries()


def add_terms(documents: pa.Table, span: str, threads: int, mend: bool = True) -> pa.RecordBatch:
    (batch,) = documents.combine_chunks().to_batches()
    title, text = batch["title"].cast(pa.large_string()), batch["text"]
    if span == "paragraph":
        title, text = unwrap(title), unwrap(text)
    # The NUL keeps a title that ends in a hyphen from being joined to the text.
    nothing, line_end = (pa.scalar(each, pa.large_string()) for each in ("", "\0\n"))
    terms = tokenise(pc.binary_join_element_wise(title, text, nothing, line_end), threads, mend)
    return batch.append_column("terms", terms).select(PREPARED.names)


def only_documents(prepared: pa.RecordBatch, chosen: pa.Array) -> pa.RecordBatch:
    """With a vocabulary of their own terms alone."""
    doc, terms, *rest = prepared.filter(chosen).columns
    return batch_of(PREPARED, doc, pa.ListArray.from_arrays(offsets_of(terms), compact(*codes_of(terms))), *rest)


def _carry_over(carried: dict[str, list[str]]) -> Iterator[pa.RecordBatch]:
    for part, files in carried.items():
        for batch in read_part(part, PREPARED):
            if (chosen := pc.is_in(batch["file"], pa.array(files))).true_count:
                yield only_documents(batch, chosen)


if __name__ == "__main__":
    PrepareFiles.run()
