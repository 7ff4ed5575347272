"""Which reader takes a file: told by its first bytes where they are unmistakable, and otherwise by its suffix.

A reader is a module with `read(stream, file)` and, if its files can be split, `pieces(stream, options, split_bytes)`.
"""

import re
from functools import cache
from importlib import import_module
from types import ModuleType

from improbable.readers.binary_detection import KINDS_BY_SUFFIX, POSTSCRIPT, check_kind, kind_passed_over
from improbable.readers.limits import Refusal
from improbable.readers.options import ReadOptions

HEAD_BYTES = 512

READERS = {
    ".txt": "text",
    ".avro": "avro",
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".csv", ".tsv", ".tab"], "delimited"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json_records"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "web_page"),
    ".pdf": "pdf",
    **dict.fromkeys([".docx", ".docm", ".dotx", ".odt", ".ott", ".rtf"], "office"),
    **dict.fromkeys([".pptx", ".pptm", ".ppsx", ".potx", ".odp"], "office"),
    ".epub": "epub",
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbook"),
    ".eml": "mail",
    **dict.fromkeys([".mbox", ".mbx"], "mbox"),
    **dict.fromkeys([".md", ".markdown", ".mdown", ".mkd", ".mdx", ".rmd", ".qmd"], "markdown"),
    ".ipynb": "notebook",
    **dict.fromkeys([".srt", ".vtt", ".ass", ".ssa"], "subtitles"),
    **dict.fromkeys([".xml", ".tei", ".nxml", ".rss", ".atom"], "xml_document"),
    **dict.fromkeys([".warc", ".wet"], "warc"),
    ".zip": "zip_archive",
    ".tar": "tar_archive",
    **dict.fromkeys([".gz", ".gzip", ".tgz", ".bz2", ".tbz2", ".xz", ".txz", ".zst", ".zstd"], "compressed"),
}

_MODULES = {
    "text": "text",
    "passed_over": "passed_over",
    "mail": "mail.message",
    "mbox": "mail.mbox",
    **{name: f"records.{name}" for name in ("avro", "parquet", "delimited", "json_records", "workbook", "text_lines")},
    **{name: f"archives.{name}" for name in ("compressed", "zip_archive", "tar_archive", "warc")},
    **dict.fromkeys(["web_page", "pdf", "office", "epub"], "extracted"),
    **dict.fromkeys(["markdown", "notebook", "subtitles", "xml_document"], "extracted"),
}

# What a byte of each format costs to read, in bytes of plain text.
COSTS = {"pdf": 16, "office": 8, "epub": 8, "workbook": 16, "subtitles": 16, "xml_document": 6, "mail": 6, "mbox": 6}
COSTS |= {"markdown": 4, "web_page": 2, "warc": 2, "zip_archive": 3, "avro": 3, "parquet": 3}
_PACKING_RATIO = 3

