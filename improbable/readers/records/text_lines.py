"""Plain text: one document a line."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from improbable.readers.binary_detection import BINARY, ZEROS
from improbable.readers.decoding import to_utf8
from improbable.readers.file import STEP_BYTES, File, Item
from improbable.readers.gutenberg import strip_gutenberg
from improbable.readers.limits import read_whole
from improbable.readers.options import ReadOptions
from improbable.readers.plain_text import with_line_feeds, without_colour_codes
from improbable.readers.records.lines import line_pieces, read_blocks, whole_lines
from improbable.readers.records.tabulation import tabulate_texts
from improbable.readers.splits import Piece


def pieces(stream: BinaryIO, options: ReadOptions, split_bytes: int) -> Iterator[Piece]:
    if not options.strip_gutenberg:
        yield from line_pieces(stream, options, split_bytes, lambda block: len(_line_ends(_with_lf(block))))


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    record = file.first_record
    try:
        for block in _book_blocks(stream, file.options) if file.options.strip_gutenberg else read_blocks(stream, file):
            lines = _lines(without_colour_codes(_with_lf(block)))
            file.budget.spend_on_lines(len(lines))
            faults = {row: BINARY for row, line in enumerate(block.splitlines()) if ZEROS in line} if 0 in block else {}
            yield from tabulate_texts(file, record, lines, faults)
            record += len(lines)
    except Exception as problem:
        raise file.broken(record, problem) from problem


def _with_lf(block: bytes) -> bytes:
    block = with_line_feeds(block)
    return block if block.endswith(b"\n") else block + b"\n"


def _line_ends(block: bytes) -> np.ndarray:
    return np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))


def _lines(block: bytes) -> pa.Array:
    """Without their ends, and as yet unchecked."""
    ends = _line_ends(block)
    offsets = np.concatenate([[0], ends - np.arange(len(ends))], dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(ends), pa.py_buffer(offsets), pa.py_buffer(block.replace(b"\n", b"")))


def _book_blocks(stream: BinaryIO, options: ReadOptions) -> Iterator[bytes]:
    """Where the header ends and the licence starts can be seen only in the whole book."""
    book = strip_gutenberg(to_utf8(read_whole(stream, options), options.encoding).decode()).encode()
    return whole_lines((book[at : at + STEP_BYTES] for at in range(0, len(book), STEP_BYTES)), options)
