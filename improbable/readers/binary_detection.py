"""Telling the files that are not text, so that their bytes are never counted as words."""

import re

from improbable.readers.limits import Refusal

_REMOVE = "leave it out with --exclude"
_AS_PDF = f"it is a formatted document of a kind that is not read; save it as PDF, or {_REMOVE}"

_REFUSED_SUFFIXES = {
    ending: cause
    for endings, cause in {
        ".mobi .azw .azw3 .djvu .xps": _AS_PDF,
        ".pst .ost": f"it is an Outlook mailbox; export it as mbox, or {_REMOVE}",
        ".7z .rar .lz4 .br .snappy .deflate": "it is packed in a way that is not read; unpack it first",
    }.items()
    for ending in endings.split()
}

# What lies beside documents and is none. The kinds are in the singular, as the summary counts them.
KINDS_BY_SUFFIX = {
    ending: kind
    for endings, kind in {
        ".png .apng .jpg .jpeg .jfif .gif .bmp .tif .tiff .webp .avif .jxl .jp2 .ico .cur .heic .heif": "picture",
        ".svg .svgz .eps .psd .xcf .emf .wmf .cr2 .nef .dng .odg": "picture",
        ".mp3 .wav .flac .ogg .oga .opus .m4a .aac .wma .aif .aiff .mid .midi .amr": "audio file",
        ".mp4 .m4v .mov .avi .mkv .webm .wmv .flv .mpg .mpeg .ogv .3gp .swf": "video",
        ".css .scss .sass .less .xsl .xslt": "style sheet",
        ".js .mjs .cjs .wasm": "script",
        ".pyc .pyo .class .o .so .dylib .dll": "compiled code file",
        ".woff .woff2 .ttf .otf .eot": "font",
        ".msf": "index file",
    }.items()
    for ending in endings.split()
}
_KINDS_BY_HEAD = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|(?:<\?xml[^>]*>\s*)?<svg\s": "picture",
    rb"ID3[\2-\4]\0|fLaC[\0\x80]|OggS\0|RIFF....WAVE": "audio file",
    rb"\0\0\0.ftyp|\x1aE\xdf\xa3|RIFF....AVI ": "video",
    rb'\{"version":3,"(?:file|sources|names|mappings)"': "script",  # Its source map.
    rb"# Sphinx inventory version": "index file",
}
_HEADS = re.compile(b"|".join(b"(%s)" % head for head in _KINDS_BY_HEAD), re.DOTALL)

# Tabs, line ends, form feeds, backspaces, escapes and the end-of-file mark of DOS all occur in text.
_CONTROLS = bytes(set(range(32)) - set(b"\b\t\n\v\f\r\x1a\x1b"))
_SAMPLE_BYTES = 1024

POSTSCRIPT = b"%!PS"
ZEROS = b"\0\0"
BINARY = f"it holds binary data, not text; {_REMOVE} (for UTF-16 with no byte-order mark, give --encoding utf-16-le)"


def kind_passed_over(suffix: str, head: bytes) -> str | None:
    if kind := KINDS_BY_SUFFIX.get(suffix):
        return kind
    found = _HEADS.match(head)
    return list(_KINDS_BY_HEAD.values())[found.lastindex - 1] if found and found.lastindex else None


def check_kind(suffix: str, head: bytes) -> None:
    """Refuse a file whose suffix or first bytes belong to a format that is not read."""
    if cause := _REFUSED_SUFFIXES.get(suffix):
        raise Refusal(cause)
    if head.startswith(POSTSCRIPT):
        raise Refusal(_AS_PDF)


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
