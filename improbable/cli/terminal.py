"""Laying text out for a person. Every string passes through `safe`, so that users' text cannot steer the terminal."""

import codecs
import io
import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO, cast

from improbable.errors import OptionError
from improbable.runtime.console import printable

BOLD, FAINT, MARK = "1", "2", "1;33"

_WIDEST, _NARROWEST = 110, 30
# Invisible, and either needed to shape a script or not worth showing.
_JOINERS, _DROPPED = re.compile("([\u200c\u200d])"), dict.fromkeys(map(ord, "\u00ad\ufeff\u200b"))
_STEERING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WORDS = re.compile(r" |[^ ]{1,4}")


def wants_table(format_name: str | None) -> bool:
    if format_name or not sys.stdout.isatty():
        return False
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return True


def data_stream() -> BinaryIO:
    """Where TSV, CSV and JSON Lines go: exactly as they are, unless a terminal would obey them."""
    return cast(BinaryIO, _Harmless()) if sys.stdout.isatty() else sys.stdout.buffer


class _Harmless(io.RawIOBase):
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def write(self, data: Any) -> int:
        text = _STEERING.sub(lambda found: printable(found[0]), self._decoder.decode(bytes(data)))
        sys.stdout.buffer.write(text.encode())
        return len(data)


def typed(argument: str) -> str:
    """Bytes that are not UTF-8 are spelt as they are in the id of a file so named."""
    return argument.encode(errors="surrogateescape").decode(errors="backslashreplace")


def typed_words(arguments: Sequence[str]) -> str:
    from improbable.text.tokeniser import terms_in

    words = typed(" ".join(arguments))
    if not terms_in(words):
        raise OptionError(f"{words!r} has no letter or digit. Give at least one word.")
    return words


def safe(text: str) -> str:
    return "".join(part if _JOINERS.fullmatch(part) else printable(part) for part in _JOINERS.split(text))


def styled(text: str, style: str = "") -> str:
    return f"\x1b[{style}m{safe(text)}\x1b[0m" if style and text and _has_colour() else safe(text)


def width_of(text: str) -> int:
    """In a terminal's cells."""
    shown = (each for each in safe(text) if unicodedata.category(each) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in shown)


def table(rows: Sequence[Sequence[str]], alignments: str, styles: Sequence[str] = ()) -> list[str]:
    """A line for each row, with each column aligned by its < or >. One very long cell does not widen the others."""
    widths = [min(max(map(width_of, column)), _columns() // 2) for column in zip(*rows, strict=True)]

    def cell(text: str, column: int) -> str:
        padding, shown = " " * (widths[column] - width_of(text)), styled(text, styles[column] if styles else "")
        return shown + padding if alignments[column] == "<" else padding + shown

    return ["  ".join(cell(text, column) for column, text in enumerate(row)).rstrip(" ") for row in rows]


def wrapped(passage: Iterable[tuple[str, bool]], indent: int) -> list[str]:
    """Runs of text, some of them highlighted, as indented lines. Without colour, a highlight is in brackets."""
    lines: list[list[tuple[str, bool]]] = [[]]
    word: list[tuple[str, bool]] = []
    room = most = _columns() - indent - 1
    runs = [(f"[{text}]" if marked and not _has_colour() else text, marked) for text, marked in passage]
    for piece in [(each, marked) for text, marked in [*runs, (" ", False)] for each in _pieces(text)]:
        word.append(piece)
        size = width_of("".join(text for text, _ in word).rstrip(" "))
        if piece[0] == " " or size >= min(20, most // 2):
            if size > room and lines[-1]:
                lines.append([])
                room = most
            lines[-1] += word
            room, word = room - size - (piece[0] == " "), []
    return [" " * indent + _joined(line) for line in lines if _joined(line)]


def _pieces(text: str) -> list[str]:
    return _WORDS.findall(text.translate(_DROPPED).replace("\n", " ¶ "))


def _joined(line: list[tuple[str, bool]]) -> str:
    runs: list[tuple[str, bool]] = []
    for text, marked in line:
        runs.append((runs.pop()[0] + text if runs and runs[-1][1] == marked else text, marked))
    return "".join(styled(text, MARK * marked) for text, marked in runs).strip(" ")


def _columns() -> int:
    return min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST)


def _has_colour() -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
