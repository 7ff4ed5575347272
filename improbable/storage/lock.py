"""One run at a time in an output folder. The lock goes when its run does, however that ends."""

import fcntl
import hashlib
import os
import secrets
import socket
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from improbable.errors import FolderInUseError
from improbable.storage.files import is_hdfs, read_bytes
from improbable.storage.workspace import Workspace

_HEARTBEAT_SECONDS = 15
_SILENCE_SECONDS = 120


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    path = workspace.path("lock")
    if not is_hdfs(path):
        with _kernel_lock(Path(path), workspace):
            yield
        return
    # HDFS has no locks. Runs on this machine meet at a local one, and other machines watch a heartbeat.
    name = hashlib.sha256(path.encode()).hexdigest()[:16]
    local = Path(tempfile.gettempdir(), f"improbable-{os.getuid()}-{name}.lock")
    with _kernel_lock(local, workspace) as file:
        # A host's name does not tell who shares the local lock, since containers can share one. Its content does.
        if not (token := file.read()):
            file.write(token := secrets.token_hex().encode())
        with _heartbeat_lock(path, f"{socket.gethostname()}:{token.decode()}", workspace):
            yield


@contextmanager
def _kernel_lock(path: Path, workspace: Workspace) -> Iterator[BinaryIO]:
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "r+b", buffering=0) as file:
        try:
            # Unlike flock, this lock does not pass to forked children.
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError, PermissionError:
            raise _in_use(workspace, "") from None
        yield file


@contextmanager
def _heartbeat_lock(path: str, holder: str, workspace: Workspace) -> Iterator[None]:
    from improbable.storage.hdfs import connect

    hdfs = connect(path)
    if found := hdfs.stat(path):
        # A holder that shares our local lock is dead, or we would not have got that.
        other = read_bytes(path).decode()
        if other != holder and time.time() - found.modified_ns / 1e9 < _SILENCE_SECONDS:
            raise _in_use(workspace, f" on {other.partition(':')[0]}")
        hdfs.remove(path)
    draft = workspace.new_path("lock")
    with hdfs.create(draft) as file:
        file.write(holder.encode())
    if not hdfs.rename_unless_taken(draft, path):
        raise _in_use(workspace, " on another machine")
    released = threading.Event()

    def beat() -> None:
        while not released.wait(_HEARTBEAT_SECONDS):
            with suppress(OSError):
                hdfs.touch(path, time.time_ns() // 1_000_000)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        released.set()
        hdfs.remove(path)


def _in_use(workspace: Workspace, where: str) -> FolderInUseError:
    return FolderInUseError(
        f"Another run{where} holds {workspace.output_dir}. Let it finish, or use another --output-dir."
    )
