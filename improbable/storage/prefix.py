"""The first bytes of a file, as a stream of their own: what a growing file held when it was listed."""

import io
import os
from typing import Any, BinaryIO, cast

_BUFFER_BYTES = 1 << 16


def prefix_of(stream: BinaryIO, size: int) -> BinaryIO:
    return cast(BinaryIO, io.BufferedReader(_Prefix(stream, size), _BUFFER_BYTES))


class _Prefix(io.RawIOBase):
    def __init__(self, stream: Any, size: int) -> None:
        self._stream, self._size = stream, size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return int(self._stream.seek(offset + (0, self._stream.tell(), self._size)[whence]))

    def readinto(self, buffer: Any) -> int:
        return int(self._stream.readinto(memoryview(buffer)[: max(self._size - self._stream.tell(), 0)]))

    def close(self) -> None:
        self._stream.close()
        super().close()
