"""From columns of values, in whatever form a library gives them, to a table of documents."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.readers.fields import Fields, as_text
from improbable.readers.file import SCHEMA, File, Item
from improbable.readers.limits import Refusal, too_large
from improbable.readers.metadata_column import entries

Column: TypeAlias = Sequence[Any] | pa.Array | None


def tabulate(
    file: File, first: int, count: int, columns: Sequence[Column], faults: dict[int, str] | None = None
) -> Iterator[Item]:
    """Records `first` onward, from a column for each of the `Fields`. `faults` gives the causes of bad rows."""
    faults = dict(faults or {})
    ids, titles, authors, texts = (
        pa.repeat("", count) if column is None else _strings(column, field, faults)
        for column, field in zip(columns, Fields._fields, strict=True)
    )
    numbers = pa.array(np.arange(first, first + count))
    unnamed = pc.equal(ids, "")
    if unnamed.true_count:
        made = pc.binary_join_element_wise(file.path, numbers.cast(pa.string()), "#")
        ids = pc.if_else(unnamed, made, ids)
    metadata = entries("author", authors) if pc.any(pc.not_equal(authors, "")).as_py() else authors
    table = pa.table([ids, titles, metadata, texts, pa.repeat(file.source, count), numbers], schema=SCHEMA)
    if table.get_total_buffer_size() > file.options.max_document_bytes:
        for row in np.flatnonzero(text_sizes(table) > file.options.max_document_bytes):
            faults.setdefault(int(row), str(too_large(file.options)))
    if faults:
        yield from (file.error(first + row, faults[row]) for row in sorted(faults))
        table = table.filter(~np.isin(np.arange(count), list(faults)))
    yield table


def text_sizes(table: pa.Table) -> np.ndarray:
    sizes: np.ndarray = pc.add(pc.binary_length(table["text"]), pc.binary_length(table["title"])).to_numpy()
    return sizes


def _strings(column: Sequence[Any] | pa.Array, field: str, faults: dict[int, str]) -> pa.Array:
    try:
        strings = _in_bulk(column)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, UnicodeError, OverflowError):
        strings = pa.array(_one_by_one(column, field, faults), pa.large_string())
    return strings.fill_null("") if strings.null_count else strings


def _in_bulk(column: Sequence[Any] | pa.Array) -> pa.Array:
    """Raises unless the values are all valid strings or all integers."""
    if not isinstance(column, pa.Array):
        if len(column) and type(column[0]) is int and set(map(type, column)) == {int}:
            return pa.array(column, pa.int64()).cast(pa.large_string())
        return pa.array(column, pa.large_binary()).cast(pa.large_string())  # Checks UTF-8 all at once.
    if pa.types.is_floating(column.type) or isinstance(column.type, pa.BaseExtensionType):
        raise pa.ArrowTypeError("Arrow would spell these otherwise than the other formats do")
    strings = column.cast(pa.large_string())
    strings.validate(full=True)
    return strings


def _one_by_one(column: Sequence[Any] | pa.Array, field: str, faults: dict[int, str]) -> list[str]:
    if isinstance(column, pa.Array):
        is_string = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
        column = (column.cast(pa.large_binary()) if is_string else column).to_pylist()
    texts = []
    for row, value in enumerate(column):
        try:
            texts.append(as_text(value, field))
        except Refusal as refusal:
            faults.setdefault(row, str(refusal))
            texts.append("")
    return texts
