"""Nested fields, several texts, wrappers, and what is said of fields that are not there."""

import io
import json

import fastavro
import pytest
from reading import as_avro, as_parquet, notices, read, refusal, texts

from benchmarks.saving import as_csv, as_jsonl
from improbable.corpus.read_log import LogTotals, ReadLog
from improbable.errors import OptionError
from improbable.readers.options import ReadOptions
from improbable.readers.records.named_fields import check_named_fields

TICKETS = [
    {"key": "T-1", "fields": {"summary": "Stall", "notes": [{"body": "one"}, {"body": "two"}], "by": {"name": "Desk"}}},
    {"key": "T-2", "fields": {"summary": "Loop", "notes": [], "by": None}},
]
RECORDS = [{"id": "a", "text": "one"}, {"id": "b", "text": "two"}]


def as_nested_avro(records):
    def record(name, /, **kinds):
        return {"type": "record", "name": name, "fields": [{"name": n, "type": kind} for n, kind in kinds.items()]}

    notes, by = {"type": "array", "items": record("Note", body="string")}, ["null", record("By", name="string")]
    schema = record("Ticket", key="string", fields=record("Fields", summary="string", notes=notes, by=by))
    fastavro.writer(out := io.BytesIO(), schema, records)
    return out.getvalue()


def totals(files, **settings):
    log = ReadLog()
    for name, data in files.items():
        for notice in notices({name: data}, **settings):
            log.add(name, notice)
    return LogTotals(log.entries())


@pytest.mark.parametrize("save", [as_jsonl, as_parquet, as_nested_avro])
def test_dotted_paths(save):
    named = {"title_field": "Fields.Summary", "text_field": "fields.notes.body", "author_field": "fields.by.name"}
    rows = read({"r": save(TICKETS)}, id_field="key", **named)
    assert [tuple(row.values())[:4] for row in rows] == [("T-1", "Stall", "Desk", "one\ntwo"), ("T-2", "Loop", "", "")]
    assert "two" not in rows[0]["metadata"]
    assert texts("r", save(TICKETS), id_field="key", text_field="fields.notes.1.body") == {"T-1": "two", "T-2": ""}


def test_a_name_may_hold_a_dot_or_a_comma():
    data = as_csv([{"user.id": "a", "Comments, if any": "fine"}])
    named = {"id_field": "user.id", "text_field": "Comments, if any"}
    assert texts("r.csv", data, **named) == {"a": "fine"}
    check_named_fields(ReadOptions(**named), totals({"r.csv": data}, **named).topics)


@pytest.mark.parametrize("save", [as_jsonl, as_csv, as_avro, as_parquet])
def test_several_text_fields(save):
    data = save([{"id": "a", "title": "Ferry", "pros": "quick", "cons": "loud"}])
    (row,) = read({"r." + save.__name__[3:]: data}, text_field="cons, title,pros")
    assert (row["title"], row["text"]) == ("", "loud\n\nFerry\n\nquick")


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "wrapper",
    [
        {"total": 2, "errors": [{"code": 1}], "data": RECORDS},
        {"id": 9, "response": {"docs": RECORDS}},
        {"train": RECORDS[:1], "test": RECORDS[1:], "includes": {"quoted": [{"text": "not these"}]}},
    ],
)
def test_a_wrapper_round_the_records(wrapper, indent):
    assert texts("r.json", json.dumps(wrapper, indent=indent).encode()) == {"a": "one", "b": "two"}


def test_a_wrapper_for_each_page():
    pages = as_jsonl([{"data": RECORDS[:1]}, {"data": []}, {"data": [{"text": "two"}]}])
    assert texts("r.jsonl", pages) == texts("r.jsonl", pages, split_bytes=1) == {"a": "one", "r.jsonl#2": "two"}
    assert texts("r.json", b'{"total": 0, "issues": []}') == {}
    hits = json.dumps({"hits": {"hits": [{"_id": "a", "_source": {"body": "one"}}]}}).encode()
    assert texts("r.json", hits, id_field="_id", text_field="_source.body") == {"a": "one"}


def test_records_that_hold_lists_are_no_wrappers():
    posts = as_jsonl([{"id": n, "body": "post", "replies": [{"text": "reply"}]} for n in range(2)])
    assert "its fields are 'id', 'body', 'replies.text'" in refusal("r.jsonl", posts)
    assert "its fields are 'key', 'fields.summary'" in refusal("r.json", json.dumps({"issues": TICKETS}).encode())


@pytest.mark.parametrize("save", [as_jsonl, as_parquet, as_avro])
def test_records_without_the_text_field_are_announced(save):
    blank = dict.fromkeys(["id", "text", "full_text", "body"]) if save is not as_jsonl else {}
    records = [{"id": "1", "text": ""}, {"id": "2", "full_text": "late"}, {"id": "3", "body": "fog"}]
    files = {"r": save([blank | record for record in records])}
    (line,) = totals(files).summary()
    assert line.startswith("2 records in r have no 'text', and count as empty.")
    assert "'id', 'full_text', 'body'" in line
    assert totals(files, text_field="text,full_text,body").summary() == []


@pytest.mark.parametrize("path", ["nope", "user.nope"])
@pytest.mark.parametrize("option", ["id", "title", "author", "text"])
def test_a_named_field_must_be_in_some_record(option, path):
    settings = {f"{option}_field": f"text,{path}" if option == "text" else path}
    files = {"a.jsonl": as_jsonl([{"text": "one", "user": {"name": "Desk"}}]), "plain.txt": b"words"}
    with pytest.raises(OptionError, match=f"'{path}' that --{option}-field names.*a.jsonl are 'text', 'user.name'"):
        check_named_fields(ReadOptions(**settings), totals(files, **settings).topics)
    files["b.jsonl"] = as_jsonl([{"text": "two"}, {"text": "three", "nope": "x", "user": {"nope": "y"}}])
    check_named_fields(ReadOptions(**settings), totals(files, **settings).topics)


def test_a_partition_may_give_the_author():
    files = {
        "by=Harbour%20Office/p.parquet": as_parquet(RECORDS[:1]),
        "by=__HIVE_DEFAULT_PARTITION__/p": b'{"text": ""}',
    }
    assert [row["author"] for row in read(files, author_field="by")] == ["Harbour Office", ""]
    check_named_fields(ReadOptions(author_field="by"), totals(files, author_field="by").topics)


def test_fields_that_nobody_named_spoil_no_record():
    deep = json.loads("[" * 400 + "]" * 400)
    assert texts("r.jsonl", json.dumps({"id": "a", "text": "x", "cut": "\ud83d", "deep": deep}).encode()) == {"a": "x"}
    assert texts("r.csv", "id,text,note\na,é é,".encode() + b"\xff\n") == {"a": "é é"}
    (row,) = read({"r.parquet": as_parquet([{"text": "x", "html": "y" * 10**5, "image": bytes(range(256)) * 99}])})
    assert len(row["metadata"]) < 1100


def test_an_id_has_a_limit():
    assert list(texts("r.jsonl", as_jsonl([{"id": "i" * 4096, "text": "x"}]))) == ["i" * 4096]
    assert "record 1: its id is over 4,096 bytes" in refusal("r.jsonl", as_jsonl([{"id": "i" * 4097, "text": "x"}]))


def test_colour_codes_and_blanks_round_an_author_are_dropped():
    (row,) = read({"r.jsonl": as_jsonl([{"title": "\x1b[1mUp\x1b[0m", "text": "\x1b[32mgo", "author": " Desk "}])})
    assert (row["title"], row["text"], row["author"]) == ("Up", "go", "Desk")
