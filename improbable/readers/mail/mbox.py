"""A mailbox in one file, streamed. The standard library's `mailbox` needs a file on disk, which a member is not."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

from improbable.readers import formats
from improbable.readers.file import STEP_BYTES, File, Item, explain
from improbable.readers.limits import Refusal, too_large
from improbable.readers.mail.message import read_message
from improbable.readers.options import ReadOptions
from improbable.readers.splits import Piece

# RFC 4155's line, with its time and a header after it, since not every program escapes a body's "From ".
_SEPARATOR = re.compile(
    rb"From (?<=[\r\n]From )(?=(?:[^\r\n]{0,300}\d:\d\d[^\r\n]{0,40}|\S{0,300} *)(?:\r?\n|\r)[!-9;-~]{1,100}:)"
)
_SEPARATOR_BYTES = 512
_ESCAPED = re.compile(rb">(?<=[\r\n]>)(?=>*From )")


def pieces(stream: BinaryIO, options: ReadOptions, split_bytes: int) -> Iterator[Piece]:
    start = 0
    for message in _messages(stream, options):
        yield Piece(start, start + len(message), 1, len(message) * formats.COSTS["mbox"])
        start += len(message)


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    if file.split:
        stream.seek(file.split.start)
    messages = _messages(stream, file.options, file.split and file.split.stop - file.split.start)
    record = file.first_record
    try:
        opening = list(islice(messages, 2))
        # Programs that keep a message to a file often leave the separator above it.
        is_lone = len(opening) == 1 and not file.split and formats.suffix(file.name) not in formats.READERS
        for message in chain(opening, messages):
            file.budget.spend_on_lines(1)
            data = _ESCAPED.sub(b"", message.removeprefix(codecs.BOM_UTF8).lstrip())
            try:
                yield from read_message(data, file.name if is_lone else f"{file.path}#{record}", record, file)
            except Exception as problem:
                yield file.error(record, explain(problem))
            record += 1
    except Exception as problem:
        raise file.broken(record, problem) from problem


def _messages(stream: BinaryIO, options: ReadOptions, size: int | None = None) -> Iterator[bytes]:
    """All the stream's bytes, or `size` of them, cut above each separator."""
    held, done = bytearray(), 0
    while block := stream.read(STEP_BYTES if size is None else min(STEP_BYTES, size - done)):
        if not done and block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise Refusal("it is a mailbox in UTF-16, which no mail program writes; export it again")
        searched, start = max(len(held) - _SEPARATOR_BYTES, 0), 0
        held += block
        done += len(block)
        for end in [found.start() for found in _SEPARATOR.finditer(held, searched)]:
            if end - start > options.max_document_bytes:
                raise too_large(options)
            if not (message := bytes(held[start:end])).isspace():
                yield message
                start = end
        del held[:start]
        if len(held) > options.max_document_bytes:
            raise too_large(options)
    if held.strip():
        yield bytes(held)
