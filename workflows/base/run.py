"""What the tasks of one run share: the corpus as it was listed, the output folder, and the lock on it."""

import mmap
import secrets
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from improbable.corpus.listing import Corpus, list_corpus
from improbable.storage.files import is_hdfs
from improbable.storage.lock import locked
from improbable.storage.publishing import published
from improbable.storage.workspace import Workspace
from workflows.engines import yarn

Value = TypeVar("Value")


class Run:
    def __init__(self, may_write: bool) -> None:
        self.id = secrets.token_hex(4)
        self.locks = ExitStack()
        self.completed: dict[str, Any] = {}
        # The exit status that a failed task asks for, in memory that Luigi's forked workers share.
        self.failure_status = mmap.mmap(-1, 1)
        self._may_write = may_write
        self._known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        """Luigi asks the same things many times over, and within a run they must have one answer."""
        if key not in self._known:
            self._known[key] = work_out()
        return self._known[key]

    def corpus(self, location: str, output_dir: str) -> Corpus:
        return self.once(("corpus", location, output_dir), lambda: list_corpus(location, output_dir))

    def workspace(self, output_dir: str) -> Workspace:
        return self.once(("workspace", output_dir), lambda: self._open(Workspace(output_dir)))

    def record_success(self, tasks: list[Any]) -> None:
        for task in tasks:
            task.workspace.record_success({each.stage: each.fingerprint for each in task.lineage()})

    def sweep(self, tasks: list[Any]) -> None:
        """Keep what is published, what `improbable cat` shows, and what these tasks need."""
        for output_dir in {task.output_dir for task in tasks}:
            workspace = self.workspace(output_dir)
            results = [(stage, receipt["fingerprint"]) for stage, receipt in published(workspace).items()]
            needed = (each for task in tasks if task.output_dir == output_dir for each in task.lineage())
            workspace.sweep(
                [*results, *workspace.latest().items(), *((each.stage, each.fingerprint) for each in needed)]
            )

    def _open(self, workspace: Workspace) -> Workspace:
        if self._may_write:
            workspace.create()
            self.locks.enter_context(locked(workspace))
            if is_hdfs(workspace.root):
                yarn.kill_abandoned(workspace)
        return workspace


_runs: list[Run] = []


@contextmanager
def new_run(may_write: bool) -> Iterator[Run]:
    _runs.append(Run(may_write))
    try:
        with _runs[-1].locks:
            yield _runs[-1]
    finally:
        _runs.pop()


def is_running() -> bool:
    return bool(_runs)


def current_run() -> Run:
    """Outside a run, a fresh look at the corpus and the folder."""
    return _runs[-1] if _runs else Run(may_write=False)
