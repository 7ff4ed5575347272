"""Files on HDFS as Python's binary streams, with errors as a disk would raise them."""

import io
import os
import re
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any

import hdfs_native
from hdfs_native.error import HdfsError

_JAVA_TRACE = re.compile(r"(\n|\\n\\tat ).*", re.DOTALL)
_CHUNK_BYTES = 1 << 20
# More than the client sends before it learns that a block's DataNodes have refused it: 200 packets of 64 kB.
_KEPT_BYTES = 16 << 20
# By default the NameNode gives up on a DataNode after ten and a half minutes.
_SECONDS_UNTIL_NOTICED = 12 * 60
_SECONDS_BEFORE_REREADS = (0, 1, 4)


@contextmanager
def as_os_error(path: str) -> Iterator[None]:
    """A denied permission, a full quota or safe mode, without its Java trace."""
    try:
        yield
    except (HdfsError, PermissionError) as error:
        raise OSError(f"HDFS refused {path}: {_JAVA_TRACE.sub('', str(error))[:300]}") from None


class Writer(io.RawIOBase):
    """A new file, which survives the loss of a DataNode.

    For ten minutes after one dies, the NameNode still gives it blocks. Hadoop's client then asks for other nodes, but
    hdfs-native fails. So this keeps the last bytes written, and writes the file again: in the end as a single replica,
    which needs only one live node, and which the NameNode then copies.
    """

    def __init__(self, client: hdfs_native.Client, path: str, mode: int, timeout: float) -> None:
        self._client, self._path, self._mode, self._timeout = client, path, mode, timeout
        self._unsent = bytearray()
        self._kept: deque[bytes] = deque()
        self._kept_from = self._size = 0
        self._attempts = self._replications()
        self._replication_to_restore: int | None = None
        self._writer: hdfs_native.FileWriter | None = None
        with as_os_error(path):
            self._writer = self._create(None)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        view = memoryview(data)
        view = view.cast("B") if view.nbytes else memoryview(b"")
        for start in range(0, len(view), _CHUNK_BYTES):
            self._unsent += view[start : start + _CHUNK_BYTES]
            if len(self._unsent) >= _CHUNK_BYTES:
                self._send(then_close=False)
        return len(view)

    def close(self) -> None:
        super().close()
        if self._writer:
            self._send(then_close=True)
            self._writer = None
            self._kept.clear()
            if self._replication_to_restore:
                with as_os_error(self._path):
                    self._client.set_replication(self._path, self._replication_to_restore)

    def _create(self, replication: int | None) -> hdfs_native.FileWriter:
        options = hdfs_native.WriteOptions(replication=replication, permission=self._mode, overwrite=True)
        return self._client.create(self._path, options)

    def _send(self, then_close: bool) -> None:
        """After a failure there is no writer, so closing cannot pass a short file off as whole."""
        writer, self._writer = self._writer, None
        if not writer:
            raise OSError(f"{self._path} is no longer open")
        self._kept.append(chunk := bytes(self._unsent))
        self._size += len(chunk)
        self._unsent.clear()
        with as_os_error(self._path):
            try:
                self._write_in_time(writer, chunk, then_close)
            except (HdfsError, OSError) as error:
                writer = self._write_again(error, then_close)
        self._writer = writer
        while self._size - self._kept_from - len(self._kept[0]) >= _KEPT_BYTES:
            self._kept_from += len(self._kept.popleft())

    def _write_in_time(self, writer: hdfs_native.FileWriter, chunk: bytes, then_close: bool) -> None:
        """On a thread that can be left behind, since the client may deadlock if a DataNode fails while it is busy."""
        outcome: Future[None] = Future()

        def write() -> None:
            try:
                writer.write(chunk)
                if then_close:
                    writer.close()
                outcome.set_result(None)
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=write, daemon=True).start()
        if not wait([outcome], self._timeout).done:
            raise TimeoutError(f"HDFS took nothing for {self._path} in {self._timeout:.0f} s")
        outcome.result()

    def _write_again(self, error: Exception, then_close: bool) -> hdfs_native.FileWriter:
        if _is_refusal(error) or (status := self._client.get_file_info(self._path)).length < self._kept_from:
            raise error
        self._replication_to_restore = self._replication_to_restore or status.replication
        self._client.rename(self._path, broken := f"{self._path}.broken", overwrite=True)
        try:
            for replication in self._attempts:
                try:
                    writer = self._create(replication)
                    for chunk in self._written_so_far(broken):
                        self._write_in_time(writer, chunk, then_close=False)
                    self._write_in_time(writer, b"", then_close)
                    return writer
                except (HdfsError, OSError) as again:
                    if _is_refusal(again):
                        raise
            raise error
        finally:
            self._client.delete(broken)

    def _replications(self) -> Iterator[int | None]:
        """For each attempt to write the file again. None is the site's."""
        deadline = time.monotonic() + _SECONDS_UNTIL_NOTICED
        yield from [None] * 2 + [1] * 30
        # Each block of a large file may be given to the dead node. Its earlier ones show that others can be reached.
        while self._kept_from and time.monotonic() < deadline:
            time.sleep(1)
            yield 1

    def _written_so_far(self, broken: str) -> Iterator[bytes]:
        if self._kept_from:
            reader = self._client.read(broken)
            for start in range(0, self._kept_from, _KEPT_BYTES):
                yield reader.read_range(start, min(_KEPT_BYTES, self._kept_from - start))
        yield from self._kept


def _is_refusal(error: Exception) -> bool:
    """The NameNode's own word, such as a full quota, which no other DataNode would change."""
    return "org.apache.hadoop" in str(error)


class Reader(io.RawIOBase):
    """The client's reader lacks `readinto`, which buffering needs."""

    def __init__(self, reader: hdfs_native.FileReader, path: str) -> None:
        self._reader, self._path, self._size, self._position = reader, path, len(reader), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        return self._next(self._size if size < 0 else size)

    def readall(self) -> bytes:
        return self._next(self._size)

    def readinto(self, buffer: Any) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _next(self, most: int) -> bytes:
        size = min(most, self._size - self._position)
        with as_os_error(self._path):
            data = self._read_range(size) if size > 0 else b""
        self._position += len(data)
        return data

    def _read_range(self, size: int) -> bytes:
        """The client gives up on a sound DataNode after one failed connection, where Hadoop's own tries again."""
        for pause in _SECONDS_BEFORE_REREADS:
            try:
                return self._reader.read_range(self._position, size)
            except HdfsError as error:
                if "All DataNodes failed" not in str(error):
                    raise
            time.sleep(pause)
        return self._reader.read_range(self._position, size)
