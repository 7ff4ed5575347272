import gzip

import pyarrow as pa
import pytest
from document_files import DOCUMENTS, WORDS, fields
from reading import PNG, notices, read, read_skipping, refusal, texts

from benchmarks.saving_documents import TITLE, as_warc_record

SITE, PAGE = "https://example.org/", "200 OK\r\nContent-Type: text/html"
PACKED = gzip.compress(DOCUMENTS["d.html"])
RECORDS = [
    as_warc_record(f"{SITE}a", DOCUMENTS["d.html"], PAGE),
    as_warc_record(f"{SITE}a", b"GET /a").replace(b"conversion", b"metadata"),
    as_warc_record(f"<{SITE}b>", DOCUMENTS["d.html"].decode().encode("cp850"), f"{PAGE}; charset=cp850"),
    as_warc_record(
        f"{SITE}c",
        b"%x\r\n%s\r\n0\r\n\r\n" % (len(PACKED), PACKED),
        f"{PAGE}\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip",
    ),
    as_warc_record(f"{SITE}robots.txt", b"Disallow: /", "200 OK\r\nContent-Type: text/plain"),
    as_warc_record(f"{SITE}gone", b"Not found", "404 Not Found"),
    as_warc_record(f"{SITE}p", PNG, "200 OK\r\nContent-Type: image/png"),
    as_warc_record(f"{SITE}d", DOCUMENTS["d.pdf"], "200 OK\r\nContent-Type: application/pdf"),
]


@pytest.mark.parametrize("files", [{"c.warc": b"".join(RECORDS)}, {"c.warc.gz": b"".join(map(gzip.compress, RECORDS))}])
@pytest.mark.parametrize("split_bytes", [0, 1500])
def test_a_crawl_gives_the_pages_that_were_fetched(files, split_bytes):
    rows = read(files, split_bytes=split_bytes)
    assert [(row["doc"], row["record"]) for row in rows] == [
        (SITE + n, r) for n, r in zip("abcd", [1, 3, 4, 8], strict=True)
    ]
    assert all((row["title"], row["text"].split()) == (TITLE, WORDS) and fields(row)["date"] for row in rows)
    assert [each.detail for each in notices(files)] == ["redirected or failed request", "picture"]


def test_a_cut_or_a_wrong_length_is_an_error():
    first, second = as_warc_record(f"{SITE}a", b"ebb tide"), as_warc_record(f"{SITE}b", b"flood tide")
    for data in (second[:-8], second[:30], second[:6], second.replace(b"Length: 10", b"Length: 5")):
        rows, (error,) = read_skipping({"c.wet": first + data})
        assert (len(rows), error.record) == (1, 2)
    assert read_skipping({"c.warc": RECORDS[0][: RECORDS[0].index(b"HTTP/")]})[1]


def test_a_bad_or_oversize_page_costs_only_its_record():
    bomb = as_warc_record(f"{SITE}z", gzip.compress(b"ebb " * 500_000), f"{PAGE}\r\nContent-Encoding: gzip")
    assert "record 1: it is larger than the limit" in refusal("c.warc", bomb + RECORDS[0], max_document_mb=1)
    assert len(read_skipping({"c.warc": bomb + RECORDS[0]}, max_document_mb=1)[0]) == 1


def test_a_page_sent_in_brotli_is_unpacked():
    record = as_warc_record(SITE, pa.compress(b"<p>ebb", "brotli", asbytes=True), f"{PAGE}\r\nContent-Encoding: br")
    assert texts("c.warc", record) == {SITE: "ebb"}


def test_a_long_packed_crawl_is_streamed():
    data = b"".join(as_warc_record(f"{SITE}{n}", b"ebb " * 1000) for n in range(600))
    assert len(texts("c.wet.gz", gzip.compress(data, 1), max_document_mb=1)) == 600
