"""gzip, bzip2, xz and zstandard, around any other file."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from typing import IO, BinaryIO

from improbable.readers import formats
from improbable.readers.file import File, Item, head_of, read_file
from improbable.readers.limits import Refusal

# zlib-ng inflates twice as fast as the standard library, and refuses the same damage.
_LIBRARIES = {"gzip": "zlib_ng.gzip_ng", "bzip2": "bz2", "xz": "lzma", "zstandard": "backports.zstd"}


def unpack(codec: str, stream: BinaryIO) -> IO[bytes]:
    """These libraries share one interface, follow concatenated streams, and raise on one that is cut."""
    unpacked: IO[bytes] = import_module(_LIBRARIES[codec]).open(stream, "rb")
    return unpacked


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    ending = formats.suffix(file.name)
    codec = formats.signature(head_of(stream))
    if codec is None:
        raise Refusal(f"it is named {ending} but does not start as a compressed file does; copy it again or rename it")
    name = file.name[: -len(ending)] if formats.READERS.get(ending) == "compressed" else file.name
    with unpack(codec, stream) as unpacked:
        yield from read_file(file.budget.meter(unpacked), replace(file, name=name, depth=file.depth + 1))
