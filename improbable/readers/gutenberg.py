"""Dropping Project Gutenberg's header and licence from a book."""

import re

# The header, and the old licence within it, lie in this many characters from the top.
_HEADER_WITHIN = 40_000


def _line(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\r\n])[ \t\ufeff]*(?:{pattern})", re.IGNORECASE)


_REST_OF_LINE = r"[^\r\n]*"
_PROJECT = r"(?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG"

# Since 2002 the book stands between two starred lines, the first of which may wrap.
_START = _line(rf"\*{{3}} ?START OF {_PROJECT}(?:[^*\r\n]*(?:\r\n?|\n)[^*\r\n]+\*{{3}}|{_REST_OF_LINE})")
# Before that the licence, or small print, came first, with a notice or two in brackets after it.
_SMALL_PRINT_END = _line(
    rf"\*+ ?END[ *]+THE SMALL PRINT{_REST_OF_LINE}(?:\s*\[(?:Portions of this|Project Gutenberg is)[^\]]{{0,400}}\])*"
)
# For some months between the two, a short header said that the small print had moved to the end.
_SHORT_HEADER_END = _line(r'The "legal small print" and other information[^*]{0,400}?how the file may be used\.')
_END = _line(
    rf"\**[ \t]*END OF {_PROJECT}"
    r"|\*+ ?START[ *]+THE SMALL PRINT|\*+ ?START: FULL LICEN[CS]E"
    r"|\*{20,}\s+(?:The )?Project Gutenberg(?:'s)? E-?(?:text|book)"
    r"|More information about this book is at the top of this file"
)
_MARKS = ("Project Gutenberg", "PROJECT GUTENBERG", "SMALL PRINT!")


def strip_gutenberg(text: str) -> str:
    """The book alone. Text that bears none of Project Gutenberg's marks is returned as it is."""
    if not any(mark in text for mark in _MARKS):
        return text
    start = _header_end(text)
    end = _END.search(text, start)
    if not start and not end:
        return text
    return text[start : end.start() if end else None].lstrip("\r\n").rstrip() + "\n"


def _header_end(text: str) -> int:
    found = _START.search(text, 0, _HEADER_WITHIN) or _SHORT_HEADER_END.search(text, 0, _HEADER_WITHIN)
    if not found:
        found = _SMALL_PRINT_END.search(text, 0, _HEADER_WITHIN)
        # In a short book whose header has been removed, small print that nothing follows is the licence at its end.
        if found and not text[found.end() :].strip():
            return 0
    return found.end() if found else 0
