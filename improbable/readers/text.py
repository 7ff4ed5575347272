"""Plain text: one document a file."""

from collections.abc import Iterator
from typing import BinaryIO

from improbable.readers.decoding import to_utf8
from improbable.readers.file import Document, File, Item
from improbable.readers.limits import read_whole
from improbable.readers.plain_text import without_colour_codes


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    doc = file.name[:-4] if file.name[-4:].lower() == ".txt" else file.name
    text = to_utf8(read_whole(stream, file.options), file.options.encoding)
    yield Document(doc, without_colour_codes(text), file.source, file.member)
