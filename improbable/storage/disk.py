"""The local file system."""

import errno
import io
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from improbable.storage.entry import Entry

_BUFFER_BYTES = 1 << 16
_LEADS_NOWHERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


class Disk:
    def stat(self, path: str, is_link: bool = False) -> Entry | None:
        """None also for a pipe or a device."""
        try:
            status = os.stat(path)  # noqa: PTH116 - this runs for every file of the corpus, and Path is slow
        except OSError as error:
            if error.errno in _LEADS_NOWHERE:
                return Entry(path, False, 0, 0, 0, None, is_link) if is_link else None
            raise
        return _entry(path, status, is_link)

    def children(self, folder: str) -> Iterator[Entry]:
        if Path(folder).is_dir():
            with os.scandir(folder) as entries:
                yield from filter(None, (self.stat(entry.path, entry.is_symlink()) for entry in entries))

    def glob(self, folder: str, pattern: str) -> Iterator[Entry]:
        return filter(None, (self.stat(str(path)) for path in Path(folder or "/").glob(pattern)))

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb", _BUFFER_BYTES)  # noqa: PTH123 - as in `stat`

    def create(self, path: str) -> BinaryIO:
        return Path(path).open("wb")

    def make_folder(self, path: str) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)

    def rename(self, source: str, destination: str) -> None:
        Path(source).replace(destination)

    def remove(self, path: str) -> None:
        if Path(path).is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            Path(path).unlink(missing_ok=True)


def read_small(path: str, size: int) -> tuple[bytes, Entry | None]:
    """A local file that should be of this size, and its state once read, in half the system calls of `open`."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        data = os.read(descriptor, size + 1)
        if len(data) != size:
            data += io.FileIO(descriptor, closefd=False).readall()
        return data, _entry(path, os.fstat(descriptor), False)
    finally:
        os.close(descriptor)


def _entry(path: str, status: os.stat_result, is_link: bool) -> Entry | None:
    is_file = stat.S_ISREG(status.st_mode)
    if not is_file and not stat.S_ISDIR(status.st_mode):
        return None
    identity = status.st_ino if is_file else (status.st_dev, status.st_ino)
    return Entry._make((path, not is_file, status.st_size, status.st_mtime_ns, status.st_ctime_ns, identity, is_link))
