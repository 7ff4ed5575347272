"""One batch to a local file, in Arrow's own format, which is read by mapping it rather than by parsing."""

import os
from pathlib import Path

import pyarrow as pa


def write_batch(path: Path | str, batch: pa.RecordBatch) -> None:
    with pa.OSFile(os.fsencode(path), "wb") as file, pa.ipc.new_stream(file, batch.schema) as writer:
        writer.write_batch(batch)


def read_batch(path: Path | str) -> pa.RecordBatch:
    with pa.memory_map(os.fsencode(path)) as file:
        return pa.ipc.open_stream(file).read_next_batch()


def take_batch(path: Path) -> pa.RecordBatch:
    """Read it for the last time. Its space is free again as soon as the batch is dropped."""
    batch = read_batch(path)
    path.unlink()
    return batch
