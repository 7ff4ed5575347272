"""No record of a stream that fails its checksum counts, even when problems are skipped."""

import gzip
import io
import tarfile
import zipfile

import pytest
from reading import as_tar, notices, read_skipping

LINES = b"".join(b'{"text": "story %d %s"}\n' % (number, b"word " * 400) for number in range(2000))
STORED = gzip.compress(LINES, compresslevel=0)


def stored_zip():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("a.jsonl", LINES)
        archive.writestr("b.txt", "sound")
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "others"),
    [("a.jsonl.gz", STORED, 0), ("a.zip", stored_zip(), 1), ("a.tar", as_tar({"a.jsonl.gz": STORED, "b": b"b"}), 1)],
    ids=["gzip", "zip", "gzip in tar"],
)
def test_a_garbled_record_is_never_kept(name, data, others):
    rows, errors = read_skipping({name: data})
    assert (len(rows), errors) == (2000 + others, [])
    rows, (error,) = read_skipping({name: data.replace(b"story 7 ", b"stork 7 ")})
    assert len(rows) == others
    assert "a.jsonl" in str(error) and "damaged" in str(error)


@pytest.mark.parametrize("data", [STORED[:-100], STORED + b"trailing bytes"], ids=["cut", "followed"])
def test_the_sound_records_before_a_cut_are_kept(data):
    rows, (_,) = read_skipping({"a.jsonl.gz": data})
    assert len(rows) > 1000


def test_a_hard_link_in_a_tar_is_counted():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
        link = tarfile.TarInfo("b.txt")
        link.type, link.linkname = tarfile.LNKTYPE, "a.txt"
        archive.addfile(link)
    assert [notice.detail for notice in notices({"a.tar": content.getvalue()})] == ["hard link"]
