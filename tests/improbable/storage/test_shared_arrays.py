"""Parts that point at earlier parts read back whole, and cost only what is new in them."""

import gc
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from harness import WALKTHROUGH
from hypothesis import given
from hypothesis import strategies as st

from improbable.arrays.columns import coded
from improbable.arrays.encoded import by_code, combinations, narrowed, repeated
from improbable.storage.parts import read_part
from improbable.storage.schemas import NAME, columns
from improbable.storage.shared_arrays import SharedArrays

ROWS = 30_000
NAMES = coded(np.arange(ROWS) % 3, pa.array(["a", "b", "c"]))


def write(path, arrays=None, **values):
    path.parent.mkdir(exist_ok=True)
    return (arrays or SharedArrays()).write(str(path), pa.record_batch(values))


def read(path, **types):
    (batch,) = read_part(str(path), columns(**types))
    assert batch.schema == columns(**types)
    return batch.to_pydict()


def test_a_column_that_passes_through_is_not_copied_and_survives_a_move(tmp_path):
    (old := tmp_path / "old").mkdir()
    write(old / "one/part.arrow", name=NAMES)
    name = (arrays := SharedArrays()).read(str(old / "one/part.arrow"))["name"]
    weights = by_code(name.indices, np.array([0.5, 1.5, 2.5]))
    assert write(old / "two/part.arrow", arrays, name=name, weight=weights) == {str(old / "one/part.arrow")}
    assert (old / "two/part.arrow").stat().st_size < 2000

    found = read(old.rename(tmp_path / "new") / "two/part.arrow", name=NAME, weight=pa.float64())
    assert found == {"name": ["a", "b", "c"] * (ROWS // 3), "weight": [0.5, 1.5, 2.5] * (ROWS // 3)}


def test_views_of_one_array_are_told_apart(tmp_path):
    numbers = pa.array([1, 2, 3, -1])
    views = {"head": numbers[:2], "tail": numbers[2:], "unsigned": numbers.view(pa.uint64())[2:]}
    write(tmp_path / "part.arrow", **views)
    found = read(tmp_path / "part.arrow", **{name: view.type for name, view in views.items()})
    assert found == {"head": [1, 2], "tail": [3, -1], "unsigned": [3, 2**64 - 1]}


def test_runs_and_narrow_numbers_come_back_in_the_schemas_types(tmp_path):
    (names,) = repeated([NAMES[:2]], 2)
    write(tmp_path / "part.arrow", name=names, count=narrowed(np.array([0, 1, 255, 256])), note=["x", None, "", "y"])
    found = read(tmp_path / "part.arrow", name=NAME, count=pa.int64(), note=pa.string())
    assert found == {"name": list("aabb"), "count": [0, 1, 255, 256], "note": ["x", None, "", "y"]}


def test_strings_that_are_all_empty(tmp_path):
    write(tmp_path / "part.arrow", one=pa.repeat("", 2), two=pa.array(["", ""]))
    assert read(tmp_path / "part.arrow", one=pa.string(), two=pa.string()) == {"one": ["", ""], "two": ["", ""]}


def test_a_part_is_unmapped_without_waiting_for_the_collector(tmp_path):
    write(tmp_path / "one.arrow", name=NAMES)
    gc.disable()
    try:
        name = (arrays := SharedArrays()).read(str(tmp_path / "one.arrow"))["name"]
        write(tmp_path / "two.arrow", arrays, name=name)
        assert str(tmp_path) in Path("/proc/self/maps").read_text()
        del name, arrays
        assert str(tmp_path) not in Path("/proc/self/maps").read_text()
    finally:
        gc.enable()


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 255, 2**31 - 1])] * 3)))
def test_combinations_code_each_distinct_row_once(rows):
    codes, distinct = combinations(*np.array(rows, np.int32).reshape(-1, 3).T)
    distinct = list(zip(*(each.tolist() for each in distinct), strict=True))
    assert [distinct[code] for code in codes] == rows
    assert len(distinct) == len(set(rows))


@pytest.mark.parametrize("lost", ["trigrams-*", "exploded_trigrams-*", "trigram_mle_frequencies-*"])
def test_a_stage_that_others_point_at_is_deleted(project, lost):
    project.write(WALKTHROUGH).run("LeastFrequentTrigrams")
    good = project.table("trigram_mle_frequencies")
    for part in project.folder.glob(f"output/.improbable/data/{lost}/*"):
        part.unlink()
    assert "Run `luigi" in project.improbable("cat", "trigram_mle_frequencies", status=3).stderr
    project.run("LeastFrequentTrigrams")
    assert project.table("trigram_mle_frequencies") == good
    assert len(project.rows("trigram_frequency_sum")) == 12
