"""Cutting one large file into parts that can be read side by side."""

from typing import BinaryIO, NamedTuple

from jobs.parallel import share_out
from jobs.readers import formats
from jobs.readers.options import ReadOptions


class Split(NamedTuple):
    """From `start` up to `stop`: bytes in Avro and in files of lines, row groups in Parquet, members in a zip."""

    start: int
    stop: int
    first_record: int


class Piece(NamedTuple):
    """The least that a reader can read alone, with its weight in bytes."""

    start: int
    stop: int
    records: int
    weight: int


def plan_splits(name: str, stream: BinaryIO, options: ReadOptions, split_bytes: int, workers: int = 1) -> list[Split]:
    """Parts that together read as the whole file does, or [] if it must be read in one piece."""
    try:
        stream.seek(0)
        reader = formats.reader_for(name, stream.read(formats.HEAD_BYTES), options)
        stream.seek(0)
        pieces = list(reader.pieces(stream, options, split_bytes)) if hasattr(reader, "pieces") else []
    except Exception:  # Reading meets the same damage, and reports it with its place.
        return []
    splits, record = [], 1
    for lot in share_out(pieces, [piece.weight for piece in pieces], split_bytes, workers):
        splits.append(Split(lot[0].start, lot[-1].stop, record))
        record += sum(piece.records for piece in lot)
    return splits if len(splits) > 1 else []
