"""One batch to a file, in Arrow's IPC format. A local file is mapped rather than parsed. One on HDFS is compressed,
and only the wanted columns of it are fetched.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from improbable.storage.files import filesystem, is_hdfs

# Of a file's schema, the names of the columns to read.
Choice = Callable[[pa.Schema], list[str]]

# Arrow's random-access format starts with this, and its stream format does not.
_MAGIC = b"ARROW1"


def write_batch(path: Path | str, batch: pa.RecordBatch) -> None:
    if is_hdfs(str(path)):
        with filesystem(str(path)).create(str(path)) as file:
            file.write(compressed(batch))
    else:
        with pa.OSFile(os.fsencode(path), "wb") as file, pa.ipc.new_stream(file, batch.schema) as writer:
            writer.write_batch(batch)


def compressed(batch: pa.RecordBatch) -> bytes:
    options = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1), use_threads=False)
    with pa.ipc.new_file(content := pa.BufferOutputStream(), batch.schema, options=options) as writer:
        writer.write_batch(batch)
    return bytes(content.getvalue())


def read_batch(path: Path | str, choose: Choice | None = None) -> pa.RecordBatch:
    """At least the chosen columns. Either kind of file reads in either place, as an output folder may be moved."""
    file: Any
    if is_hdfs(str(path)):
        with filesystem(str(path)).open(str(path)) as file:
            # A buffer would fetch the neighbouring columns too.
            return _read(file.raw, choose)
    with pa.memory_map(os.fsencode(path)) as file:
        return _read(file, choose)


def take_batch(path: Path) -> pa.RecordBatch:
    """Read it for the last time. Its space is free again as soon as the batch is dropped."""
    batch = read_batch(path)
    path.unlink()
    return batch


def _read(file: Any, choose: Choice | None) -> pa.RecordBatch:
    has_random_access = file.read(len(_MAGIC)) == _MAGIC
    file.seek(0)
    if not has_random_access:
        return pa.ipc.open_stream(file).read_next_batch()
    options = pa.ipc.IpcReadOptions(use_threads=False)
    if choose:
        schema = pa.ipc.open_file(file, options=options).schema
        options.included_fields = sorted(set(map(schema.get_field_index, choose(schema))))
    return pa.ipc.open_file(file, options=options).get_batch(0)
