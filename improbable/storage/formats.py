"""Batches as the text formats that programs read."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from improbable.runtime.parallel import in_threads
from improbable.storage import row_writer, tsv

# The backslash comes first, since the others bring backslashes in.
_JSON_ESCAPES = {each: json.dumps(each)[1:-1] for each in ["\\", '"', *map(chr, range(32)), *"\x85\u2028\u2029"]}
_STARTS_A_FORMULA = r"^\s*[=+\-@]|^[\t\r]"


def plain(batch: pa.RecordBatch) -> pa.RecordBatch:
    """With ordinary strings in place of codes and lists."""
    return pa.record_batch(list(map(_plain_column, batch.columns)), batch.schema.names)


def plain_schema(schema: pa.Schema) -> pa.Schema:
    return plain(pa.RecordBatch.from_pylist([], schema)).schema


def write(stream: BinaryIO, format_name: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    header, encode = _FORMATS[format_name](schema)
    stream.write(header.encode())
    stream.writelines(chain.from_iterable(in_threads(lambda batch: list(encode(batch)), batches)))


def _plain_column(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return row_writer.blank_joined(column)
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _quotes(schema: pa.Schema) -> list[str]:
    return ["" if pa.types.is_integer(kind) or pa.types.is_floating(kind) else '"' for kind in schema.types]


Encoder = Callable[[pa.RecordBatch], Iterator[memoryview]]


def _tsv(schema: pa.Schema) -> tuple[str, Encoder]:
    return "\t".join(schema.names) + "\n", tsv.encode


def _csv(schema: pa.Schema) -> tuple[str, Encoder]:
    def escape(cells: pa.Array) -> pa.Array:
        # A leading apostrophe tells a spreadsheet that the cell is text.
        return row_writer.replace_each(pc.replace_substring_regex(cells, _STARTS_A_FORMULA, r"'\0"), {'"': '""'})

    ends = [","] * (len(schema) - 1) + ["\n"]
    around = [(quote, quote + end) for quote, end in zip(_quotes(schema), ends, strict=True)]
    return ",".join(schema.names) + "\n", partial(row_writer.render, escape=escape, around=around)


def _jsonl(schema: pa.Schema) -> tuple[str, Encoder]:
    starts, ends = ["{"] + [""] * (len(schema) - 1), [", "] * (len(schema) - 1) + ["}\n"]
    columns = zip(starts, schema.names, _quotes(schema), ends, strict=True)
    around = [(f'{start}"{name}": {quote}', quote + end) for start, name, quote, end in columns]
    escape = partial(row_writer.replace_each, replacements=_JSON_ESCAPES)
    return "", partial(row_writer.render, escape=escape, around=around)


_FORMATS = {"tsv": _tsv, "csv": _csv, "jsonl": _jsonl}
