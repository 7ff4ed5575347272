"""What one task of PrepareFiles is given to do. On Hadoop it travels as a line of JSON."""

import io
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import BinaryIO, NamedTuple, Self

from improbable.corpus.appends import sample_of
from improbable.corpus.read_log import LogEntry
from improbable.readers.options import ReadOptions
from improbable.storage.disk import read_small
from improbable.storage.files import filesystem, is_hdfs, read_bytes
from improbable.storage.prefix import prefix_of

_SMALL_BYTES = 1 << 16
_read_pack = lru_cache(maxsize=1)(read_bytes)


class Member(NamedTuple):
    """A file of the corpus, or one split of it."""

    name: str
    path: str
    size: int
    # As it was listed; empty for an uploaded copy, which cannot change.
    stamp: str = ""
    split: tuple[int, ...] | None = None
    # Where it lies in the file at `path`, if that is a pack of many.
    offset: int | None = None
    # Why the driver could not open it to upload it.
    refusal: str = ""
    # What an append would leave as it is. A file that has one is read only up to `size`.
    sample: str = ""

    @property
    def is_checked(self) -> bool:
        """Whether `open` fails if the file is not as it was listed. The driver checks the others after reading."""
        return not self.sample and self._is_read_at_once()

    def open(self) -> BinaryIO:
        if self.refusal:
            raise OSError(self.refusal)
        if self._is_read_at_once():
            data, stamp = read_small(self.path, self.size)
            if stamp != self.stamp and not self.sample:
                raise OSError("it changed while it was being read")
            return io.BytesIO(data[: self.size])
        if self.offset is not None:
            return io.BytesIO(_read_pack(self.path)[self.offset : self.offset + self.size])
        stream = filesystem(self.path).open(self.path)
        return prefix_of(stream, self.size) if self.sample else stream

    def sampled(self) -> Self:
        # A file that cannot be opened is the reader's to report.
        with suppress(OSError), filesystem(self.path).open(self.path) as stream:
            return self._replace(sample=sample_of(stream, self.size))
        return self

    def _is_read_at_once(self) -> bool:
        return bool(self.stamp) and self.size < _SMALL_BYTES and not is_hdfs(self.path)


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
