"""What a run shows while it works: a line on the terminal, and the same on the scheduler's page."""

import os
import sys
import time
from types import TracebackType
from typing import Any, Self

_SECONDS_BETWEEN_UPDATES = 0.2
_CLEAR_LINE = "\r\x1b[K"


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def tell(text: str) -> None:
    """The results are published by now, so neither a closed pipe nor a narrow encoding may fail the run."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:
        abandon_stdout()


def abandon_stdout() -> None:
    """Its reader, such as `head`, has what it wanted. Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def error(message: str) -> None:
    print("improbable:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


class Progress:
    """With no task, it shows nothing."""

    def __init__(self, task: Any = None) -> None:
        self._task = task
        self._on_terminal = task is not None and not task.quiet and sys.stderr.isatty()
        self._started = self._updated = time.monotonic()
        self._activity = ""

    def __enter__(self) -> Self:
        self._show("")
        return self

    def __exit__(self, kind: type | None, value: BaseException | None, traceback: TracebackType | None) -> None:
        self._tell_scheduler("set_status_message", f"failed: {self._activity}" if kind else "done")
        if not kind:
            self._tell_scheduler("set_progress_percentage", 100)
        self._show("failed\n" if kind else f"{time.monotonic() - self._started:5.1f} s\n")

    def say(self, activity: str) -> None:
        self._activity = activity
        self._tell_scheduler("set_status_message", activity)
        self._show(activity)

    def advance(self, share: float) -> None:
        if time.monotonic() - self._updated >= _SECONDS_BETWEEN_UPDATES:
            self._updated = time.monotonic()
            self._tell_scheduler("set_progress_percentage", round(100 * share))
            self._show(f"{share:4.0%}  {self._activity}")

    def link(self, url: str) -> None:
        self._tell_scheduler("set_tracking_url", url)

    def _tell_scheduler(self, callback: str, value: object) -> None:
        if tell := getattr(self._task, callback, None):
            tell(value)

    def _show(self, state: str) -> None:
        if self._on_terminal:
            print(f"{_CLEAR_LINE}  {self._task.task_family:<23}{state}", end="", file=sys.stderr, flush=True)
