"""Web archives (WARC) and their plain-text form (WET). A document is a page that was fetched, named by its URL."""

import re
from collections.abc import Iterator
from typing import IO, BinaryIO, cast

import pyarrow as pa
from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import BufferedReader, ChunkedDataReader
from warcio.recordloader import ArcWarcRecord

from improbable.readers import formats
from improbable.readers.binary_detection import check_text
from improbable.readers.decoding import decode_labelled
from improbable.readers.extracted import as_items
from improbable.readers.extractors import Extracted
from improbable.readers.file import File, Item, explain
from improbable.readers.isolation import extract_isolated
from improbable.readers.limits import read_at_most
from improbable.readers.notices import PASSED_OVER, Notice
from improbable.readers.options import ReadOptions
from improbable.readers.splits import Piece

_EXTRACTORS = {
    **dict.fromkeys(["text/html", "application/xhtml+xml"], "web_page"),
    "text/plain": "",
    "text/markdown": "markdown",
    "application/pdf": "pdf",
}
_KINDS = {
    "image": "picture",
    "audio": "audio file",
    "video": "video",
    "css": "style sheet",
    "script": "script",
    "font": "font",
}
_CHARSET = re.compile(r"charset=[\"']?([\w.:-]+)")
_BLOCK_BYTES = 1 << 16


def pieces(stream: BinaryIO, options: ReadOptions, split_bytes: int) -> Iterator[Piece]:
    records = WARCIterator(stream, no_record_parse=True, block_size=_BLOCK_BYTES)
    start = 0
    for record in records:
        _finish(record, records)
        stop = records.offset
        yield Piece(start, stop, 1, (stop - start) * formats.COSTS["warc"])
        start = stop


def read(stream: BinaryIO, file: File) -> Iterator[Item]:
    if file.split:
        stream.seek(file.split.start)
    number, end = file.first_record, file.split.start if file.split else 0
    try:
        records = WARCIterator(stream, block_size=_BLOCK_BYTES)
        for record in records:
            file.budget.spend_on_lines(1)
            try:
                items = list(_read_record(record, number, file))
            except Exception as problem:
                if file.budget.spent:
                    raise
                items = [file.error(number, explain(problem))]
            _finish(record, records)
            yield from items
            number, end = number + 1, records.offset
            if file.split and end >= file.split.stop:
                return
        if records.fh.tell() > end:
            raise ValueError("it ends within a record")
    except Exception as problem:
        raise file.broken(number, problem) from problem


def _finish(record: ArcWarcRecord, records: WARCIterator) -> None:
    """The library takes a cut for the end of the file, and only warns of a wrong length."""
    records.INC_RECORD = ""
    records.read_to_end()
    if record.length is None or record.raw_stream.limit or records.err_count:
        raise ValueError("a record is not as long as it declares")


def _read_record(record: ArcWarcRecord, number: int, file: File) -> Iterator[Item]:
    header, http = record.rec_headers.get_header, record.http_headers
    url = header("WARC-Target-URI", "").strip("<>")
    # Crawlers also keep their look-ups of names, their logs and each site's rules for them.
    is_own = url.startswith(("dns:", "metadata:", "urn:")) or url.endswith("/robots.txt")
    if record.rec_type not in ("response", "resource", "conversion") or is_own:
        return
    label = (http.get_header("Content-Type", "text/html") if http else record.content_type or "text/plain").lower()
    extractor = _EXTRACTORS.get(label.partition(";")[0].strip())
    if http and http.get_statuscode() != "200":
        yield Notice(PASSED_OVER, "redirected or failed request")
    elif extractor is None or (extractor == "pdf" and header("WARC-Truncated")):
        yield Notice(PASSED_OVER, next((kind for word, kind in _KINDS.items() if word in label), "other download"))
    else:
        data = read_at_most(_body(record), file.options.max_document_bytes, file.options)
        found = _extract(extractor, data, label, file.options)
        metadata = dict(found.metadata or {})
        metadata["date"] = metadata.get("date") or header("WARC-Date")
        doc = url or f"{file.path}#{number}"
        yield from as_items(
            Extracted(found.text, found.title, metadata, len(data), found.passed_over), doc, number, file
        )


def _body(record: ArcWarcRecord) -> IO[bytes]:
    """As `content_stream` gives it, but that unpacks a whole chunk at once, however far it expands."""
    http = record.http_headers
    transfer, coding = (
        http.get_header(f"{name}-Encoding", "").lower() if http else "" for name in ("Transfer", "Content")
    )
    body: IO[bytes] = ChunkedDataReader(record.raw_stream) if transfer == "chunked" else record.raw_stream
    if coding in ("br", "zstd"):
        packed = pa.BufferReader(body.read())
        return cast(IO[bytes], pa.CompressedInputStream(packed, "brotli" if coding == "br" else coding))
    return BufferedReader(body, decomp_type=coding.removeprefix("x-")) if coding.endswith(("gzip", "deflate")) else body


def _extract(extractor: str, data: bytes, label: str, options: ReadOptions) -> Extracted:
    if extractor != "pdf":
        charset = _CHARSET.search(label)
        text = decode_labelled(data, charset[1] if charset else options.encoding, extractor == "web_page")
        data = text.removeprefix("\ufeff").encode(errors="replace")
        check_text(data)
        if not extractor:
            return Extracted(data)
    found: Extracted = extract_isolated(extractor, data, options)
    return found
