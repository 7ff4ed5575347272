"""Parquet, a row group at a time and only the columns that are wanted."""

from collections.abc import Iterator
from functools import partial
from typing import IO, BinaryIO

import pyarrow.parquet as pq

from improbable.readers.fields import Fields, require_fields
from improbable.readers.file import STEP_BYTES, File, Item
from improbable.readers.limits import seekable, too_large
from improbable.readers.options import ReadOptions
from improbable.readers.records import tabulate
from improbable.readers.splits import Piece

_MAX_ROWS = 16_384
_SUSPECT_ROWS = 1024
_PROBED_ROWS = 16


def _open(stream: IO[bytes], options: ReadOptions) -> tuple[pq.ParquetFile, Fields]:
    parquet = pq.ParquetFile(stream, buffer_size=STEP_BYTES, pre_buffer=False, page_checksum_verification=True)
    return parquet, require_fields(parquet.schema_arrow.names, options)


def pieces(stream: BinaryIO, options: ReadOptions, split_bytes: int) -> Iterator[Piece]:
    metadata = _open(stream, options)[0].metadata
    for index in range(metadata.num_row_groups):
        group = metadata.row_group(index)
        yield Piece(index, index + 1, group.num_rows, group.total_byte_size)


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    with seekable(stream) as whole:
        parquet, fields = _open(whole, file.options)
        record = file.first_record
        for index in range(file.split.start, file.split.stop) if file.split else range(parquet.num_row_groups):
            yield from _read_group(parquet, index, fields, record, file)
            record += parquet.metadata.row_group(index).num_rows


def _read_group(parquet: pq.ParquetFile, index: int, fields: Fields, record: int, file: File) -> Iterator[Item]:
    group = parquet.metadata.row_group(index)
    stop = record + group.num_rows
    names = list(dict.fromkeys(name for name in fields if name is not None))
    chunks = map(group.column, range(group.num_columns))
    size = sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema.split(".")[0] in names)
    rows = min(max(STEP_BYTES * group.num_rows // max(size, 1), 1), _MAX_ROWS)
    try:
        if size > group.num_rows * (file.options.max_document_bytes + STEP_BYTES) > 0:
            raise too_large(file.options)
        batches = partial(parquet.iter_batches, row_groups=[index], columns=names, use_threads=False)
        if min(rows, group.num_rows) > _SUSPECT_ROWS:  # Short rows, or long ones that a dictionary repeats.
            rows = min(rows, STEP_BYTES * _PROBED_ROWS // next(batches(_PROBED_ROWS)).nbytes + 1)
        for batch in batches(rows):
            file.budget.spend(batch.nbytes)
            columns = [None if name is None else batch.column(batch.schema.names.index(name)) for name in fields]
            yield from tabulate(file, record, len(batch), columns)
            record += len(batch)
        if record < stop:
            raise ValueError("a row group has fewer rows than it declares")
    except Exception as problem:
        yield file.lost(record, stop - record, problem)
