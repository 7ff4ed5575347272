"""What a run's summary shows is true of the whole result."""

import pyarrow as pa
from hypothesis import example, given
from hypothesis import strategies as st

from improbable.query.preview import BestRows
from improbable.results import Preview
from improbable.storage.schemas import schema_of

ROWS = st.tuples(st.sampled_from("abcdefghiZé"), st.integers(1, 3), st.integers(0, 3), st.sampled_from("xyz"))
SCHEMA = schema_of({"doc": "name", "rank": "int32", "score": "double", "phrase": "string"})


@given(st.lists(st.lists(ROWS, max_size=20), max_size=5), st.booleans(), st.booleans())
@example([[("b", 1, 1, "x"), ("b", 1, 0, "x")]], True, False)
def test_the_best_rows_do_not_depend_on_order_or_batches(batches, is_ranked, last_first):
    schema = SCHEMA if is_ranked else SCHEMA.remove(1)
    best = BestRows(Preview("doc", "score", "phrase", "The best", last_first=last_first), schema)
    for rows in batches:
        records = [dict(zip(SCHEMA.names, row, strict=True)) for row in [("A", 1, 9, "unused"), *rows]]
        best.add(pa.RecordBatch.from_pylist(records, schema)[1:])
    expected = {}
    rows = [row for rows in batches for row in rows]
    for doc, _, score, phrase in sorted(rows, key=lambda row: (row[1] if is_ranked else -row[2], row[3], row[2])):
        expected.setdefault(doc, [doc, score, phrase])
    assert best.result()["rows"] == sorted(expected.values(), reverse=last_first)[:5]
    assert ("5 documents" in best.result()["caption"]) == (len(expected) > 5)


def test_the_summary_finds_a_top_term_that_comes_late_in_the_file_and_recalls_it(project):
    filler = " ".join(f"w{n}" for n in range(5000))
    project.write({f"{doc}.txt": f"{filler} early{doc} {f'zz{doc} ' * 3}" for doc in "gfedcba"})
    lines = ["  The top term of each of the first 5 documents:", *(f"  {doc}      5.84  zz{doc}" for doc in "abcde")]
    for _ in range(2):
        assert project.run("TfIdf").stdout.splitlines()[-6:] == lines
