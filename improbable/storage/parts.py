"""A stage's output is a list of part files: Arrow on the embedded engine, tab-separated text on Hadoop."""

from collections.abc import Iterator

import pyarrow as pa

from improbable.arrays.encoded import decoded_batch
from improbable.storage import streaming
from improbable.storage.arrow_file import write_batch
from improbable.storage.files import filesystem
from improbable.storage.shared_arrays import SharedArrays

ARROW_SUFFIX = ".arrow"


def read_part(path: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """`schema` is the part's columns, or the leading ones."""
    return (decoded_batch(batch, schema) for batch in read_encoded_part(path, schema))


def read_encoded_part(path: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    if path.endswith(ARROW_SUFFIX):
        yield SharedArrays().read(path).select(schema.names)
    else:
        with filesystem(path).open(path) as file:
            yield from streaming.read_inputs(file, [schema])


def write_part(path: str, batch: pa.RecordBatch) -> None:
    if path.endswith(ARROW_SUFFIX):
        write_batch(path, batch)
    else:
        with filesystem(path).create(path) as file:
            streaming.write(file, batch)