_SIGNATURES = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)"
    rb"|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))"
    rb"|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zstandard>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
    rb"|(?P<avro>Obj\x01)"
    rb"|(?P<parquet>PAR1\x15)"
    rb"|(?P<zip_archive>PK(?:\x03\x04|\x05\x06))"
    rb"|(?P<tar_archive>(?s:.{257})ustar(?:\x0000|  \0))"
    rb"|(?P<pdf>\s*%PDF-\d)"
    rb"|(?P<office>\{\\rtf\d)"
    rb"|(?P<compound_file>\xd0\xcf\x11\xe0)"
    rb"|(?P<warc>WARC/[01]\.\d+\r?\n)"
)
# How a file starts, where its suffix says nothing.
_HEADERS = rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)*?"
_MAIL_HEADER = (
    rb"(?i:received|return-path|delivered-to|message-id|dkim-signature|newsgroups|x-mozilla-status):|From:.*@"
)
_OPENINGS = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:"
    rb"(?P<web_page>(?i:\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html[\s>])))"
    rb"|(?P<xml_document><\?xml\s[^>]*>\s*(?:<[?!][^>]*>\s*)*<(?:rss|feed|TEI)[\s>])"
    rb"|(?P<mbox>From \S+ .*\d\d:\d\d.*\n[!-9;-~]+:)"
    rb"|(?P<mail>" + _HEADERS + rb"(?:" + _MAIL_HEADER + rb"))"
    rb")"
)
_IN_MAILDIR = re.compile(r"(?:^|/)(?:cur|new)/\d+\.[^/]+\Z")
_HEADER = re.compile(rb"[A-Z][\w-]+: ")
# Mail servers' own files beside a Maildir's folders, and what Sphinx and MkDocs make for a site's search box.
_INDEX = re.compile(
    r"(?:^|/)(?:dovecot[-.](?:index|list|mailbox|uid|keywords)[^/]*|courierimap[a-z]+|maildirfolder|maildirsize"
    r"|(?<=\.mbox/)table_of_contents|_static/glossary\.json|search/search_index\.json)\Z"
)
# Word's and PowerPoint's formats before 2007. Files of plain text bear these suffixes too.
_OLD_OFFICE = {".doc", ".dot", ".ppt", ".pps", ".pot"}
_PACKAGES = {"office", "epub", "workbook"}
# An object with a quoted name, and after it nothing or another: prose may open with an example of JSON.
_JSON_LINES = re.compile(rb'(?:\xef\xbb\xbf)?\s*\[?\{[ \t]*"[^"\r\n]*"[ \t]*:[^\r\n]*+\s*+(?:\Z|\[?\{)')
_NOT_PLAIN_TEXT = re.compile(b"|".join([_SIGNATURES.pattern, _JSON_LINES.pattern, POSTSCRIPT]))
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


def weight(name: str, size: int) -> int:
    """The size of a text file that would take as long, so that work can be shared out evenly."""
    if name.endswith(".txt"):
        return size
    ending = suffix(name)
    reader = READERS.get(ending, "")
    if reader == "compressed":
        return weight(name[: -len(ending)], size * _PACKING_RATIO)
    return size * COSTS.get(reader, 1)


def signature(head: bytes) -> str | None:
    """The codec or binary format that these first bytes announce."""
    found = _SIGNATURES.match(head)
    return found.lastgroup if found else None


def kind_of(name: str, head: bytes) -> str | None:
    """What a file is, if it is no document and is passed over."""
    return kind_passed_over(suffix(name), head) or ("index file" if _INDEX.search(name) else None)


def format_of(name: str, head: bytes, options: ReadOptions) -> str:
    """The name of its reader, or of its extractor."""
    if name.endswith(".txt") and not options.doc_per_line and not _NOT_PLAIN_TEXT.match(head):
        return "text"  # What the rest would find, for the commonest file.
    ending, announced = format_suffix(name), signature(head)
    named = READERS.get(ending)
    may_be_other = ending == ".json" or not (named or announced)
    if ending in KINDS_BY_SUFFIX or (may_be_other and kind_of(name, head)):
        return "passed_over"
    if announced in _CODECS:
        return "compressed"
    check_kind(ending, head)
    if announced in ("zip_archive", "compound_file") and named in _PACKAGES:
        return named
    if announced == "compound_file":
        if ending not in _OLD_OFFICE:
            raise Refusal("it is an Outlook or Office file of a kind that is not read; save it as .eml or PDF")
        return "office"
    found = announced or named or _by_opening(name, head)
    if found == "text" and _JSON_LINES.match(head):
        return "json_records"
    return "text_lines" if options.doc_per_line and found in ("text", "markdown") else found


def _by_opening(name: str, head: bytes) -> str:
    if found := _OPENINGS.match(head):
        return str(found.lastgroup)
    return "mail" if _HEADER.match(head) and _IN_MAILDIR.search(name) else "text"


def reader_for(name: str, head: bytes, options: ReadOptions) -> ModuleType:
    return _load(format_of(name, head, options))


@cache
def _load(reader: str) -> ModuleType:
    return import_module(f"improbable.readers.{_MODULES[reader]}")
