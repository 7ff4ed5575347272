"""A small text file takes a short cut past the readers, and must come out as it would the long way."""

import gzip
import io

import pytest
from document_files import DOCUMENTS
from reading import PNG, SAVED

from improbable.readers.documents import Source, read_documents
from improbable.readers.options import ReadOptions

CONTENTS = {
    **DOCUMENTS,
    **{name: SAVED[name] for name in ("null.avro", "c.jsonl", "c.parquet", "c.zip", "c.tgz", "utf16.csv")},
    "empty": b"",
    "marked": b"\xef\xbb\xbfebb \x1b[1mtide\x1b[0m",
    "legacy": "the café costs £5".encode("cp1252"),
    "packed": gzip.compress(b"ebb"),
    "picture": PNG,
    "postscript": b"%!PS-Adobe-3.0",
    "zeros": b"ebb\0\0\0",
}


def outcome(name, stream, options):
    told = []
    tables = read_documents([Source(name, lambda: stream)], options, 1 << 20, lambda _, item: told.append(str(item)))
    return str(([table.to_pylist() for table in tables], told)).replace(".TXT", ".txt")


@pytest.mark.parametrize("options", [ReadOptions(), ReadOptions(doc_per_line=True), ReadOptions(encoding="ascii")])
@pytest.mark.parametrize("kind", CONTENTS)
def test_the_short_cut_changes_nothing(kind, options):
    data = CONTENTS[kind]
    long_way = outcome("port=1/a.TXT", io.BufferedReader(io.BytesIO(data)), options)
    assert outcome("port=1/a.txt", io.BytesIO(data), options) == long_way
