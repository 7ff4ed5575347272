"""Streaming a file in blocks of whole lines, for the formats made of them. Lines end at LF, CRLF or CR."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from improbable.readers.binary_detection import check_start
from improbable.readers.decoding import StreamDecoder
from improbable.readers.file import STEP_BYTES, File
from improbable.readers.limits import too_large
from improbable.readers.options import ReadOptions
from improbable.readers.splits import Piece


def read_blocks(stream: BinaryIO, file: File) -> Iterator[bytes]:
    """The file or its split in UTF-8, about a step at a time."""
    if file.split:  # Only UTF-8 is split, and never within a line or the byte-order mark.
        stream.seek(file.split.start)
        return whole_lines(_blocks(stream, file.split.stop - file.split.start), file.options)
    return _decoded(stream, StreamDecoder(file.options.encoding), file.options)


def read_lines(stream: BinaryIO, file: File) -> Iterator[list[bytes]]:
    """Each block's lines, with their ends."""
    for block in read_blocks(stream, file):
        lines = split_lines(block)
        file.budget.spend_on_lines(len(lines))
        yield lines


def split_lines(block: bytes) -> list[bytes]:
    """With their ends. Looking for LF alone is several times as fast."""
    return block.splitlines(keepends=True) if b"\r" in block else io.BytesIO(block).readlines()


def line_pieces(
    stream: BinaryIO, options: ReadOptions, split_bytes: int, count: Callable[[bytes], int]
) -> Iterator[Piece]:
    """`count` tells how many records some whole lines hold."""
    start = len(codecs.BOM_UTF8) if stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8 else 0
    stream.seek(0)
    decoder = StreamDecoder(options.encoding)
    for block in _decoded(stream, decoder, options):
        if decoder.converted:
            raise ValueError("places in the converted text are not places in the file")
        for part in [block] if split_bytes >= STEP_BYTES else block.splitlines(keepends=True):
            yield Piece(start, start + len(part), count(part), len(part))
            start += len(part)


def whole_lines(blocks: Iterable[bytes], options: ReadOptions) -> Iterator[bytes]:
    """The same bytes, cut only at line ends. A line over the limit ends the file, as it may have no end."""
    unfinished: list[bytes] = []
    size = 0
    for block in filter(None, blocks):
        if unfinished and unfinished[-1].endswith(b"\r"):
            size = 0
            if not block.startswith(b"\n"):
                yield _joined(unfinished)
        if size + len(block) > options.max_document_bytes < size + len(block.splitlines()[0]):
            raise too_large(options)
        cut = block.rfind(b"\n") + 1
        cut = max(cut, block.rfind(b"\r", cut, -1) + 1)  # A CR at the very end may yet be followed by its LF.
        if cut:
            yield _joined(unfinished, memoryview(block)[:cut])
            size = 0
        if cut < len(block):
            unfinished.append(block[cut:])
            size += len(block) - cut
    if unfinished:
        yield _joined(unfinished)


def _decoded(stream: BinaryIO, decoder: StreamDecoder, options: ReadOptions) -> Iterator[bytes]:
    yield from map(decoder.lines, whole_lines(_checked(decoder.blocks(_blocks(stream))), options))


def _joined(unfinished: list[bytes], end: bytes | memoryview = b"") -> bytes:
    """Empties the list, so that a long line is not held twice."""
    lines = b"".join([*unfinished, end])
    unfinished.clear()
    return lines


def _blocks(stream: BinaryIO, size: int | None = None) -> Iterator[bytes]:
    if size is None:
        return iter(lambda: stream.read(STEP_BYTES), b"")
    return (stream.read(min(STEP_BYTES, size - done)) for done in range(0, size, STEP_BYTES))


def _checked(blocks: Iterable[bytes]) -> Iterator[bytes]:
    blocks = iter(blocks)
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    check_start(first)
    yield from chain([first], blocks)
