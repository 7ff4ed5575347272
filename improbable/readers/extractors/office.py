"""Word, PowerPoint, OpenDocument and RTF files: their body, tables and notes, without headers and footers."""

import re
from collections.abc import Iterable, Iterator, Mapping

import anydoc

from improbable.readers.extractors import Extracted
from improbable.readers.extractors.package import office_properties, open_package
from improbable.readers.extractors.titles import stated, titled
from improbable.readers.limits import ENCRYPTED, Refusal
from improbable.readers.options import ReadOptions

_RTF_PROPERTY = re.compile(rb"\{\\(title|author) ?((?:[^{}\\]|\\.)*)\}", re.DOTALL)
_RTF_CREATED = re.compile(rb"\\creatim ?\\yr([1-9]\d{3}) ?\\mo(\d+) ?\\dy(\d+)")
_RTF_CODE_PAGE = re.compile(rb"\\ansicpg\d+")


def extract(data: bytes, options: ReadOptions) -> Extracted:
    package, size = open_package(data, options) if data.startswith(b"PK") else (None, 0)
    if data.startswith(b"{") and data.count(b"{") > data.count(b"}") and not data.rstrip(b"\0\r\n ").endswith(b"}"):
        raise ValueError("the RTF has no closing brace")  # The library would read it as far as it goes.
    text = _text(data)
    title, metadata = office_properties(package) if package else _rtf_properties(data)
    return titled(text, title, metadata)._replace(unpacked_bytes=size)


def _text(data: bytes) -> str:
    try:
        document = anydoc.to_document(data, None if anydoc.format_from_bytes(data) else "docx")
    except anydoc.EncryptedError:
        raise Refusal(ENCRYPTED) from None
    except anydoc.ResourceLimitError as problem:
        raise Refusal(f"it expands too far ({problem}); divide it, or leave it out with --exclude") from None
    blocks = [*document.blocks, *(block for note in document.notes for block in note.blocks)]
    return "\n\n".join(filter(None, _paragraphs(blocks)))


def _paragraphs(blocks: Iterable[anydoc.Block]) -> Iterator[str]:
    for block in blocks:
        if content := block.content:
            yield _line(content)
        elif listed := block.list:
            yield from _paragraphs(inner for item in listed.items for inner in item.blocks)
        elif table := block.table:
            yield from _paragraphs(
                inner for row in table.grid for slot in row if (cell := slot.cell) for inner in cell.blocks
            )
        else:
            yield from _paragraphs(block.blocks or [])


def _line(inlines: list[anydoc.Inline]) -> str:
    line = ""
    for inline in inlines:
        kind = inline.kind
        if kind == "text":
            line += inline.text or ""
        elif kind == "link":
            line += _line(inline.content or [])
        elif kind in ("line_break", "math"):
            line += "\n" if kind == "line_break" else " "
    return line


def _rtf_properties(data: bytes) -> tuple[str, Mapping[str, object]]:
    """The library gives no properties, but undoes their escapes if each is handed to it as a document."""
    if not data.startswith(b"{\\rtf") or (start := data.find(b"{\\info")) < 0:
        return "", {}
    info = data[start : start + 4096]
    opening = b"{\\rtf1\\ansi" + b"".join(_RTF_CODE_PAGE.findall(data, 0, start)[:1])
    found = {name: stated(_text(b"%s %s}" % (opening, value))) for name, value in _RTF_PROPERTY.findall(info)[::-1]}
    created = _RTF_CREATED.search(info)
    date = "{}-{:02}-{:02}".format(*map(int, created.groups())) if created else None
    return found.get(b"title", ""), {"author": found.get(b"author"), "date": date}
