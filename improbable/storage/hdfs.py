"""HDFS over its own protocol, so that no JVM starts."""

import io
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO, cast

import hdfs_native

from improbable.errors import UserError
from improbable.storage.entry import Entry
from improbable.storage.hdfs_streams import Reader, Writer, as_os_error
from improbable.storage.namenodes import client_settings, open_client

_BUFFER_BYTES = 1 << 20
# By root and process, since a client's threads do not survive a fork.
_connections: dict[tuple[str, int], Hdfs] = {}


def connect(url: str) -> Hdfs:
    root = re.sub(r"^(hdfs://[^/]*).*", r"\1", url, flags=re.DOTALL)
    if (key := (root, os.getpid())) not in _connections:
        try:
            _connections[key] = Hdfs(root)
        except OSError as error:
            raise UserError(
                f"HDFS does not answer for {url} ({error}). Start the cluster, and check that HADOOP_CONF_DIR or "
                "HADOOP_HOME leads to its configuration. With Kerberos, run kinit first."
            ) from None
    return _connections[key]


def roots_in_use() -> list[str]:
    return sorted({root for root, _ in _connections})


class Hdfs:
    def __init__(self, root: str) -> None:
        settings = client_settings()
        self.root = root
        # Twice what the client gives a DataNode, so that it can first try to recover by itself. 0 means for ever.
        self._write_timeout = 2 * int(settings.get("dfs.client.socket-timeout", 60_000)) / 1000 or threading.TIMEOUT_MAX
        self._native = open_client(root, settings)
        self.client: Any = _OsErrorClient(self._native)

    def stat(self, path: str) -> Entry | None:
        try:
            return self._entry(self.client.get_file_info(self._bare(path)))._replace(path=path)
        except FileNotFoundError:
            return None

    def children(self, folder: str) -> Iterator[Entry]:
        # Unlike a glob, a listing is fetched as it is read, so its errors come after `client` has returned.
        with suppress(FileNotFoundError), as_os_error(folder):
            yield from map(self._entry, self._native.list_status(self._bare(folder)))

    def glob(self, folder: str, pattern: str) -> Iterator[Entry]:
        with suppress(FileNotFoundError):
            yield from map(self._entry, self.client.glob_status(self._bare(f"{folder}/{pattern}")))

    def open(self, path: str) -> BinaryIO:
        return cast(BinaryIO, io.BufferedReader(Reader(self.client.read(self._bare(path)), path), _BUFFER_BYTES))

    def create(self, path: str, mode: int = 0o666) -> BinaryIO:
        return cast(BinaryIO, Writer(self._native, self._bare(path), mode, self._write_timeout))

    def make_folder(self, path: str, mode: int = 0o777) -> None:
        self.client.mkdirs(self._bare(path), mode, create_parent=True)

    def set_mode(self, path: str, mode: int) -> None:
        self.client.set_permission(self._bare(path), mode)

    def set_group(self, path: str, group: int | str) -> None:
        self.client.set_owner(self._bare(path), group=group)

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
        entry = Entry(self.root + status.path, status.isdir, status.length, modified_ns, modified_ns, identity)
        return entry._replace(mode=status.permission & 0o1777, group=status.group)


class _OsErrorClient:
    """The client, with its errors raised as `OSError`."""

    def __init__(self, client: hdfs_native.Client) -> None:
        self._client = client

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(path: str, *arguments: Any, **options: Any) -> Any:
            with as_os_error(path):
                return getattr(self._client, method)(path, *arguments, **options)

        return call
