"""What plain text may hold that is not text: a terminal's colour codes, and the addresses of links."""

import re

# ECMA-48's control sequences, commands such as a window's title or a link, and choices of character set.
_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\r\n]*(?:\x07|\x1b\\)|[()][0-2AB])")
_ADDRESS = re.compile(r"https?://[!#-;=?-~]*")


def with_line_feeds(utf8: bytes) -> bytes:
    return utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in utf8 else utf8


def without_colour_codes(utf8: bytes) -> bytes:
    return _ESCAPE.sub(b"", utf8) if 0x1B in utf8 else utf8


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("", text).replace("<>", "") if "/" in text else text
