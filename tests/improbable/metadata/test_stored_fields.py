import io
from datetime import UTC, datetime

import fastavro
import pyarrow as pa
import pytest
from reading import as_avro, as_parquet, read

from benchmarks.saving import as_csv, as_jsonl
from improbable.arrays.string_index import StringIndex
from improbable.errors import OptionError
from improbable.metadata.dates import read_dates
from improbable.metadata.options import MetadataOptions
from improbable.metadata.stored_fields import StoredFields
from improbable.metadata.table import columns_of, read_table


def values(name, data, path):
    return StoredFields(pa.array([row["metadata"] for row in read({name: data})])).values(path).to_pylist()


@pytest.mark.parametrize("save", [as_jsonl, as_csv, as_avro, as_parquet])
def test_every_format_keeps_the_same_values(save):
    kinds = ["Café\ttab", None, " padded ", "é" * 1000, "é" * 20_000]
    name, data = "r." + save.__name__[3:], save([{"text": "x", "Kind": kind} for kind in kinds])
    expected = [["Café\ttab"], [], ["padded"], ["é" * 1000], ["é" * 1000 + "…"]]
    assert values(name, data, "Kind") == values(name, data, "kind") == expected
    assert values(name, data, "kin") == [[]] * 5


@pytest.mark.parametrize("save", [as_jsonl, as_parquet])
def test_numbers_truths_and_lists(save):
    data = save([{"text": "", "n": 7, "share": 0.5, "ok": True, "tags": [{"name": "a"}, {"name": "b"}]}])
    assert [values("r", data, path)[0] for path in ("n", "share", "ok", "tags.name")] == [
        *(["7"], ["0.5"], ["true"], ["a", "b"])
    ]


@pytest.mark.parametrize("others", [0, 40])
def test_records_of_few_fields_and_of_many_keep_the_same(others):
    filler = {f"n{number}": "x" for number in range(others)}
    data = as_jsonl([filler | {"text": "", "kind": kind, "at": {"port": "Hull"}} for kind in ("a", "é" * 9000)])
    assert values("r", data, "Kind") == [["a"], ["é" * 1000 + "…"]]
    assert values("r", data, "at.port") == [["Hull"]] * 2
    assert values("r", data + b'{"text": "", "KIND": "b"}', "kind")[::2] == [["a"], ["b"]]


def test_native_timestamps():
    moment, out = datetime(1970, 1, 2, 8, 15, tzinfo=UTC), io.BytesIO()
    at = {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}}
    schema = {"type": "record", "name": "R", "fields": [{"name": "text", "type": "string"}, at]}
    fastavro.writer(out, schema, [{"text": "", "at": moment}])
    zoned = pa.table({"text": [""], "at": pa.array([moment], pa.timestamp("ns", "+01:00"))})
    for data in (out.getvalue(), as_parquet(zoned)):
        assert read_dates(pa.array(values("r", data, "at")[0]))[0].to_pylist() == ["1970-01-02T08:15:00Z"]


def test_a_table_is_read_by_its_id(tmp_path):
    (path := tmp_path / "t.jsonl").write_bytes(
        as_jsonl([{"key": 7, "topics": ["a"], "at": {"port": "Hull"}}, {"n": 1}])
    )
    table = read_table(str(path), "key")
    assert (table["doc"].to_pylist(), columns_of(table, "")) == (["7"], ["topics", "at.port"])
    with pytest.raises(OptionError, match="no records with a field 'id'"):
        read_table(str(path), "id")
    path.write_bytes(as_jsonl([{"id": "a"}, {"id": "a"}]))
    with pytest.raises(OptionError, match="the id 'a' more than once"):
        read_table(str(path), "id")


@pytest.mark.parametrize("settings", [{"id_pattern": "("}, {"id_pattern": "(a)"}, {"date_format": "dd/mm/yyyy"}])
def test_bad_options_name_their_flag(settings):
    with pytest.raises(OptionError, match="--" + next(iter(settings)).replace("_", "-")):
        MetadataOptions(**settings)


def test_strings_that_share_a_hash_are_told_apart():
    one, other, absent = ("x" * 300 + end for end in "abc")
    assert StringIndex(pa.array([one, "", other])).find(pa.array([other, absent, one, ""])).to_pylist() == [
        2,
        None,
        0,
        1,
    ]
