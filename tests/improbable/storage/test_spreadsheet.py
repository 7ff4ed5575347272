"""The TSV and CSV that users get, as pandas, DuckDB, a spreadsheet and our own reader take them."""

import csv
import io
import json
import shutil

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import improbable
from improbable.errors import UserError
from improbable.storage import formats, spreadsheet, streaming
from improbable.storage.schemas import schema_of

ORDINARY = ['"Heroes', '"Low"', "Low", "-x7Qa", "@desk", "+44", "-5", "--a-b_c", "@me:example.org", "'Tis'", "#1"]
ORDINARY += ["C:\\temp\\new", "ends\\", 'a\\"b', "a,b", "tab\there", "two\nlines", "cr\rhere", " lead", "漢字"]
FORMULAS = ["=1+1", " =A1", "\t=A1", "+1+1", "-2-3", "-2*3", "@SUM(A1)", "-cmd|' /C calc'!A0", '=HYPERLINK("x")']
SEPARATORS = {"tsv": "\t", "csv": ","}
SCHEMA = schema_of({"doc": "name", "n": "int32", "phrase": "string"})


def written(format_name, cells):
    batch = pa.record_batch([cells, list(range(len(cells))), cells], schema=SCHEMA)
    formats.write(stream := io.BytesIO(), format_name, SCHEMA, [batch[:1], batch[1:]])
    return stream.getvalue()


def read_back(data, schema=SCHEMA):
    file = io.BytesIO(data)
    assert spreadsheet.read_header(file) == schema.names
    return pa.Table.from_batches(spreadsheet.read_tsv(file, schema), schema)


@pytest.mark.parametrize("format_name", SEPARATORS)
@pytest.mark.parametrize(
    "cells", [ORDINARY, ["plain"] * 30_000 + ORDINARY, ["'Tis'", "'Twas'"]], ids=["early", "late", "apostrophes"]
)
def test_pandas_and_duckdb_need_only_the_separator(tmp_path, format_name, cells):
    (path := tmp_path / "rows").write_bytes(written(format_name, cells))
    expected, separator = [(cell, n, cell) for n, cell in enumerate(cells)], SEPARATORS[format_name]
    assert list(pd.read_csv(path, sep=separator).itertuples(index=False, name=None)) == expected
    assert duckdb.read_csv(str(path), sep=separator).fetchall() == expected


@pytest.mark.parametrize("format_name", SEPARATORS)
def test_a_formula_becomes_text(format_name):
    text = io.StringIO(written(format_name, FORMULAS).decode(), newline="")
    rows = csv.DictReader(text, delimiter=SEPARATORS[format_name])
    assert [(row["doc"], row["phrase"]) for row in rows] == [(f"'{cell}",) * 2 for cell in FORMULAS]


def test_plain_rows_have_no_quotes():
    assert written("tsv", ["a\\b", "-x"]) == b"doc\tn\tphrase\na\\b\t0\ta\\b\n-x\t1\t-x\n"


@given(st.lists(st.text("'\"=+-@ \t\n\r\\1a(\0\ufeff漢", max_size=5), min_size=1, max_size=6), st.integers(1, 30))
def test_our_reader_gets_every_cell_back_wherever_a_block_ends(cells, block_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streaming, "BLOCK_BYTES", block_bytes)
        table = read_back(written("tsv", cells))
    assert table["doc"].to_pylist() == table["phrase"].to_pylist() == cells


def test_lists_and_column_names_are_quoted_whole():
    schema = schema_of({'=a\t"b"': "name[2]"})
    batch = pa.record_batch([[["=1", 'x"'], ["y", "=2"]]], schema=schema)
    formats.write(stream := io.BytesIO(), "tsv", schema, [batch])
    assert stream.getvalue() == b'"\'=a\t""b"""\n"\'=1 x"""\ny =2\n'
    assert read_back(stream.getvalue(), schema).to_pylist() == batch.to_pylist()


@pytest.mark.parametrize("rows", [b'"open\t1\tx\n', b"a\t1\n", b"a\tone\tx\n", b"\xff\t1\tx\n", b'"\t1\t"\t1\n'])
def test_a_spoilt_file_is_refused_in_words(rows):
    with pytest.raises(UserError, match="changed since it was published"):
        read_back(b"doc\tn\tphrase\n" + rows)


@pytest.mark.parametrize("header", [b'a""\xff\xff\n', b"\x83\xce|1=x|/a\t\n", b""])
def test_so_is_a_spoilt_header(header):
    with pytest.raises(UserError, match="changed since it was published"):
        spreadsheet.read_header(io.BytesIO(header))


def test_a_published_result_joins_and_stays_exact_without_the_working_folder(project):
    ids = [*ORDINARY, *FORMULAS, "'=1+1"]
    records = (json.dumps({"id": doc, "text": f"song number n{n}"}) for n, doc in enumerate(ids))
    project.write({"songs.jsonl": "\n".join(records)}).run("LeastFrequentTrigrams")
    output = project.folder / "output"
    shutil.rmtree(output / ".improbable")
    path = output / "least_frequent_trigrams.tsv"
    expected = sorted(doc if doc in ORDINARY else f"'{doc}" for doc in ids)
    assert sorted(pd.read_csv(path, sep="\t")["doc"]) == expected
    assert sorted(row[0] for row in duckdb.read_csv(str(path), sep="\t").fetchall()) == expected
    assert sorted(row["doc"] for row in project.rows("least_frequent_trigrams")) == sorted(ids)
    assert sorted(improbable.read("least_frequent_trigrams", output)["doc"].to_pylist()) == sorted(ids)
