"""Hadoop Streaming's lines, read and written megabytes at a time."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import coded, codes_of, sum_by
from improbable.storage import tsv

BLOCK_BYTES = 16 << 20

# The second column of a join's shuffle, by which a key's counts sort before its rows.
_COUNT, _ROW = "0", "1"


def write(stream: BinaryIO, batch: pa.RecordBatch) -> None:
    stream.writelines(tsv.encode(batch, tsv.HADOOP_ESCAPES))


def write_keyed(stream: BinaryIO, counts: pa.RecordBatch | None, rows: pa.RecordBatch | None) -> None:
    for tag, batch in ((_COUNT, counts), (_ROW, rows)):
        if batch is not None:
            write(stream, batch.add_column(1, "tag", coded(np.zeros(len(batch), np.int32), pa.array([tag]))))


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


def read_groups(stream: BinaryIO, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Batches of sorted lines that never part two lines with one key."""
    held: list[bytes] = []
    held_key = b""
    for block in read_blocks(stream):
        last_line = block.rfind(b"\n", 0, -1) + 1
        last_key = block[last_line : block.index(b"\t", last_line) + 1]
        if last_key != held_key:
            last_group = 0 if block.startswith(last_key) else block.index(b"\n" + last_key) + 1
            if whole_groups := b"".join([*held, block[:last_group]]):
                yield tsv.Lines.of(whole_groups).decode(schema)
            held, held_key, block = [], last_key, block[last_group:]
        held.append(block)
    if held:
        yield tsv.Lines.of(b"".join(held)).decode(schema)


def read_joined(stream: BinaryIO, schema: pa.Schema) -> Iterator[tuple[np.ndarray, pa.RecordBatch]]:
    """Rows with their keys' totals. Only the last key's total is carried from block to block."""
    last_key, last_total = None, 0
    for block in read_blocks(stream):
        lines = tsv.Lines.of(block)
        codes, keys = codes_of(lines.field(0, pa.string()))
        is_count = pc.equal(lines.field(1, pa.string()), _COUNT).to_numpy(zero_copy_only=False)
        totals = sum_by(codes[is_count], lines.where(is_count).field(2, pa.int64()).to_numpy(), len(keys))
        if keys[0].as_py() == last_key:
            totals[0] += last_total
        last_key, last_total = keys[-1].as_py(), totals[-1]
        if not is_count.all():
            rows = lines.where(~is_count)
            values = [rows.field(place, kind) for place, kind in enumerate(schema.types[1:], start=2)]
            used, codes = np.unique(codes[~is_count], return_inverse=True)
            yield totals[used], pa.record_batch([coded(codes, keys.take(used)), *values], schema=schema)
