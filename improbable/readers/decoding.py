"""Bytes to text, in UTF-8."""

import codecs
import logging
from collections.abc import Iterator
from itertools import chain

from bs4.dammit import UnicodeDammit

from improbable.readers.binary_detection import check_text
from improbable.readers.limits import Refusal

# On a few accents the detector cannot tell these rarities from Windows-1252, which is then by far the likelier.
_UNLIKELY = (
    *(f"iso8859-{part}" for part in (3, 4, 10, 14, 15, 16)),
    *(f"cp{page}" for page in (720, 737, 775, 856, 857, 858, 860, 861, 862, 863, 864, 865, 869, 1006, 1258)),
    *(f"cp{page}" for page in (273, 424, 500, 875, 1026, 1140)),
    *("iso-8859-1", "hp-roman8", "macgreek", "maciceland", "maclatin2", "macturkish"),
)
_SAMPLE_BYTES = 200_000

# Leaves a byte that is invalid in UTF-8 for each that was invalid before, so that only its own record is refused.
_KEEP_INVALID = "improbable.keep-invalid"
codecs.register_error(_KEEP_INVALID, lambda problem: ("\udcff", getattr(problem, "end", 0)))

# It warns of bytes that it could not decode, without naming the file; the refusal that follows does.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def _detect(data: bytes, is_html: bool = False) -> tuple[str, str | None]:
    """The encoding, and the text unless the bytes are damaged."""
    if data in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):  # An empty file, whose mark the library overlooks.
        return "utf-16", ""
    found = UnicodeDammit(data, user_encodings=["utf-8"], exclude_encodings=_UNLIKELY, is_html=is_html)
    guess = found.original_encoding or "utf-8"
    # Nearly any bytes are valid in some old encoding, so damaged Unicode would come out as nonsense, not as an error.
    encoding = found.detector.sniffed_encoding or ("utf-8" if guess == "utf-8" or _is_nearly_utf8(data) else guess)
    return encoding, found.unicode_markup if encoding == guess and not found.contains_replacement_characters else None


def _is_nearly_utf8(data: bytes) -> bool:
    text = data.decode(errors="replace")
    invalid = text.count("\ufffd")
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    return valid > 2 * invalid


def to_utf8(data: bytes, encoding: str, is_html: bool = False) -> bytes:
    """A whole file, without its byte-order mark. An empty `encoding` is detected."""
    advice = "correct --encoding or leave it out" if encoding else "mend the file, or name its encoding with --encoding"
    encoding, text = (encoding, None) if encoding else _detect(data, is_html)
    if text is None:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as problem:
            if not encoding.lower().startswith(("utf-16", "utf-32")):
                check_text(data)
            raise Refusal(f"byte {problem.start + 1} is not valid {encoding} ({problem.reason}); {advice}") from None
    utf8 = (data if encoding == "utf-8" else text.encode()).removeprefix(codecs.BOM_UTF8)
    check_text(utf8)
    return utf8


class Utf8Blocks:
    """A stream's blocks in UTF-8, with invalid bytes left invalid.

    ASCII reads the same whatever the encoding, so detection waits for the first byte beyond it.
    """

    def __init__(self, blocks: Iterator[bytes], encoding: str) -> None:
        self._blocks, self._encoding = blocks, encoding
        self.converted = False

    def __iter__(self) -> Iterator[bytes]:
        blocks, encoding = self._blocks, self._encoding
        if not encoding:
            for block in blocks:
                if not block.isascii():
                    break
                yield block
            else:
                return
            ahead = [block, next(blocks, b"")]
            blocks, encoding = chain(ahead, blocks), _detect(_sample(b"".join(ahead)))[0]
        if codecs.lookup(encoding).name == "utf-8":
            yield from blocks
            return
        self.converted = True
        for text in codecs.iterdecode(blocks, encoding, _KEEP_INVALID):
            yield text.encode(errors="surrogateescape")


def _sample(data: bytes) -> bytes:
    """From just before the first byte beyond ASCII to a line end, which is never the middle of a character."""
    start = next(at for at in range(0, len(data), 4096) if not data[at : at + 4096].isascii())
    start = max(start - 4096, 0)
    stop = data.find(b"\n", start + _SAMPLE_BYTES)
    # In UTF-16 and UTF-32 a line end has zero bytes beside it, and the cut must fall between whole units.
    if stop > 0 and 0 in data[stop - 1 : stop + 2]:
        stop -= stop % 4
    return data[start:stop] if stop > 0 else data[start:]
