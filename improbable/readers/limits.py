"""Bounds on one document's size, and on how far one file may expand."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, BinaryIO, cast

from improbable.readers.options import ReadOptions

# Prose shrinks to a third or so and repetitive exports to a fiftieth; deflate's endless zeros shrink to a thousandth.
_MAX_RATIO = 200
_CHUNK_BYTES = 1 << 20
_SMALL_BYTES = 1 << 15

ENCRYPTED = "it is encrypted; save a copy without its password, or leave it out with --exclude"


class Refusal(Exception):
    """A cause and the next move, raised where the file and record are not known."""


def too_large(options: ReadOptions) -> Refusal:
    return Refusal(
        f"it is larger than the limit of {options.max_document_mb} MB on one document; "
        "divide it, or raise --max-document-mb"
    )


def read_whole(stream: BinaryIO, options: ReadOptions) -> bytes:
    """A stream that is one document, read no further than the limit."""
    if stream.seekable():
        if len(start := stream.read(_SMALL_BYTES)) < _SMALL_BYTES:  # Most files; measuring one costs as much again.
            return start
        size = stream.seek(0, io.SEEK_END)
        if size > options.max_document_bytes:
            raise too_large(options)
        stream.seek(0)
        return stream.read(size)
    return read_at_most(stream, options.max_document_bytes, options)


def read_at_most(stream: IO[bytes], limit: int, options: ReadOptions) -> bytes:
    chunks = []
    while chunk := stream.read(_CHUNK_BYTES):
        chunks.append(chunk)
        limit -= len(chunk)
        if limit < 0:
            raise too_large(options)
    return b"".join(chunks)


class DecompressionBudget:
    """The bytes that one file of the corpus may unpack to, over all its layers and members.

    The limit on a document cannot stop an archive that holds small documents without end; this does.
    """

    __slots__ = ("_left", "_reached", "_stream")

    def __init__(self, stream: BinaryIO, options: ReadOptions) -> None:
        self._stream, self._reached = stream, 0
        self._left = 2 * max(options.max_document_mb, ReadOptions.max_document_mb) << 20

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:  # More is earned by each packed byte read so far, so an endless file fails early on.
            reached = max(self._stream.tell(), self._reached)
            self._left += _MAX_RATIO * (reached - self._reached)
            self._reached = reached
        if self._left < 0:
            raise Refusal(
                f"it expands to over {_MAX_RATIO} times its size; "
                "if that is meant, unpack it first or raise --max-document-mb"
            )

    def spend_on_lines(self, count: int) -> None:
        """Endless short lines take far longer than their size suggests. A line for each packed byte is let pass."""
        self.spend(_MAX_RATIO * count)

    @property
    def spent(self) -> bool:
        return self._left < 0

    def meter(self, unpacked: IO[bytes]) -> BinaryIO:
        """The same bytes, paid for as they are read. Only a short stream can seek; a long one is a `Metered`."""
        start = unpacked.read(_CHUNK_BYTES)
        self.spend(len(start))
        return io.BytesIO(start) if len(start) < _CHUNK_BYTES else cast(BinaryIO, Metered(start, unpacked, self))


class Metered(io.BufferedIOBase):
    """An unpacked stream whose `start` has been read already."""

    def __init__(self, start: bytes, rest: IO[bytes], budget: DecompressionBudget) -> None:
        self.start, self._rest, self._budget = start, rest, budget
        self._unread = io.BytesIO(start)

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            raise io.UnsupportedOperation("an unpacked stream is read in parts, since it may have no end")
        data = self._unread.read(size)
        more = self._rest.read(size - len(data))
        self._budget.spend(len(more))
        return data + more


@contextmanager
def seekable(stream: BinaryIO) -> Iterator[IO[bytes]]:
    """For the formats that keep their index at the end, when they lie inside something packed."""
    if stream.seekable():
        yield stream
        return
    import shutil
    import tempfile

    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy, _CHUNK_BYTES)
        copy.seek(0)
        yield copy
