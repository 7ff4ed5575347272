"""The local file system."""

import errno
import fcntl
import io
import os
import shutil
import signal
import stat
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from improbable.storage.entry import Entry, stamp_of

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
            if is_link:  # It leads into a closed folder. Whoever opens it is told so.
                return Entry(path, False, 0, 0, 0, 0, is_link)
            raise
        return _entry(path, status, is_link)

    def children(self, folder: str) -> Iterator[Entry]:
        """In order, so that their entries lie in memory as each later pass over a corpus meets them."""
        if not Path(folder).is_dir():
            return
        descriptor, prefix = os.open(folder, os.O_RDONLY), f"{folder.removesuffix('/')}/"
        try:
            for name in sorted(os.listdir(descriptor)):  # noqa: PTH208 - as in `stat`
                path = prefix + name
                try:
                    status = os.stat(name, dir_fd=descriptor, follow_symlinks=False)
                    entry = self.stat(path, True) if stat.S_ISLNK(status.st_mode) else _entry(path, status, False)
                except OSError:  # It has gone, or else the error must name its whole path.
                    entry = self.stat(path)
                if entry:
                    yield entry
        finally:
            os.close(descriptor)

    def glob(self, folder: str, pattern: str) -> Iterator[Entry]:
        """With the folders on the way that may not be listed, which `Path.glob` passes over in silence."""
        root, steps = Path(folder or "/"), pattern.split("/")
        on_the_way = (path for count in range(1, len(steps)) for path in root.glob("/".join(steps[:count])))
        below = root.glob("/".join([*steps[: steps.index("**") + 1], "*/"])) if "**" in steps else ()
        closed = {path for path in chain(on_the_way, below) if _is_closed(path)}
        for path in chain(closed, (path for path in root.glob(pattern) if path.parent not in closed)):
            if entry := self.stat(str(path), path.is_symlink()):
                yield entry

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb", _BUFFER_BYTES)  # noqa: PTH123 - as in `stat`

    def create(self, path: str) -> BinaryIO:
        return Path(path).open("wb")

    def make_folder(self, path: str) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)

    def rename(self, source: str, destination: str) -> None:
        Path(source).replace(destination)

    def set_mode(self, path: str, mode: int) -> None:
        Path(path).chmod(mode)

    def set_group(self, path: str, group: int | str) -> None:
        os.chown(path, -1, int(group))

    def remove(self, path: str) -> None:
        if Path(path).is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            Path(path).unlink(missing_ok=True)


def read_small(path: str, size: int) -> tuple[bytes, str]:
    """A local file that should be of this size, and its stamp once read, in half the system calls of `open`."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        data = os.read(descriptor, size + 1)
        if len(data) != size:
            data += io.FileIO(descriptor, closefd=False).readall()
        status = os.fstat(descriptor)
        return data, stamp_of(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
    finally:
        os.close(descriptor)


def is_open_for_writing(path: str) -> bool | None:
    """None where that cannot be told. Linux refuses a file's owner a read lease while any process may write to it."""
    if not hasattr(fcntl, "F_SETLEASE"):
        return None
    with Path(path).open("rb") as file:
        try:
            # A writer that comes during the lease sets off a signal. This one is ignored.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return True if error.errno == errno.EAGAIN else None
    return False


def _is_closed(path: Path) -> bool:
    return os.path.isdir(path) and not os.access(path, os.R_OK | os.X_OK)  # noqa: PTH112 - Path's may raise


def _entry(path: str, status: os.stat_result, is_link: bool) -> Entry | None:
    mode, inode, device, _, _, group, size = status[:7]
    is_folder = not stat.S_ISREG(mode)
    if is_folder and not stat.S_ISDIR(mode):
        return None
    identity = (device, inode) if is_folder else inode
    fields = path, is_folder, size, status.st_mtime_ns, status.st_ctime_ns, identity, is_link, mode & 0o7777, group
    return tuple.__new__(Entry, fields)  # In half the time of `Entry(*fields)`.
