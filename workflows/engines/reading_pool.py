"""PrepareFiles on the embedded engine. Readers hold the interpreter lock, so they get processes rather than threads."""

import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from improbable.corpus.assignment import Assignment, Prepared
from improbable.errors import UserError
from improbable.runtime.parallel import die_with_parent, usable_cores
from jobs.prepare_files import prepare_parts

# In a worker: all the assignments, which come free with a fork but would be slow to send one by one.
_inherited: list[Assignment] = []


def prepare_in_processes(assignments: list[Assignment], folder: str) -> Iterator[Prepared]:
    processes = min(len(assignments), usable_cores())
    stems = [f"{folder}/part-{number:05}" for number in range(len(assignments))]
    if processes == 1:
        yield from map(_prepare, assignments, stems)
        return
    pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(assignments,))
    try:
        yield from pool.map(_prepare_inherited, range(len(assignments)), stems)
    except BrokenProcessPool:
        raise UserError(
            "A reading process was killed, most likely for want of memory. Free some and run again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(assignments: list[Assignment]) -> None:
    _inherited.extend(assignments)
    die_with_parent()
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_DFL)


def _prepare_inherited(number: int, stem: str) -> Prepared:
    return _prepare(_inherited[number], stem)


def _prepare(assignment: Assignment, stem: str) -> Prepared:
    # A large file that cannot be split would keep one core busy long after the others are done.
    is_large = any(not each.split and each.size > assignment.batch_bytes for each in assignment.members)
    return prepare_parts(assignment, stem, usable_cores() if is_large else 1)
