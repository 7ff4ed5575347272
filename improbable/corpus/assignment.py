"""What one task of PrepareFiles is given to do. On Hadoop it travels as a line of JSON."""

import io
import json
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import BinaryIO, NamedTuple, Self

from improbable.corpus.read_log import LogEntry
from improbable.errors import UserError
from improbable.readers.options import ReadOptions
from improbable.storage.disk import read_small
from improbable.storage.entry import Entry
from improbable.storage.files import filesystem, is_hdfs, read_bytes

_SMALL_BYTES = 1 << 16
_read_pack = lru_cache(maxsize=1)(read_bytes)


class Member(NamedTuple):
    """A file of the corpus, or one split of it."""

    name: str
    path: str
    size: int
    # As it was listed; empty for an uploaded copy, which cannot change.
    stamp: str = ""
    split: tuple[int, int, int] | None = None
    # Where it lies in the file at `path`, if that is a pack of many.
    offset: int | None = None
    # Why the driver could not open it to upload it.
    refusal: str = ""

    def open(self) -> BinaryIO:
        if self.refusal:
            raise OSError(self.refusal)
        if self._is_read_at_once():
            try:
                data, entry = read_small(self.path, self.size)
            except OSError:
                # Only a file that is still as it was listed may be skipped as unreadable.
                self._check_state(filesystem(self.path).stat(self.path))
                raise
            self._check_state(entry)
            return io.BytesIO(data)
        if self.offset is None:
            return filesystem(self.path).open(self.path)
        return io.BytesIO(_read_pack(self.path)[self.offset : self.offset + self.size])

    def check_unchanged(self) -> None:
        """After reading: what was read is then certain to be what was listed."""
        if self.stamp and not self._is_read_at_once():
            self._check_state(filesystem(self.path).stat(self.path))

    def _is_read_at_once(self) -> bool:
        return bool(self.stamp) and self.size < _SMALL_BYTES and not is_hdfs(self.path)

    def _check_state(self, entry: Entry | None) -> None:
        if not entry or entry.stamp != self.stamp:
            raise UserError(f"{self.path} changed while it was being read, so nothing was published. Run again.")


@dataclass(frozen=True)
class Assignment:
    members: list[Member]
    options: ReadOptions = field(default_factory=ReadOptions)
    span: str = "line"
    batch_bytes: int = 8 << 20
    # Parts that were prepared before, each with the names of its files that are unchanged.
    carried: dict[str, list[str]] = field(default_factory=dict)
    # On Hadoop: what the paths of the parts to write start with.
    stem: str = ""

    def to_line(self) -> str:
        return json.dumps({**vars(self), "options": asdict(self.options)})

    @classmethod
    def from_line(cls, line: str) -> Self:
        """A line of JSON, or simply the path of one file."""
        if not line.startswith("{"):
            return cls([Member(line.rpartition("/")[2], line, 0)])
        values = json.loads(line)
        members = [Member(*member) for member in values.pop("members")]
        return cls(members, ReadOptions(**values.pop("options")), **values)


class Prepared(NamedTuple):
    """What came of an assignment. On Hadoop it travels as JSON too."""

    parts: list[str]
    documents: int
    log: list[LogEntry]
