"""Picking lines out of a tab-separated part without decoding the rest, or even reading it if it is in order."""

from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from improbable.storage import streaming
from improbable.storage.tsv import HADOOP_ESCAPES

_PROBE_BYTES = 1 << 15
_ESCAPES = str.maketrans(HADOOP_ESCAPES)

# From a line's first field to what the lines ascend by.
Order = Callable[[bytes], Any]


def field_of(value: str) -> bytes:
    return value.translate(_ESCAPES).encode()


def bisect_lines(file: BinaryIO, size: int, field: bytes, order: Order = bytes) -> bytes:
    """The lines that start with this field."""
    low, high, goal = 0, size, order(field)
    while high - low > _PROBE_BYTES:
        middle = (low + high) // 2
        found = _next_line(file, middle, high)
        if found and order(found[1]) < goal:
            low = found[0]
        else:
            high = middle
    read = bytearray(b"\n")
    for chunk in _chunks(file, low):
        read += chunk
        last_line = read.rfind(b"\n") + 1
        if (tab := read.find(b"\t", last_line)) < 0:
            last_line = read.rfind(b"\n", 0, last_line - 1) + 1
            tab = read.find(b"\t", last_line)
        if last_line and tab >= 0 and order(bytes(read[last_line:tab])) > goal:
            break
    opener = b"\n" + field + b"\t"
    if (first := read.find(opener)) < 0:
        return b""
    return bytes(read[first + 1 : read.index(b"\n", read.rfind(opener) + 1) + 1])


def scan_lines(file: BinaryIO, fields: list[bytes], column: int) -> bytes:
    """The lines that have one of these fields in this column, and perhaps a few that have it in a later one."""
    lines = []
    for block in streaming.read_blocks(file):
        block, starts = b"\n" + block, set()
        for field in fields:
            needle, at = (b"\t" if column else b"\n") + field + b"\t", -1
            while (at := block.find(needle, at + 1)) >= 0:
                starts.add(block.rfind(b"\n", 0, at + 1) + 1)
        lines += [block[start : block.index(b"\n", start) + 1] for start in sorted(starts)]
    return b"".join(lines)


def _next_line(file: BinaryIO, offset: int, limit: int) -> tuple[int, bytes] | None:
    """Where the first line after `offset` starts, if before `limit`, and its first field."""
    read = bytearray()
    for chunk in _chunks(file, offset):
        read += chunk
        start = read.find(b"\n") + 1
        if offset + (start or len(read)) >= limit:
            break
        if start and (tab := read.find(b"\t", start)) >= 0:
            return offset + start, bytes(read[start:tab])
    return None


def _chunks(file: BinaryIO, offset: int) -> Iterator[bytes]:
    """Small reads first. `read1` asks for no more than it is told to, where `read` would fill a large buffer."""
    file.seek(offset)
    size = _PROBE_BYTES
    while chunk := file.read1(size):  # type: ignore[attr-defined]
        yield chunk
        size = min(2 * size, streaming.BLOCK_BYTES)
