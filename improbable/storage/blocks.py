"""What crosses Hadoop's shuffle. Its cost is by the line, so a line holds a block of rows whose keys hash alike:

    bucket <tab> tag <tab> size <tab> the rows in Arrow's format, compressed with zstd, in base64

Hadoop partitions by the bucket, and sorts by the bucket and then the tag, which puts a join's counts first.
"""

from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import batch_of, coalesce, codes_of, concat, sum_by
from improbable.arrays.encoded import decoded_batch, narrowed
from improbable.arrays.hashing import hash_strings
from improbable.arrays.sorting import run_starts
from improbable.runtime.parallel import fill
from improbable.storage.schemas import columns

COUNTS = columns(key=pa.string(), count=pa.int64())
COUNT_TAG, ROW_TAG = 0, 1
# How many bytes of rows are gathered before they are sent, or joined.
BATCH_BYTES = 32 << 20

# Hadoop holds several copies of a line, in a small heap.
_LINE_BYTES = 4 << 20


def buckets_of(rows: pa.RecordBatch, count: int) -> np.ndarray:
    """By the hash of the first column."""
    return ((hash_strings(rows.column(0)) >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)


def plain(rows: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """As rows travel: without dictionaries, since every block would need its own and compression saves as much."""
    return decoded_batch(rows, schema).cast(_without_dictionaries(schema))


def restored(rows: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """The inverse of `plain`."""
    return rows.cast(schema)


def gather(tagged: Iterable[dict[int, pa.RecordBatch]]) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Join the batches of each tag, so that blocks are not tiny where there are many buckets."""
    for run in fill(tagged, BATCH_BYTES, lambda batches: sum(each.nbytes for each in batches.values())):
        for tag in {tag for batches in run for tag in batches}:
            yield tag, concat([batches[tag] for batches in run if tag in batches])


def to_lines(rows: pa.RecordBatch, buckets: np.ndarray, tag: int = ROW_TAG) -> bytes:
    """Of plain rows."""
    if not len(rows):
        return b""
    buckets = narrowed(buckets)
    order = np.argsort(buckets, kind="stable")
    rows, buckets = rows.take(order), buckets.take(order)
    rows_in_line = max(1, _LINE_BYTES * len(rows) // rows.nbytes)
    codec, lines = pa.Codec("zstd", 1), []
    for first, stop in pairwise([*run_starts(buckets).tolist(), len(rows)]):
        for start in range(first, stop, rows_in_line):
            block = rows[start : min(start + rows_in_line, stop)].serialize()
            lines += [b"%d\t%d\t%d\t" % (buckets[first], tag, block.size), b2a_base64(codec.compress(block))]
    return b"".join(lines)


def read_buckets(lines: Iterable[bytes], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """All the rows of each bucket, plain."""
    for _, bucket in groupby(map(_fields_of, lines), lambda fields: fields[0]):
        yield concat(list(_blocks_in(bucket, schema)))


def read_joined(lines: Iterable[bytes], schema: pa.Schema) -> Iterator[tuple[pa.RecordBatch, pa.RecordBatch]]:
    """Batches of plain rows, each with its bucket's counts. Only the counts are held, summed as they grow."""
    for _, bucket in groupby(map(_fields_of, lines), lambda fields: fields[0]):
        counts = batch_of(COUNTS, [], [])
        for tag, tagged in groupby(bucket, lambda fields: int(fields[1])):
            if tag == COUNT_TAG:
                for more in coalesce(_blocks_in(tagged, COUNTS), BATCH_BYTES):
                    counts = _summed(concat([counts, more])) if len(counts) else more
            else:
                yield from ((counts, rows) for rows in coalesce(_blocks_in(tagged, schema), BATCH_BYTES))


def totals_of(keys: pa.Array, counts: pa.RecordBatch) -> np.ndarray:
    """For each of these distinct keys, the sum of its counts."""
    places = pc.index_in(counts["key"], keys).fill_null(len(keys)).to_numpy()
    return sum_by(places, counts["count"].to_numpy(), len(keys) + 1)[:-1]


def _summed(counts: pa.RecordBatch) -> pa.RecordBatch:
    codes, keys = codes_of(counts["key"])
    return batch_of(COUNTS, keys, sum_by(codes, counts["count"].to_numpy(), len(keys)))


def _fields_of(line: bytes) -> list[bytes]:
    return line.split(b"\t", 3)


def _blocks_in(lines: Iterable[list[bytes]], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    codec, travelling = pa.Codec("zstd"), _without_dictionaries(schema)
    for _, _, size, block in lines:
        yield pa.ipc.read_record_batch(codec.decompress(a2b_base64(block), int(size)), travelling)


def _without_dictionaries(schema: pa.Schema) -> pa.Schema:
    def spelled_out(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_fixed_size_list(kind) or pa.types.is_list(kind):
            return pa.list_(spelled_out(kind.value_type), getattr(kind, "list_size", -1))
        return kind.value_type if pa.types.is_dictionary(kind) else kind

    return pa.schema([field.with_type(spelled_out(field.type)) for field in schema])
