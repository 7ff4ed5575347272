"""Writing a Hadoop task's parts while it goes on computing.

Closing a file on HDFS often takes half a second: hdfs-native sleeps that long if the NameNode has yet to hear from a
DataNode. Most steps compute a part in a fraction of that.
"""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

import pyarrow as pa

from improbable.storage.arrow_file import compressed
from improbable.storage.files import filesystem
from improbable.storage.shared_arrays import SharedArrays

_AT_ONCE = 8


class PartWriter:
    """Any thread may call `write`. The parts are there only once `finish` has returned."""

    def __init__(self) -> None:
        self._pool, self._room = ThreadPoolExecutor(_AT_ONCE), threading.Semaphore(_AT_ONCE)
        self._writes: list[Future[None]] = []

    def write(self, path: str, batch: pa.RecordBatch, draft: str = "") -> None:
        """With a `draft` to write first, the part appears whole or not at all."""
        content = compressed(SharedArrays().as_stored(path, batch)[0])
        self._room.acquire()
        self._writes.append(self._pool.submit(self._store, path, content, draft))

    def finish(self) -> None:
        for write in self._writes:
            write.result()

    def _store(self, path: str, content: bytes, draft: str) -> None:
        try:
            with filesystem(path).create(draft or path) as file:
                file.write(content)
            if draft:
                filesystem(path).rename(draft, path)
        finally:
            self._room.release()
