"""Plain text: one document a file."""

from collections.abc import Iterator
from typing import BinaryIO

from improbable.readers.decoding import to_utf8
from improbable.readers.file import Document, File, Item
from improbable.readers.limits import read_whole
from improbable.readers.options import ReadOptions
from improbable.readers.plain_text import without_colour_codes


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    yield as_document(file.name, read_whole(stream, file.options), file.options, file.source, file.member)


def as_document(name: str, data: bytes, options: ReadOptions, source: str, member: int = 0) -> Document:
    doc = name[:-4] if name[-4:].lower() == ".txt" else name
    return Document(doc, without_colour_codes(to_utf8(data, options.encoding)), source, member)
