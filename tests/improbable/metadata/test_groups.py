"""The groups that --group-by makes."""

import pyarrow as pa
import pytest

from improbable.metadata.groups import groups_of, nobody_has, periods_between
from improbable.metadata.periods import field_behind

DATES = ["2026-03-01T09:15:00Z", "2027-01-01", "2026-03", "1847", ""]


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("day", [["2026-03-01"], ["2027-01-01"], [], [], []]),
        ("week", [["2026-W09"], ["2026-W53"], [], [], []]),
        ("month", [["2026-03"], ["2027-01"], ["2026-03"], [], []]),
        ("Year", [["2026"], ["2027"], ["2026"], ["1847"], []]),
        ("decade", [["2020s"], ["2020s"], ["2020s"], ["1840s"], []]),
    ],
)
def test_a_date_is_in_the_period_that_it_tells(period, expected):
    assert field_behind(period) == "date"
    assert groups_of(period, pa.array(DATES)).to_pylist() == expected


def test_a_list_puts_a_document_in_each_of_its_groups_once():
    topics = pa.array([["x"], ["tea", "rice", "tea"], [], [""], ["rice"]])[1:]
    assert groups_of("topic", topics).to_pylist() == [["tea", "rice"], [], [], ["rice"]]
    assert groups_of("topic", topics[:0]).to_pylist() == []


def test_a_folder_is_that_of_the_file():
    assert field_behind("folder") == "file"
    assert groups_of("folder", pa.array(["a/b/c.txt", "d.txt"])).to_pylist() == [["a/b"], ["."]]


def test_no_period_is_missed():
    assert periods_between("month", "2025-11-30", "2026-03") == ["2025-11", "2025-12", "2026-01", "2026-02", "2026-03"]
    assert periods_between("week", "2026-12-27", "2027-01-04T10:00:00") == ["2026-W52", "2026-W53", "2027-W01"]
    assert periods_between("year", "0001", "9999") == [f"{year:04}" for year in range(1, 10_000)]
    assert periods_between("decade", "1969", "1980") == ["1960s", "1970s", "1980s"]


def test_a_field_that_nobody_has_gets_the_nearest_names():
    assert str(nobody_has("--group-by", "prodcut", ["author", "Product"])).endswith("Did you mean 'Product'?")
    assert str(nobody_has("--group-by", "zzz", ["author", "product"])).endswith("There are 'author', 'product'.")
    assert "--date-field" in str(nobody_has("--group-by", "month", []))
