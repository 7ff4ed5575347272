"""A join on Hadoop that leaves its rows in their parts, as the embedded engine's does.

1. A mapper stores each chunk's rows, and sends its counts and a request for each distinct key of the rows. A reducer
   gets a bucket's counts first, by the secondary sort, and answers the requests as they stream past.
2. The answers are shuffled by chunk, and a reducer puts each chunk's rows together with their totals.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import batch_of, coalesce, codes_of
from improbable.runtime.parallel import in_threads
from improbable.storage import blocks
from improbable.storage.part_writer import PartWriter
from improbable.storage.parts import ARROW_SUFFIX
from improbable.storage.schemas import columns
from improbable.storage.shared_arrays import SharedArrays
from jobs.base.task_io import THREADS, attempt_name

# `place` is the key's, in the dictionary of the chunk's rows.
REQUESTS = columns(key=pa.string(), chunk=pa.int32(), place=pa.int32())
ANSWERS = columns(chunk=pa.int32(), place=pa.int32(), total=pa.int64())

_CHUNKS_IN_BUCKET = 8


def request_totals(writer: PartWriter, stem: str, chunk: int, rows: pa.RecordBatch) -> pa.RecordBatch:
    """Reducers may hear from different attempts at one mapper, so all attempts give the same rows the same path."""
    writer.write(_path_of(stem, chunk), rows, draft=f"{stem}-{chunk}-{attempt_name()}.draft")
    _, keys = codes_of(rows.column(0))
    return batch_of(REQUESTS, keys, np.full(len(keys), chunk, np.int32), np.arange(len(keys), dtype=np.int32))


def answer(lines: Iterable[bytes]) -> Iterator[bytes]:
    def look_up(joined: tuple[pa.RecordBatch, pa.RecordBatch]) -> pa.RecordBatch:
        counts, requests = joined
        codes, keys = codes_of(requests["key"])
        return batch_of(ANSWERS, requests["chunk"], requests["place"], blocks.totals_of(keys, counts).take(codes))

    found = in_threads(look_up, blocks.read_joined(lines, REQUESTS), THREADS)
    for answers in coalesce(found, blocks.BATCH_BYTES):
        yield blocks.to_lines(answers, answers["chunk"].to_numpy() // _CHUNKS_IN_BUCKET)


def totals_by_chunk(lines: Iterable[bytes]) -> Iterator[tuple[int, np.ndarray]]:
    for answers in blocks.read_buckets(lines, ANSWERS):
        chunks, places, amounts = (column.to_numpy() for column in answers.columns)
        for chunk in range(chunks.min(), chunks.max() + 1):
            if len(own := np.flatnonzero(chunks == chunk)):
                totals = np.empty(len(own), np.int64)
                totals[places.take(own)] = amounts.take(own)
                yield chunk, totals


def waiting_rows(stem: str, chunk: int) -> pa.RecordBatch:
    return SharedArrays().read(_path_of(stem, chunk))


def _path_of(stem: str, chunk: int) -> str:
    return f"{stem}-{chunk}-mapped{ARROW_SUFFIX}"
