from datetime import date

import pyarrow as pa

from improbable.readers.batch import Batch
from improbable.readers.file import Document
from improbable.readers.metadata import encode_metadata
from improbable.readers.metadata_column import field_text, field_values
from improbable.storage.parts import read_part, write_part
from improbable.storage.schemas import PREPARED


def test_a_whole_file_keeps_its_title_and_metadata():
    stated = {"author": ["Harbour Office", "Pilot"], "date": date(2026, 3, 1), "pages": 3, "none": None, "empty": ""}
    batch = Batch(1000)
    batch.add_document(Document("plain", b"x", "plain.txt", 0))
    batch.add_document(Document("rich", b"y", "rich.pdf", 0, "Tides", stated))
    table = batch.take()
    metadata = table["metadata"].chunk(0)
    assert table["title"].to_pylist() == ["", "Tides"]
    assert metadata[0].as_py() == ""
    assert field_values(metadata, "author").to_pylist() == [[], ["Harbour Office", "Pilot"]]
    assert [field_text(metadata, name)[1].as_py() for name in stated] == [
        *("Harbour Office, Pilot", "2026-03-01", "3", "", "")
    ]


def test_a_value_cannot_pose_as_another_field():
    metadata = pa.array([encode_metadata({"note": "a\x1eauthor\x1fb\ud83d"})])
    assert field_values(metadata, "author").to_pylist() == [[]]
    assert field_values(metadata, "note").to_pylist() == [["a author b?"]]


def test_the_author_column_of_format_1_reads_as_metadata(tmp_path):
    row = {"doc": "d", "terms": ["a", ""], "title": "", "metadata": "Zoë", "file": "f", "record": 1, "text": "a"}
    old = pa.RecordBatch.from_pylist([row], PREPARED).rename_columns({"metadata": "author"})
    write_part(str(tmp_path / "part.arrow"), old)
    (tmp_path / "part-00000").write_text("d\ta \t\tZoë\tf\t1\ta\n")
    for name in ("part.arrow", "part-00000"):
        (batch,) = read_part(str(tmp_path / name), PREPARED)
        assert field_text(batch["metadata"], "author").to_pylist() == ["Zoë"]
