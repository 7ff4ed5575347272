"""Noticing a graph in which another task wrote the corpus after we had listed it."""

from fnmatch import fnmatch
from typing import Any

from luigi.execution_summary import _summary_dict
from luigi.task import flatten

from improbable.corpus.listing import list_corpus
from improbable.errors import UserError
from improbable.storage.files import absolute
from workflows.base.run import current_run
from workflows.base.task import CorpusTask


def check_corpus_came_first(ours: list[CorpusTask], worker: Any) -> None:
    """Luigi runs the tasks of one `requires` in any order, and asks whether ours are complete before any has run."""
    places = {(task.corpus, task.output_dir) for task in ours}
    others = [task for task in _summary_dict(worker)["completed"] if not isinstance(task, CorpusTask)] if ours else []
    for other in others:
        for corpus, output_dir in places:
            if _writes_in(other, corpus) and _has_changed(corpus, output_dir):
                raise UserError(
                    f"{other.task_family} wrote in {corpus} after it was listed, so the results leave that out. "
                    f"Require {other.task_family}, and yield Improbable's task from `run`, as docs/python.md shows."
                )


def _writes_in(task: Any, corpus: str) -> bool:
    paths = (str(target.path) for target in flatten(task.output()) if hasattr(target, "path"))
    found = (path if ":/" in path else absolute(path) for path in paths)
    return any(
        f"{path}/".startswith(f"{corpus}/") or corpus.startswith(f"{path}/") or fnmatch(path, corpus) for path in found
    )


def _has_changed(corpus: str, output_dir: str) -> bool:
    return list_corpus(corpus, output_dir).digest != current_run().corpus(corpus, output_dir).digest
