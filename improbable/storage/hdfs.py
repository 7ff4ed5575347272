"""HDFS over its own protocol, so that no JVM starts. The client reads HADOOP_CONF_DIR or HADOOP_HOME."""

import io
import os
import queue
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, BinaryIO, cast

import hdfs_native

from improbable.errors import UserError
from improbable.storage.entry import Entry

_BUFFER_BYTES = 1 << 20
_SECONDS_TO_ANSWER = 5
_JAVA_TRACE = re.compile(r"(\n|\\n\\tat ).*", re.DOTALL)


def connect(url: str) -> "Hdfs":
    # A client's threads do not survive a fork, so each process has its own.
    return _connect(re.sub(r"^(hdfs://[^/]*).*", r"\1", url, flags=re.DOTALL), os.getpid())


@cache
def _connect(root: str, process: int) -> "Hdfs":
    return Hdfs(root)


def check_answers(url: str) -> None:
    """The client retries for minutes, which suits a NameNode failing over in mid-run but not a user at the start."""
    outcome: queue.SimpleQueue[str] = queue.SimpleQueue()

    def ask() -> None:
        try:
            connect(url).stat(url)
            outcome.put("")
        except (RuntimeError, OSError) as error:
            outcome.put(str(error))

    threading.Thread(target=ask, daemon=True).start()
    try:
        problem = outcome.get(timeout=_SECONDS_TO_ANSWER)
    except queue.Empty:
        problem = f"no reply in {_SECONDS_TO_ANSWER} s"
    if problem:
        raise UserError(
            f"HDFS does not answer for {url} ({problem}). Start the cluster, and check that HADOOP_CONF_DIR or "
            "HADOOP_HOME leads to its configuration."
        )


class Hdfs:
    def __init__(self, root: str) -> None:
        self.root = root
        self.client: Any = _Refusals(hdfs_native.Client(None if root == "hdfs://" else root))

    def stat(self, path: str) -> Entry | None:
        try:
            return self._entry(self.client.get_file_info(self._bare(path)))._replace(path=path)
        except FileNotFoundError:
            return None

    def children(self, folder: str) -> Iterator[Entry]:
        try:
            yield from map(self._entry, self.client.list_status(self._bare(folder)))
        except FileNotFoundError:
            return

    def glob(self, folder: str, pattern: str) -> Iterator[Entry]:
        try:
            yield from map(self._entry, self.client.glob_status(self._bare(f"{folder}/{pattern}")))
        except FileNotFoundError:
            return

    def open(self, path: str) -> BinaryIO:
        return cast(BinaryIO, io.BufferedReader(_Reader(self.client.read(self._bare(path))), _BUFFER_BYTES))

    def create(self, path: str) -> BinaryIO:
        options = hdfs_native.WriteOptions()
        options.overwrite = True
        return cast(BinaryIO, _Writer(self.client.create(self._bare(path), options), self._bare(path)))

    def make_folder(self, path: str) -> None:
        self.client.mkdirs(self._bare(path), create_parent=True)

    def rename(self, source: str, destination: str) -> None:
        self.client.rename(self._bare(source), self._bare(destination), overwrite=True)

    def rename_unless_taken(self, source: str, destination: str) -> bool:
        try:
            self.client.rename(self._bare(source), self._bare(destination))
        except FileExistsError:
            return False
        return True

    def remove(self, path: str) -> None:
        self.client.delete(self._bare(path), recursive=True)

    def touch(self, path: str, milliseconds: int) -> None:
        self.client.set_times(self._bare(path), milliseconds, milliseconds)

    def _bare(self, url: str) -> str:
        return url.removeprefix(self.root)

    def _entry(self, status: Any) -> Entry:
        modified_ns = status.modification_time * 1_000_000
        identity = status.path if status.isdir else 0
        return Entry(self.root + status.path, status.isdir, status.length, modified_ns, modified_ns, identity)


@contextmanager
def _as_os_error(path: str) -> Iterator[None]:
    """The client raises RuntimeError for a denied permission, a quota or safe mode. A disk would raise OSError."""
    try:
        yield
    except RuntimeError as error:
        raise OSError(f"HDFS refused {path}: {_JAVA_TRACE.sub('', str(error))[:300]}") from None


class _Refusals:
    def __init__(self, client: hdfs_native.Client) -> None:
        self._client = client

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(path: str, *arguments: Any, **options: Any) -> Any:
            with _as_os_error(path):
                return getattr(self._client, method)(path, *arguments, **options)

        return call


class _Writer(io.RawIOBase):
    def __init__(self, writer: hdfs_native.FileWriter, path: str) -> None:
        self._writer, self._path = writer, path

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        with _as_os_error(self._path):
            return self._writer.write(data)

    def close(self) -> None:
        if not self.closed:
            super().close()
            with _as_os_error(self._path):
                self._writer.close()


class _Reader(io.RawIOBase):
    """The client's reader lacks `readinto`, which buffering needs."""

    def __init__(self, reader: hdfs_native.FileReader) -> None:
        self._reader, self._size, self._position = reader, len(reader), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readall(self) -> bytes:
        return self._next(self._size)

    def readinto(self, buffer: Any) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _next(self, most: int) -> bytes:
        size = min(most, self._size - self._position)
        data = self._reader.read_range(self._position, size) if size > 0 else b""
        self._position += len(data)
        return data
