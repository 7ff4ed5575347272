"""Excel and OpenDocument workbooks. A row is a document, under a header as in CSV."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa

from improbable.readers.fields import as_text, match_fields, no_text_field
from improbable.readers.file import File, Item
from improbable.readers.isolation import extract_isolated
from improbable.readers.limits import read_whole
from improbable.readers.notices import PASSED_OVER, Notice
from improbable.readers.options import ReadOptions
from improbable.readers.records.tabulation import tabulate

_HEADER_WITHIN = 30
_ROWS_A_TABLE = 10_000
_EXACT_BELOW = 2**53


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    # It holds many documents, so a low limit on one is no limit on the file.
    data = read_whole(stream, max(file.options, ReadOptions(), key=lambda options: options.max_document_mb))
    if data.startswith(b"PK"):
        file.budget.spend(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    sheets, properties = extract_isolated("workbook", data, file.options)
    headers = {name: _find_header(rows, file.options) for name, rows in sheets.items() if rows}
    if headers and set(headers.values()) == {None}:
        widest = max(sheets[next(iter(headers))][:5], key=_filled_cells)
        raise no_text_field(filter(None, _as_texts(widest)), file.options)
    record = 1
    for name, above in headers.items():
        if above is None:
            yield Notice(PASSED_OVER, "textless sheet")
            continue
        header, *rows = sheets[name][above:]
        rows = [row for row in rows if row != header]
        for start in range(0, len(rows), _ROWS_A_TABLE):
            some = rows[start : start + _ROWS_A_TABLE]
            stated = {"sheet": name, **properties} if len(headers) > 1 else properties
            columns = {field: pa.repeat(value, len(some)) for field, value in stated.items()}
            named = zip(_as_texts(header), map(_as_texts, zip(*some, strict=True)), strict=True)
            yield from tabulate(file, record, len(some), columns | dict(reversed(list(named))))  # The first of a name.
            record += len(some)


def _as_texts(cells: Sequence[Any]) -> list[str]:
    """As they would be saved in CSV."""
    kinds = set(map(type, cells))
    if kinds == {float} and all(map(float.is_integer, cells)) and max(map(abs, cells)) < _EXACT_BELOW:
        return list(map(str, map(int, cells)))
    return list(cells) if kinds == {str} else [as_text(cell, "") for cell in cells]


def _find_header(rows: list[list[Any]], options: ReadOptions) -> int | None:
    """The early row that names the most fields. A title above it may be the word "Text", but is narrower."""
    fits, widest = [], 0
    for number, row in enumerate(islice(rows, _HEADER_WITHIN)):
        fields = match_fields(_as_texts(row), options)
        named, width = len(fields.places()), _filled_cells(row)
        if fields.texts and (named > 1 or width > widest or widest == 1):
            fits.append((named, width, -number))
            if width == len(row) > 1:
                break
        widest = max(widest, width)
    return -max(fits)[2] if fits else None


def _filled_cells(row: list[Any]) -> int:
    return len(row) - row.count("")
