"""Which stage a task class is: one of ours, ours with other defaults, or a user's own."""

import hashlib
import inspect
import secrets
from typing import Any

from luigi.task_register import Register

from improbable.runtime.packages import source_files

# A subclass that sets any of these computes other rows than its parent does.
_COMPUTING = {"JOB", "job", "jobs", "inputs", "compute", "build", "make", "publish"}


def is_built_in(task: type) -> bool:
    return task.__module__.startswith("workflows.")


def built_in(stage: str) -> type | None:
    ours = (task for task in Register._reg if is_built_in(task) and not inspect.isabstract(task))
    return next((task for task in ours if task.stage == stage), None)


def built_in_ancestor(task: type) -> Any:
    """The task of ours that it is or extends, if any. Base classes such as Stage do not count."""
    return next((each for each in task.__mro__ if is_built_in(each) and not inspect.isabstract(each)), None)


def is_new_stage(task: type) -> bool:
    """A user's subclass that only changes defaults or requirements is still our stage."""
    if is_built_in(task) or not built_in_ancestor(task):
        return True
    return any(_COMPUTING & vars(each).keys() for each in task.__mro__ if not is_built_in(each))


def defining_class(task: type) -> type:
    return next(each for each in task.__mro__ if "stage" in vars(each))


def code_digest(task: type) -> str:
    """Of the user's modules behind a stage, read as its class is defined: a later edit is not in the running code."""
    job = getattr(task, "JOB", None)
    digest = hashlib.sha256(f"{task.__module__}.{task.__qualname__}".encode())
    for module in (task.__module__, *([job.__module__] if job else [])):
        files = source_files(module)
        # Code typed into a notebook has no file, so each definition of it counts as new.
        if not files and not module.startswith("jobs."):
            digest.update(secrets.token_bytes())
        for path in files.values():
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


class Visibility:
    """Hides from Luigi's registry our base classes, and any task of ours whose name a user's task has too."""

    def __get__(self, instance: object, task: Any) -> bool:
        if inspect.isabstract(task):
            return False
        namesakes = (each for each in Register._reg if each.__name__ == task.__name__ and each is not task)
        return not is_built_in(task) or all(each.task_family != task.task_family for each in namesakes)
