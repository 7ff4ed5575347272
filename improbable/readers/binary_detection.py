"""Telling the files that are not text, so that their bytes are never counted as words."""

import re

from improbable.readers.limits import Refusal

_AS_TEXT = "save its text as .txt, or move it out of the corpus"
_AS_CSV = "save it as CSV, or move it out of the corpus"
_REMOVE = "move it out of the corpus"

_PDF = f"it is a PDF; {_AS_TEXT}"
_IMAGE = f"it is an image; {_REMOVE}"
_TYPESET = f"it is a formatted document; {_AS_TEXT}"
OFFICE = "it is an office document or e-book; save it as .txt or CSV, or move it out of the corpus"

_BY_SUFFIX = {
    ending: cause
    for endings, cause in {
        ".pdf": _PDF,
        ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .ico .heic .svg": _IMAGE,
        ".docx .odt .rtf .epub .mobi .pptx .odp .eps": _TYPESET,
        ".xlsx .xlsm .xls .ods": f"it is a spreadsheet; {_AS_CSV}",
        ".xml": f"it is XML, whose tags would count as words; {_AS_TEXT}",
        ".7z .rar .lz4 .br .snappy .deflate": "it is packed in a way that is not read; unpack it first",
    }.items()
    for ending in endings.split()
}

# Formats that can pass for text, and the commonest others so that the message can name them.
_BY_HEAD = {
    rb"\s*%PDF-\d": _PDF,
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|(?:<\?xml[^>]*>\s*)?<svg\s": _IMAGE,
    rb"\{\\rtf\d|%!PS": _TYPESET,
    rb"\xd0\xcf\x11\xe0": OFFICE,
}
_HEADS = re.compile(b"|".join(b"(%s)" % head for head in _BY_HEAD), re.DOTALL)

# Tabs, line ends, form feeds, backspaces, escapes and the end-of-file mark of DOS all occur in text.
_CONTROLS = bytes(set(range(32)) - set(b"\b\t\n\v\f\r\x1a\x1b"))
_SAMPLE_BYTES = 1024

ZEROS = b"\0\0"
BINARY = f"it holds binary data, not text; {_REMOVE} (for UTF-16 with no byte-order mark, give --encoding utf-16-le)"


def check_kind(suffix: str, head: bytes) -> None:
    """Refuse a file whose suffix or first bytes belong to a format that is not read."""
    if cause := _BY_SUFFIX.get(suffix):
        raise Refusal(cause)
    if (found := _HEADS.match(head)) and found.lastindex:
        raise Refusal(list(_BY_HEAD.values())[found.lastindex - 1])


def check_start(utf8: bytes) -> None:
    if _is_noise(utf8[:_SAMPLE_BYTES]):
        raise Refusal(BINARY)


def check_text(utf8: bytes) -> None:
    """A stray NUL is let pass, as text drawn from PDFs has them; a run is what a failed copy leaves."""
    if _is_noise(utf8[:_SAMPLE_BYTES]) or (0 in utf8 and (ZEROS in utf8 or _is_noise(utf8))):
        raise Refusal(BINARY)


def _is_noise(data: bytes) -> bool:
    """A tenth of random bytes are controls, and next to none in text."""
    return len(data) - len(data.translate(None, _CONTROLS)) > 2 + len(data) // 40
