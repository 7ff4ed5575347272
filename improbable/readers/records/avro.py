"""Avro container files, decoded by fastavro a block at a time."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

from improbable.readers.file import STEP_BYTES, File, Item
from improbable.readers.limits import Refusal
from improbable.readers.options import ReadOptions
from improbable.readers.records.avro_container import Container
from improbable.readers.records.tabulation import tabulate, tabulate_rows
from improbable.readers.splits import Piece

_USUAL_EXPANSION = 3


def pieces(stream: BinaryIO, options: ReadOptions, split_bytes: int) -> Iterator[Piece]:
    container = Container(stream, options)
    start = stream.tell()
    while block := container.next_block():
        count, size = block
        stop = stream.seek(size, io.SEEK_CUR) + len(container.sync)
        container.end_block()
        yield Piece(start, stop, count, (stop - start) * (1 if container.codec == "null" else _USUAL_EXPANSION))
        start = stop


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    container = Container(stream, file.options)
    if file.split:
        stream.seek(file.split.start)
    first, held = file.first_record, 0
    items: list[Any] = []

    def flush() -> Iterator[Item]:
        nonlocal first, held, items
        if count := len(items) // container.items_per_record:
            if container.is_flat:
                yield from tabulate(file, first, count, container.columns(items))
            else:
                yield from tabulate_rows(file, first, container.records(items))
        first, held, items = first + count, 0, []

    try:
        while not (file.split and stream.tell() >= file.split.stop) and (block := container.next_block()):
            count, size = block
            packed = stream.read(size)
            container.end_block()
            try:
                data = container.unpack(packed)
                file.budget.spend(len(data))
                items += container.decode(data, count)
            except Exception as problem:
                # A block that was refused for its size has cost as much as one that was read.
                file.budget.spend(container.limit if isinstance(problem, Refusal) else 0)
                yield from flush()
                yield file.lost(first, count, problem)
                first += count
                continue
            held += len(data)
            if held >= STEP_BYTES:
                yield from flush()
    except Exception as problem:
        yield from flush()
        raise file.broken(first, problem) from problem
    yield from flush()
