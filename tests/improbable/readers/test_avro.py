"""Avro's schemas. Fields that are all text of one type are decoded flat, and any others as records."""

import io
import json

import fastavro
import pytest
from harness import shared
from reading import CORPUS, SAVED, read, read_skipping, refusal, texts, without_metadata

from improbable.readers.options import ReadOptions
from improbable.readers.records.avro_container import Container

TEXT_KINDS = [
    "string",
    "bytes",
    {"type": "string", "avro.java.string": "String"},
    ["null", "string"],
    ["string", "null"],
]


def saved(records, kind, is_flat):
    """A block for every two records. One more field, of another type, keeps them from being decoded flat."""
    fields = [{"name": name, "type": kind} for name in records[0]]
    fields += [] if is_flat else [{"name": "year", "type": "int", "default": 0}]
    out = io.BytesIO()
    writer = fastavro.write.Writer(out, {"type": "record", "name": "Document", "fields": fields})
    for number, record in enumerate(records, 1):
        writer.write({name: value.encode() for name, value in record.items()} if kind == "bytes" else record)
        if number % 2 == 0:
            writer.flush()
    writer.flush()
    assert Container(io.BytesIO(out.getvalue()), ReadOptions()).items_per_record == (len(fields) if is_flat else 1)
    return out.getvalue()


@pytest.mark.parametrize("is_flat", [True, False])
@pytest.mark.parametrize("kind", TEXT_KINDS, ids=str)
def test_flat_or_not_the_documents_are_the_same(kind, is_flat):
    gap = None if isinstance(kind, list) else ""
    records = [{"unused": "x"} | {name: value or gap for name, value in reversed(each.items())} for each in CORPUS]
    files = {"r.avro": saved(records, kind, is_flat)}
    assert read(files) == read(files, split_bytes=1)
    assert without_metadata(read(files)) == without_metadata(read({"r.avro": SAVED["c.parquet"]}))


@pytest.mark.parametrize("is_flat", [True, False])
@pytest.mark.parametrize("kind", TEXT_KINDS, ids=str)
def test_flat_or_not_damage_loses_the_same_records(kind, is_flat):
    data = saved([{"id": "", "text": f"word {n}"} for n in range(1, 10)], kind, is_flat)
    data = data.replace(b"word 2", b"wo\xed\xa0\xbd2").replace(b"\x0cword 5", b"\x7eword 5")[:-1]
    rows, errors = read_skipping({"r.avro": data})
    assert {row["doc"]: row["text"] for row in rows} == {f"r.avro#{n}": f"word {n}" for n in (1, 3, 4, 7, 8)}
    assert [error.record for error in errors] == [2, 5, 9]
    assert "not valid in the file's encoding" in errors[0].cause
    assert errors[1].cause.endswith("(records 5 to 6 are lost)")


def test_unions_in_different_orders_are_not_confused():
    fields = [{"name": "id", "type": ["null", "string"]}, {"name": "text", "type": ["string", "null"]}]
    out = io.BytesIO()
    fastavro.writer(out, {"type": "record", "name": "Document", "fields": fields}, [{"id": "a"}, {"text": "b"}])
    assert texts("r.avro", out.getvalue()) == {"a": "", "r.avro#2": "b"}


def test_avro_records_in_a_union_with_null():
    out = io.BytesIO()
    record = {"type": "record", "name": "Tuple", "fields": [{"name": "text", "type": "bytes"}]}
    fastavro.writer(out, ["null", record], [{"text": "é".encode()}, None])
    assert texts("r.avro", out.getvalue()) == {"r.avro#1": "é", "r.avro#2": ""}


def test_avro_interop_files_read_alike():
    files = sorted(shared("data/avro-interop").iterdir())
    results = [texts("weather.avro", file.read_bytes(), text_field="station") for file in files]
    assert results == [results[0]] * 4
    assert list(results[0].values()) == ["011990-99999"] * 3 + ["012650-99999"] * 2


def written(fields, records, edit=lambda schema: schema):
    """The header's schema may be edited to what fastavro would refuse to write."""
    schema, out = {"type": "record", "name": "Document", "fields": fields}, io.BytesIO()
    header = {"magic": b"Obj\x01", "meta": {"avro.schema": edit(json.dumps(schema)).encode()}, "sync": b"s" * 16}
    fastavro.schemaless_writer(out, fastavro.read.HEADER_SCHEMA, header)
    fastavro.schemaless_writer(block := io.BytesIO(), schema, records)
    fastavro.schemaless_writer(out, "long", 1)
    fastavro.schemaless_writer(out, "bytes", block.getvalue())
    return out.getvalue() + b"s" * 16


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ('"long", "default": "none"', 1),
        ('"long", "default": null', 1),
        ('{"type": "long", "logicalType": "timestamp-millis"}', 2**63 - 1),
        ('{"type": "long", "logicalType": "timestamp-micros"}', -(2**63)),
        ('{"type": "int", "logicalType": "date"}', 2**31 - 1),
        ('{"type": "int", "logicalType": "time-millis"}', 2**31 - 1),
        ('{"type": "bytes", "logicalType": "decimal", "precision": 1, "scale": 4}', 0),
        ('{"type": "string", "logicalType": "uuid"}', 0),
    ],
)
def test_files_that_java_reads(kind, value):
    fields = [{"name": "text", "type": "string"}, {"name": "other", "type": "long"}]
    data = written(fields, {"text": "sound", "other": value}, lambda schema: schema.replace('"long"', kind))
    assert texts("r.avro", data) == {"r.avro#1": "sound"}


def test_key_value_files():
    inner = {
        "type": "record",
        "name": "Page",
        "fields": [{"name": name, "type": "string"} for name in ("title", "body")],
    }

    def pairs(key_kind, value_kind, key, value):
        fields = [{"name": "key", "type": key_kind}, {"name": "value", "type": value_kind}]
        return written(fields, {"key": key, "value": value})

    assert texts("r.avro", pairs("string", "string", "k", "words")) == {"k": "words"}
    assert texts("r.avro", pairs("long", ["null", "string"], 7, "words")) == {"7": "words"}
    nested = pairs("string", inner, "k", {"title": "Tides", "body": "words"})
    assert [(row["doc"], row["title"]) for row in read({"r.avro": nested}, text_field="body")] == [("k", "Tides")]
    assert texts("r.avro", nested, id_field="key", text_field="value.body") == {"k": "words"}
    assert "its fields are 'id', 'key', 'title', 'body'" in refusal("r.avro", nested)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("null", None),
        ({"type": "record", "name": "Nothing", "fields": []}, {}),
        ({"type": "record", "name": "Nothing", "fields": [{"name": "a", "type": "null"}]}, {"a": None}),
    ],
)
def test_an_array_of_empty_values_cannot_claim_any_length(kind, value):
    fields = [{"name": "text", "type": "string"}, {"name": "gaps", "type": {"type": "array", "items": kind}}]
    data = written(fields, {"text": "still sound", "gaps": [value] * 3})
    assert texts("r.avro", data) == {"r.avro#1": "still sound"}
    forged = data.replace(b"\x16still sound\x06", b"\x10still so\x80\x80\x80\x01")
    assert "far more empty values" in refusal("r.avro", forged)
