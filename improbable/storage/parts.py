"""A stage's output is a list of parts, each an Arrow file of one batch. Tasks read them in chunks of neighbours."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import pyarrow as pa

from improbable.arrays.columns import concat
from improbable.arrays.encoded import decoded_batch
from improbable.runtime.parallel import fill
from improbable.storage import streaming
from improbable.storage.arrow_file import write_batch
from improbable.storage.files import filesystem, is_hdfs
from improbable.storage.shared_arrays import SharedArrays

ARROW_SUFFIX = ".arrow"
# How a part's name starts: if it holds whole documents, in the corpus's order; and if a shuffle has parted them.
BY_DOCUMENT, BY_KEY = "part", "bucket"


def read_part(path: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """`schema` is the part's columns, or the leading ones."""
    return (decoded_batch(batch, schema) for batch in read_encoded_part(path, schema))


def read_encoded_part(path: str, schema: pa.Schema, names: Sequence[str] = ()) -> Iterator[pa.RecordBatch]:
    """All the schema's columns, or only those named."""
    names = names or schema.names
    if path.endswith(ARROW_SUFFIX):
        yield SharedArrays().read(path, names).select(names)
    else:
        # In format 1, Hadoop's parts were tab-separated text.
        with filesystem(path).open(path) as file:
            yield from (batch.select(names) for batch in streaming.read_inputs(file, [schema]))


def write_part(path: str, batch: pa.RecordBatch) -> None:
    """A part that points at no other."""
    if is_hdfs(path):
        # Flat arrays can be fetched singly, whereas Arrow reads all of a file's dictionaries with any column.
        SharedArrays().write(path, batch)
    else:
        write_batch(path, batch)


def by_stage(parts: Sequence[str]) -> list[list[str]]:
    """Runs of neighbours that come from one stage, as their folders' names tell."""
    return [list(alike) for _, alike in groupby(parts, lambda part: part.split("/")[-2].partition("-")[0])]


def chunks_of(parts: Sequence[str], most_bytes: int, weigh: Callable[[str], int]) -> list[list[str]]:
    """Small neighbours go together, as they would cost more to handle than to compute on."""
    return [chunk for alike in by_stage(parts) for chunk in fill(alike, most_bytes, weigh)]


def column_names(schemas: Sequence[pa.Schema]) -> list[str]:
    return [name for schema in schemas for name in schema.names]


def read_chunk(
    chunk: Sequence[str], schemas: Sequence[pa.Schema], arrays: SharedArrays, may_be_encoded: bool = False
) -> pa.RecordBatch:
    """As one batch, in the first of the schemas whose columns it has."""
    batches = [arrays.read(part, column_names(schemas)) for part in chunk]
    schema = next(schema for schema in schemas if set(schema.names) <= set(batches[0].schema.names))
    if may_be_encoded and len(batches) == 1:
        return batches[0].select(schema.names)
    return concat([decoded_batch(batch, schema) for batch in batches])
