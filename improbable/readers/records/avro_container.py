"""An Avro file's header and blocks.

The blocks are walked here because fastavro's own reader unpacks each one without bound, even to pass over it,
and cannot go on after a damaged one.
"""

import io
from typing import Any, BinaryIO

import fastavro
from fastavro.read import HEADER_SCHEMA
from zlib_ng import zlib_ng

from improbable.readers.archives.compressed import unpack
from improbable.readers.fields import match_fields, require_fields
from improbable.readers.file import head_of
from improbable.readers.limits import Refusal, read_at_most, too_large
from improbable.readers.options import ReadOptions
from improbable.readers.records.avro_schema import allow_empty_values, fields_of, lenient_schema, undecoded

_CODECS = ("null", "deflate", "snappy", "bzip2", "xz", "zstandard")
_HEADER = fastavro.parse_schema(HEADER_SCHEMA)
_LONG = fastavro.parse_schema("long")

# A block holds other documents and other fields beside its largest text.
_BLOCK_SLACK = 64 << 20
_EMPTY_VALUES_A_BYTE = 64
_TEXT_TYPES = ("bytes", ["bytes", "null"], ["null", "bytes"])


class Container:
    """A file whose header has been read."""

    def __init__(self, stream: BinaryIO, options: ReadOptions) -> None:
        if not head_of(stream).startswith(b"Obj\x01"):
            raise Refusal("it does not start as an Avro file does; copy it again or rename it")
        header: Any = fastavro.schemaless_reader(stream, _HEADER)
        self.stream, self.options, self.sync = stream, options, header["sync"]
        self.limit = options.max_document_bytes + _BLOCK_SLACK
        self.codec = header["meta"].get("avro.codec", b"null").decode()
        if self.codec not in _CODECS:
            raise Refusal(f"its codec {self.codec!r} is not standard; write it with one of {', '.join(_CODECS)}")
        schema = lenient_schema(header["meta"]["avro.schema"])
        fields = fields_of(schema)
        names = [field["name"] for field in fields]
        self._is_pairs = sorted(names) == ["key", "value"] and not match_fields(names, options).texts
        if self._is_pairs:
            inner = {each["name"]: dict.fromkeys(f["name"] for f in fields_of(each["type"])) or None for each in fields}
            names = list(_from_pair(inner["key"], inner["value"]))
        matched = require_fields(names, options)
        # A block is laid out as an array is, so one call decodes all its records. Where the fields are all text of
        # one type, it is also an array of their values, which spares making a dict of each record.
        kinds = [undecoded(field["type"]) for field in fields]
        self.is_flat = isinstance(schema, dict) and kinds[0] in _TEXT_TYPES and kinds.count(kinds[0]) == len(kinds)
        self._flat_names = [field["name"] for field in fields] if self.is_flat else []
        for field, kind in zip(fields, kinds, strict=True):
            if field["name"] in [place.name for place in (matched.id, matched.title, *matched.texts) if place]:
                field["type"] = kind
        self.items_per_record = len(self._flat_names) or 1
        self.block_schema = fastavro.parse_schema({"type": "array", "items": kinds[0] if self.is_flat else schema})

    def next_block(self) -> tuple[int, int] | None:
        """The next block's records and bytes, or None at the end of the file."""
        if not (start := self.stream.read(1)):
            return None
        while start[-1] & 0x80 and len(start) < 10 and (more := self.stream.read(1)):
            start += more
        count: Any = fastavro.schemaless_reader(io.BytesIO(start), _LONG)
        size: Any = fastavro.schemaless_reader(self.stream, _LONG)
        if count < 0 or size < 0:
            raise ValueError("a block has a negative length")
        if size > self.limit:
            raise too_large(self.options)
        return count, size

    def end_block(self) -> None:
        if self.stream.read(len(self.sync)) != self.sync:
            raise ValueError("a block does not end with the file's marker")

    def unpack(self, packed: bytes) -> bytes:
        if self.codec == "null":
            return packed
        if self.codec == "deflate":
            data = zlib_ng.decompressobj(-zlib_ng.MAX_WBITS).decompress(packed, self.limit + 1)
            if len(data) > self.limit:
                raise too_large(self.options)
            return data
        if self.codec == "snappy":
            from cramjam import snappy

            if snappy.decompress_raw_len(packed[:-4]) > self.limit:
                raise too_large(self.options)
            data = bytes(snappy.decompress_raw(packed[:-4]))
            if zlib_ng.crc32(data).to_bytes(4) != packed[-4:]:
                raise ValueError("a block fails its checksum")
            return data
        return read_at_most(unpack(self.codec, io.BytesIO(packed)), self.limit, self.options)

    def decode(self, data: bytes, count: int) -> list[Any]:
        if count > len(data):
            raise ValueError("a block has more records than bytes")
        allow_empty_values(_EMPTY_VALUES_A_BYTE * len(data))
        count *= self.items_per_record
        fastavro.schemaless_writer(length := io.BytesIO(), _LONG, count)
        whole = b"".join([length.getvalue(), data, b"\0" if count else b""])
        array, end = io.BytesIO(whole), len(whole)
        items: Any = fastavro.schemaless_reader(array, self.block_schema, handle_unicode_errors="surrogateescape")
        if array.tell() != end or len(items) != count:
            raise ValueError("a block's records do not fill it")
        return list(items)

    def columns(self, items: list[Any]) -> dict[str, list[Any]]:
        """Of a flat file."""
        names = ["id", "text"] if self._is_pairs else self._flat_names
        places = map(self._flat_names.index, ["key", "value"] if self._is_pairs else names)
        return {name: items[place :: self.items_per_record] for name, place in zip(names, places, strict=True)}

    def records(self, items: list[Any]) -> list[dict[str, Any]]:
        if set(map(type, items)) != {dict}:  # The schema is a union with null.
            items = [item if isinstance(item, dict) else {} for item in items]
        return [_from_pair(item.get("key"), item.get("value")) for item in items] if self._is_pairs else items


def _from_pair(key: Any, value: Any) -> dict[str, Any]:
    """A MapReduce job's output. The key is the id, unless the value has its own."""
    from_key = key if isinstance(key, dict) else {"id": key, "key": key}
    return from_key | (value if isinstance(value, dict) else {"text": value})
