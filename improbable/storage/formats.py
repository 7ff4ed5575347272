"""Batches as the text formats that programs read."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

import pyarrow as pa

from improbable.runtime.parallel import in_threads
from improbable.storage import row_writer, spreadsheet

# The backslash comes first, since the others bring backslashes in.
_JSON_ESCAPES = {each: json.dumps(each)[1:-1] for each in ["\\", '"', *map(chr, range(32)), *"\x85\u2028\u2029"]}

Batches = Iterable[pa.RecordBatch]
Encoder = Callable[[pa.RecordBatch], Iterator[memoryview]]


def plain(batch: pa.RecordBatch) -> pa.RecordBatch:
    """With ordinary strings in place of codes and lists."""
    return pa.record_batch(list(map(_plain_column, batch.columns)), batch.schema.names)


def plain_schema(schema: pa.Schema) -> pa.Schema:
    return plain(pa.RecordBatch.from_pylist([], schema)).schema


def write(
    stream: BinaryIO, format_name: str, schema: pa.Schema, batches: Batches, again: Batches | None = None
) -> None:
    """TSV takes a first pass over the rows, so give a stream of them `again`. A list needs no second."""
    stream.writelines(encode(format_name, schema, batches, batches if again is None else again))


def encode(format_name: str, schema: pa.Schema, batches: Batches, again: Batches) -> Iterator[bytes | memoryview]:
    if format_name == "tsv":
        is_quoted = spreadsheet.has_quotes(again)
        yield spreadsheet.header(schema.names, "\t", is_quoted).encode()
        lines: Encoder = partial(spreadsheet.encode_tsv, is_quoted=is_quoted)
    elif format_name == "csv":
        yield spreadsheet.header(schema.names, ",", False).encode()
        lines = _csv(schema)
    else:
        lines = _jsonl(schema)
    yield from chain.from_iterable(in_threads(lambda batch: list(lines(batch)), batches))


def _plain_column(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return row_writer.blank_joined(column)
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _quotes(schema: pa.Schema) -> list[str]:
    return ["" if pa.types.is_integer(kind) or pa.types.is_floating(kind) else '"' for kind in schema.types]


def _csv(schema: pa.Schema) -> Encoder:
    ends = [","] * (len(schema) - 1) + ["\n"]
    around = [(quote, quote + end) for quote, end in zip(_quotes(schema), ends, strict=True)]
    return lambda batch: row_writer.render(spreadsheet.with_whole_cells(batch), spreadsheet.quoted_inside, around)


def _jsonl(schema: pa.Schema) -> Encoder:
    starts, ends = ["{"] + [""] * (len(schema) - 1), [", "] * (len(schema) - 1) + ["}\n"]
    columns = zip(starts, schema.names, _quotes(schema), ends, strict=True)
    around = [(f"{start}{json.dumps(name)}: {quote}", quote + end) for start, name, quote, end in columns]
    escape = partial(row_writer.replace_each, replacements=_JSON_ESCAPES)
    return partial(row_writer.render, escape=escape, around=around)
