"""Pictures, audio, style sheets and the like, which are only counted."""

from collections.abc import Iterator
from typing import BinaryIO

from improbable.readers import formats
from improbable.readers.file import File, Item, head_of
from improbable.readers.notices import PASSED_OVER, Notice


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    yield Notice(PASSED_OVER, str(formats.kind_of(file.name, head_of(stream))))
