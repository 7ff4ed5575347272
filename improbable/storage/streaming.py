"""Rows as tab-separated lines on a stream, read and written megabytes at a time."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from improbable.storage import tsv

BLOCK_BYTES = 16 << 20


def write(stream: BinaryIO, batch: pa.RecordBatch) -> None:
    stream.writelines(tsv.encode(batch, tsv.HADOOP_ESCAPES))


def read_blocks(stream: BinaryIO) -> Iterator[bytes]:
    """Runs of whole lines."""
    while block := stream.read(BLOCK_BYTES):
        yield block if block.endswith(b"\n") else block + stream.readline().removesuffix(b"\n") + b"\n"


def read_inputs(stream: BinaryIO, schemas: Sequence[pa.Schema]) -> Iterator[pa.RecordBatch]:
    """The schemas come narrowest first, and each line is read by the widest that it fills."""
    for block in read_blocks(stream):
        lines = tsv.Lines.of(block)
        kinds = np.searchsorted([len(schema) for schema in schemas[1:]], lines.widths(), "right")
        for kind, schema in enumerate(schemas):
            chosen = lines.where(kinds == kind)
            if len(chosen):
                yield chosen.decode(schema)
