"""Noticing a graph in which another task wrote the corpus after we had listed it."""

from fnmatch import fnmatch
from itertools import product
from typing import Any

from luigi.execution_summary import _summary_dict
from luigi.task import flatten

from improbable.errors import UserError
from improbable.storage.files import absolute
from workflows.base.run import new_run
from workflows.base.task import CorpusTask


def check_corpus_came_first(ours: list[CorpusTask], worker: Any) -> None:
    """Luigi runs the tasks of one `requires` in any order, and asks whether ours are complete before any has run."""
    readers = {task.lineage()[0] for task in ours}
    others = [task for task in _summary_dict(worker)["completed"] if not isinstance(task, CorpusTask)] if ours else []
    for other, reader in product(others, readers):
        if _writes_in(other, reader.corpus) and _has_changed(reader):
            raise UserError(
                f"{other.task_family} wrote in {reader.corpus} after it was listed, so the results leave that out. "
                f"Require {other.task_family}, and yield Improbable's task from `run`, as docs/python.md shows."
            )


def _writes_in(task: Any, corpus: str) -> bool:
    paths = (str(target.path) for target in flatten(task.output()) if hasattr(target, "path"))
    found = (path if ":/" in path else absolute(path) for path in paths)
    return any(
        f"{path}/".startswith(f"{corpus}/") or corpus.startswith(f"{path}/") or fnmatch(path, corpus) for path in found
    )


def _has_changed(prepare_files: Any) -> bool:
    listed = prepare_files.listing().digest
    with new_run(may_write=False):
        return prepare_files.listing().digest != listed
