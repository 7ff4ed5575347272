"""Telling a Project Gutenberg book from its header and licence."""

import re

# The header, and the old licence within it, lie in this many characters from the top.
HEADER_WITHIN = 40_000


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
_TITLE = _line(r"Title:[ \t]*([^\r\n]+)")
_FIRST_LINE = _line(r"\**(?:The )?Project Gutenberg(?:'s)?(?: E-?(?:text|book)(?: of|,)?)? +([^*\r\n]+)")
# What marks a paragraph near the start of a book as its transcribers'.
CREDIT = re.compile(r"gutenberg|\be-?(?:text|book)|produced by|proofread", re.IGNORECASE)
CREDITS_WITHIN = 4000
_PARAGRAPH = re.compile(r"\s*((?:[^\r\n]*\S[^\S\r\n]*(?:\r\n?|\n))+)")


def strip_gutenberg(text: str) -> str:
    """The book alone. Text that bears none of Project Gutenberg's marks is returned as it is."""
    start, end = book_span(text)
    return text if (start, end) == (0, len(text)) else text[start:end].lstrip("\r\n").rstrip() + "\n"


def book_span(text: str) -> tuple[int, int]:
    """Where the header ends and the licence starts."""
    if not any(mark in text for mark in _MARKS):
        return 0, len(text)
    start = _header_end(text)
    end = _END.search(text, start)
    return start, end.start() if end else len(text)


def after_credits(text: str, start: int) -> int:
    """Where the author's words begin, given where the header ends. A text with no header has no credits."""
    limit = start + CREDITS_WITHIN
    while start and (paragraph := _PARAGRAPH.match(text, start, limit)) and CREDIT.search(paragraph[1]):
        start = paragraph.end()
    return start


def title_in_header(header: str) -> str:
    if found := _TITLE.search(header):
        return found[1]
    found = _FIRST_LINE.match(header.lstrip())
    return found[1].partition(", by ")[0].rstrip(", ") if found else ""


def _header_end(text: str) -> int:
    found = _START.search(text, 0, HEADER_WITHIN) or _SHORT_HEADER_END.search(text, 0, HEADER_WITHIN)
    if not found:
        found = _SMALL_PRINT_END.search(text, 0, HEADER_WITHIN)
        # In a short book whose header has been removed, small print that nothing follows is the licence at its end.
        if found and not text[found.end() :].strip():
            return 0
    return found.end() if found else 0
