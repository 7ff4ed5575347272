"""Cutting one large file into parts that can be read side by side."""

from operator import attrgetter
from typing import BinaryIO, NamedTuple

from improbable.readers import formats
from improbable.readers.options import ReadOptions
from improbable.runtime.parallel import balance, fill

# Smaller pieces are joined as they come, since a file may have millions.
_PIECES_IN_A_SPLIT = 64


class Split(NamedTuple):
    """From `start` up to `stop`: bytes in Avro and in files of lines, row groups in Parquet, members in a zip."""

    start: int
    stop: int
    first_record: int
    records: int


class Piece(NamedTuple):
    """The least that a reader can read alone, with its weight in bytes."""

    start: int
    stop: int
    records: int
    weight: int


def plan_splits(
    name: str, stream: BinaryIO, options: ReadOptions, split_bytes: int, workers: int = 1, after: Split | None = None
) -> list[Split]:
    """Parts that together read as the whole file does, or [] if it must be read in one piece.

    For a file of lines that has grown, they can start `after` a split that was made of it before.
    """
    try:
        stream.seek(0)
        reader = formats.reader_for(name, stream.read(formats.HEAD_BYTES), options)
        stream.seek(0)
        found = reader.pieces(stream, options, split_bytes) if hasattr(reader, "pieces") else []
        pieces = list(map(_joined, fill(found, split_bytes // _PIECES_IN_A_SPLIT, attrgetter("weight"))))
    except Exception:  # Reading meets the same damage, and reports it with its place.
        return []
    splits, record = [], 1
    if after:
        record = after.first_record + after.records
        pieces = _from(after.stop, record - 1, pieces)
    for piece in map(_joined, balance(pieces, [piece.weight for piece in pieces], split_bytes, workers)):
        splits.append(Split(piece.start, piece.stop, record, piece.records))
        record += piece.records
    return splits if after or len(splits) > 1 else []


def _from(start: int, records_before: int, pieces: list[Piece]) -> list[Piece]:
    later = [piece for piece in pieces if piece.stop > start]
    if later:
        records = sum(piece.records for piece in pieces if piece.stop <= later[0].stop) - records_before
        later[0] = Piece(start, later[0].stop, records, later[0].stop - start)
    return later


def _joined(pieces: list[Piece]) -> Piece:
    records, weight = sum(each.records for each in pieces), sum(each.weight for each in pieces)
    return Piece(pieces[0].start, pieces[-1].stop, records, weight)
