"""Running an extractor in a process of its own, so that a crash, a hang or endless memory costs only one file."""

import atexit
import os
import pickle
import resource
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from typing import Any

from improbable.readers.limits import Refusal
from improbable.readers.options import ReadOptions
from improbable.runtime.tuning import tune_process

# Sound files take under a second for each MB. The cap is below the 600 s for which Hadoop bears a silent task.
BASE_SECONDS, _SECONDS_PER_MB, _MAX_SECONDS = 60, 5, 480
# The memory allowed, in multiples of --max-document-mb (or of its default, if more) and of the file's size.
_MEMORY_BY_LIMIT, _MEMORY_BY_SIZE = 4, 64
_BUFFER_BYTES = 1 << 20
_REMEDY = "check that it opens elsewhere and save it again, or leave it out with --exclude"

_local = threading.local()
# The options are the same for every file, and would take longer to send than a small one does.
_pickled, _unpickled = lru_cache(maxsize=1)(pickle.dumps), lru_cache(maxsize=1)(pickle.loads)


def extract_isolated(extractor: str, data: bytes, options: ReadOptions) -> Any:
    """What `extract(data, options)` of that module in `extractors` returns or raises."""
    child: _Child | None = getattr(_local, "child", None)
    if child is None or not child.is_usable():
        child = _local.child = _Child()
    seconds = min(BASE_SECONDS + _SECONDS_PER_MB * (len(data) >> 20), _MAX_SECONDS)
    answer = child.ask((extractor, data, _pickled(options), seconds), seconds)
    if isinstance(answer, Exception):
        raise answer
    return answer


class _Child:
    """Started afresh: a fork would inherit the run's locks, its threads' state and Hadoop's output stream."""

    def __init__(self) -> None:
        self._parent = os.getpid()
        self._socket, theirs = socket.socketpair()
        for end in (self._socket, theirs):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
            )
        self._answers = self._socket.makefile("rb")
        atexit.register(self._stop)
        if not self._answers.read(1):  # No file is to blame, and none may be skipped for it.
            raise ImportError(f"`{sys.executable} -m {__name__}` did not start; check the installation")

    def is_usable(self) -> bool:
        return self._parent == os.getpid() and self.process.poll() is None

    def ask(self, request: tuple[Any, ...], seconds: int) -> Any:
        try:
            if seconds != self._socket.gettimeout():
                self._socket.settimeout(seconds)
            self._socket.sendall(pickle.dumps(request))
            return pickle.load(self._answers)
        except BaseException as problem:
            self._stop()
            if isinstance(problem, TimeoutError):
                raise Refusal(f"reading it was stopped after {seconds} seconds; {_REMEDY}") from None
            if isinstance(problem, EOFError | OSError | pickle.UnpicklingError):
                status = self.process.returncode
                ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
                raise Refusal(f"its reader crashed or ran out of memory ({ending}); {_REMEDY}") from None
            raise

    def _stop(self) -> None:
        if self._parent == os.getpid():
            self.process.kill()
            self.process.wait()
            self._answers.close()
            self._socket.close()


def _serve(connection: socket.socket) -> None:
    """Until the parent has gone."""
    tune_process()  # PDFium frees each page's memory, and would spend a third of its time getting it back.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would leave the document in the current folder.
    ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
    connection.sendall(b"\n")
    requests = connection.makefile("rb")
    while requests.peek(1):
        extractor, data, pickled_options, seconds = pickle.load(requests)
        options = _unpickled(pickled_options)
        limit = max(options.max_document_mb, ReadOptions.max_document_mb) << 20
        memory = _MEMORY_BY_LIMIT * limit + _MEMORY_BY_SIZE * len(data)
        with suppress(ValueError, OSError):  # The system's own limit is lower, or it has no such thing.
            resource.setrlimit(resource.RLIMIT_AS, (memory, ceiling))
        signal.alarm(seconds + 5)  # Ends a hang that outlives the parent.
        connection.sendall(pickle.dumps(_answer(extractor, data, options)))
        signal.alarm(0)


def _answer(extractor: str, data: bytes, options: ReadOptions) -> Any:
    try:
        return import_module(f"improbable.readers.extractors.{extractor}").extract(data, options)
    except (Refusal, MemoryError, ImportError) as problem:
        return problem
    except BaseException as problem:  # A panic in Rust is no `Exception`, and libraries' errors may not pickle.
        return ValueError(str(problem) or type(problem).__name__)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
