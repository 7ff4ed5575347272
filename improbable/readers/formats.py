"""Which reader takes a file: told by its first bytes where they are unmistakable, and otherwise by its suffix.

A reader is a module with `read(stream, file)` and, if its files can be split, `pieces(stream, options, split_bytes)`.
"""

import re
from functools import cache
from importlib import import_module
from types import ModuleType

from improbable.readers.binary_detection import check_kind
from improbable.readers.options import ReadOptions

HEAD_BYTES = 512

READERS = {
    ".txt": "text",
    ".avro": "avro",
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".csv", ".tsv", ".tab"], "delimited"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json_records"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    ".zip": "zip_archive",
    ".tar": "tar_archive",
    **dict.fromkeys([".gz", ".gzip", ".tgz", ".bz2", ".tbz2", ".xz", ".txz", ".zst", ".zstd"], "compressed"),
}

_SIGNATURES = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)"
    rb"|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))"
    rb"|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zstandard>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
    rb"|(?P<avro>Obj\x01)"
    rb"|(?P<parquet>PAR1\x15)"
    rb"|(?P<zip_archive>PK(?:\x03\x04|\x05\x06))"
    rb"|(?P<tar_archive>(?s:.{257})ustar(?:\x0000|  \0))"
)
_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html[\s>])", re.IGNORECASE)
# An object with a quoted name, and after it nothing or another: prose may open with an example of JSON.
_JSON_LINES = re.compile(rb'(?:\xef\xbb\xbf)?\s*\[?\{[ \t]*"[^"\r\n]*"[ \t]*:[^\r\n]*+\s*+(?:\Z|\[?\{)')
# What log rotation and backups add to a name: `x.csv.1`, `x.csv-20260301`, `x.csv.bak`.
_ROTATION = re.compile(r"(?:[-._][0-9][-0-9_T]*+|\.(?:bak|old))++\Z")
_CODECS = {"gzip", "bzip2", "xz", "zstandard"}


def suffix(name: str) -> str:
    dot = name.rfind(".")
    return name[dot:].lower() if dot > name.rfind("/") else ""


def format_suffix(name: str) -> str:
    """The suffix that tells the format, which in a rotated file is not the last."""
    ending = suffix(name)
    if ending in READERS:
        return ending
    earlier = suffix(_ROTATION.sub("", name[-255:]))
    return earlier if READERS.get(earlier) in ("delimited", "json_records") else ending


def signature(head: bytes) -> str | None:
    """The codec or binary format that these first bytes announce."""
    found = _SIGNATURES.match(head)
    return found.lastgroup if found else None


def reader_for(name: str, head: bytes, options: ReadOptions) -> ModuleType:
    ending, announced = format_suffix(name), signature(head)
    if announced in _CODECS:
        return _load("compressed")
    check_kind(ending, head)
    reader = announced or READERS.get(ending) or ("html" if _PAGE.match(head) else "text")
    if reader == "text" and _JSON_LINES.match(head):
        reader = "json_records"
    return _load("text_lines" if reader == "text" and options.doc_per_line else reader)


@cache
def _load(reader: str) -> ModuleType:
    return import_module(f"improbable.readers.{reader}")
