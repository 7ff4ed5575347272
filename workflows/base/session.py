"""What surrounds Luigi's scheduling: the lock, the choice of scheduler, tidying up, the summary and the exit status.

Luigi has no hook for the start or end of a run, so `install` wraps the one function that both its command and
`luigi.build` go through.
"""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import luigi
from luigi.cmdline_parser import CmdlineParser

from improbable.errors import UserError
from improbable.runtime import console
from improbable.runtime.tuning import tune_process
from workflows.base import exit_codes
from workflows.base.checks import check_nothing_is_ignored, check_places
from workflows.base.run import new_run
from workflows.base.scheduler_choice import runs_locally
from workflows.base.summary import summarise
from workflows.base.task import CorpusTask

_POLITE_STOPS = (signal.SIGTERM, signal.SIGHUP)


def install() -> None:
    luigi.interface._schedule_and_run = partial(_schedule_and_run, luigi.interface._schedule_and_run)


def _schedule_and_run(
    luigis: Callable[..., Any], tasks: list[luigi.Task], factory: Any = None, override_defaults: Any = None
) -> Any:
    roots = [task for task in tasks if isinstance(task, CorpusTask)]
    overrides, is_command = dict(override_defaults or {}), CmdlineParser.get_instance() is not None
    with _as_command() if is_command else nullcontext(), new_run(may_write=True) as run:
        for task in roots:
            check_places(task)
            _ = task.fingerprint
            check_nothing_is_ignored(task)
        if roots:
            overrides["local_scheduler"] = runs_locally(overrides, roots[0].quiet)
        run.sweep(roots)
        try:
            result = luigis(tasks, factory, overrides)
            # Ours may also lie deep in someone else's graph.
            ours = roots or [task for task in result.worker._scheduled_tasks.values() if isinstance(task, CorpusTask)]
            run.record_success([task for task in ours if task.complete()])
        finally:
            run.sweep(roots or list(run.completed.values()))
        for task in roots:
            if task.complete() and not task.quiet:
                console.tell(summarise(task))
        if is_command and run.failure_status[0]:
            sys.exit(run.failure_status[0])
        return result


@contextmanager
def _as_command() -> Iterator[None]:
    tune_process()
    if threading.current_thread() is threading.main_thread():
        for each in (signal.SIGINT, *_POLITE_STOPS):
            if signal.getsignal(each) != signal.SIG_IGN:
                signal.signal(each, _interrupt)
    try:
        yield
    except KeyboardInterrupt:
        console.error("Interrupted. Earlier results stand.")
        sys.exit(exit_codes.INTERRUPTED)
    except (UserError, OSError) as error:
        advice = ". Check the path, its permissions and the free space." if isinstance(error, OSError) else ""
        console.error(f"{error}{advice}")
        sys.exit(exit_codes.exit_code(error))


def _interrupt(number: int, frame: object) -> None:
    # Luigi terminates its workers next, which must not cut short the killing of their YARN jobs.
    for each in _POLITE_STOPS:
        signal.signal(each, signal.SIG_IGN)
    raise KeyboardInterrupt
