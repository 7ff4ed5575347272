"""Luigi's worker, made to hand the current run to the process of each task, whether that is forked or spawned."""

from contextlib import suppress
from typing import Any

import luigi
from luigi.interface import _WorkerSchedulerFactory

from improbable.errors import UserError
from workflows.base.run import Run
from workflows.base.task import CorpusTask


class WorkerFactory:
    """Wraps the factory that `luigi.build` was given, if any."""

    def __init__(self, factory: Any, run: Run) -> None:
        self._factory, self._run = factory or _WorkerSchedulerFactory(), run
        self._worker: Any = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._factory, name)

    def create_worker(self, **options: Any) -> Any:
        self._worker = self._factory.create_worker(**options)
        self._luigis_process, self._worker._create_task_process = self._worker._create_task_process, self._process_for
        return self._worker

    def our_tasks(self) -> list[CorpusTask]:
        """Those that were scheduled, however deep in the graph."""
        scheduled = self._worker._scheduled_tasks.values() if self._worker else []
        return [task for task in scheduled if isinstance(task, CorpusTask)]

    def _process_for(self, task: luigi.Task) -> Any:
        if isinstance(task, CorpusTask):
            # The corpus may have appeared since scheduling. It is listed here, so that all processes see one listing.
            with suppress(UserError):
                _ = task.workspace, task.fingerprint
        process = self._luigis_process(task)
        if process.use_multiprocessing and self._run.is_used:
            # `spawn` pickles the process, and a run that is unpickled becomes the current one.
            process.improbable_run = self._run
        return process
