"""The formats that are read whole by one of the `extractors`: pages, PDFs, office documents, XML and the like."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from improbable.readers import formats
from improbable.readers.decoding import to_utf8
from improbable.readers.extractors import Extracted
from improbable.readers.file import Document, File, Item, head_of
from improbable.readers.isolation import extract_isolated
from improbable.readers.limits import read_whole, too_large
from improbable.readers.notices import PASSED_OVER, Notice
from improbable.readers.plain_text import without_colour_codes

_BINARY = {"pdf", "office", "epub"}
_DECLARE_ENCODINGS = {"web_page", "xml_document"}


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    return read_as(formats.format_of(file.name, head_of(stream), file.options), stream, file)


def read_as(extractor: str, stream: BinaryIO, file: File) -> Iterator[Item]:
    data = read_whole(stream, file.options)
    if extractor not in _BINARY:
        data = without_colour_codes(to_utf8(data, file.options.encoding, is_html=extractor in _DECLARE_ENCODINGS))
    elif not data:
        raise ValueError("it is empty")
    found = extract_isolated(extractor, data, file.options)
    if isinstance(found, Extracted):
        yield from as_items(found, file.name, file.member, file)
    elif isinstance(found, list):
        for record, each in enumerate(found, 1):
            yield from as_items(each, f"{file.path}#{record}", record, file)
    elif isinstance(found, str):
        yield Notice(PASSED_OVER, found)
    else:  # Records, as JSON Lines.
        from improbable.readers.records import json_records

        yield from json_records.read(io.BytesIO(found), replace(file, options=replace(file.options, encoding="")))


def as_items(found: Extracted, doc: str, record: int, file: File) -> Iterator[Item]:
    text = found.text
    if len(text) > file.options.max_document_bytes:
        raise too_large(file.options)
    file.budget.spend(max(found.unpacked_bytes, len(text)))
    yield Document(doc, text, file.source, record, found.title, found.metadata)
    for kind in found.passed_over:
        yield Notice(PASSED_OVER, kind)
