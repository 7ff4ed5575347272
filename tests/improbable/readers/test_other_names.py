"""Files of records under names that do not say so."""

import gzip

import pytest
from reading import refusal, texts

from benchmarks.saving import as_csv, as_jsonl

RECORDS = [{"id": "r1", "text": "crème brûlée " * 100}, {"id": "r2", "text": "the kettle"}]
EXPECTED = {record["id"]: record["text"] for record in RECORDS}


@pytest.mark.parametrize("name", ["part-00000", "events.jsonl.1", "app.log", "app.log.2", "tweets.txt"])
@pytest.mark.parametrize("doc_per_line", [False, True])
def test_json_lines(name, doc_per_line):
    assert texts(name, as_jsonl(RECORDS), doc_per_line=doc_per_line) == EXPECTED
    assert texts(name + ".gz", gzip.compress(b"\xef\xbb\xbf\n" + as_jsonl(RECORDS[::-1]))) == EXPECTED


@pytest.mark.parametrize("name", ["x.csv.1", "x.CSV.12", "x.csv-20260301", "x.csv.2026-03-01", "x.csv.bak", "x.tsv.1"])
def test_rotated_tables(name):
    data = as_csv(RECORDS, "\t" if "tsv" in name else ",")
    assert texts(name, data) == texts(name + ".gz", gzip.compress(data)) == EXPECTED


def test_a_log_in_json_asks_for_its_text_field():
    assert "its fields are 'level', 'message'" in refusal("app.log", b'{"level": "info", "message": "up"}\n')


@pytest.mark.parametrize("text", ['{"a": 1}\nis an example of JSON.', "{curly} words", '"Quoted": she said'])
@pytest.mark.parametrize("name", ["notes", "notes.1"])
def test_prose_stays_prose(name, text):
    assert texts(name, text.encode()) == {name: text}
