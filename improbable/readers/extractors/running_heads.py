"""Telling a PDF's running heads, footers and page numbers from its text, by where they stand and how they repeat."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

_NUMBER = re.compile(r"\d+")
_ROMAN_NUMBER = re.compile(r"(?=.)(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_PAGE_NUMBER = re.compile(r"[-–—\[( ]*(?:page )?\d{1,3}(?: ?(?:of|/) ?\d{1,4})?[-–—\]) ]*", re.IGNORECASE)
_REPEATS = 3
_MAX_CHARACTERS = 200
# In points: lines that differ by no more stand level.
_LEVEL = 3


class EndLine(NamedTuple):
    """One of a page's first or last lines."""

    number: int  # Among the page's lines.
    text: str
    is_top: bool
    inset: float  # From that edge of the page.
    height: float
    is_in_margin: bool


def running_lines(pages: list[list[EndLine]]) -> list[set[int]]:
    """The numbers of each page's lines that are no part of its text."""
    patterns = [[_patterns(line, lines, page) for line in lines] for page, lines in enumerate(pages)]
    seen = Counter(pattern for page in patterns for pattern in set().union(*page))
    needed = max(min(_REPEATS, len(pages)), 2)
    repeated = {pattern for pattern, count in seen.items() if count >= needed}
    # On a chapter's first page the number may stand alone, and elsewhere.
    repeated |= {pattern[-1:] for pattern in repeated if isinstance(pattern[-1], int)}
    found = []
    for lines, page in zip(pages, patterns, strict=True):
        running = [
            line
            for line, own in zip(lines, page, strict=True)
            if own & repeated or (own and len(pages) < _REPEATS and _PAGE_NUMBER.fullmatch(line.text))
        ]
        numbers = {line.number for line in running}
        text = [line for line in lines if line.number not in numbers]
        found.append({line.number for line in running if not any(_is_outside(each, line) for each in text)})
    return found


def _is_outside(line: EndLine, other: EndLine) -> bool:
    return line.is_top == other.is_top and line.inset < other.inset - _LEVEL


def _patterns(line: EndLine, neighbours: list[EndLine], page: int) -> set[tuple[Hashable, ...]]:
    """What the line would share with its like on other pages: its place, and its words or its count of the pages."""
    if not line.is_in_margin or len(line.text) > _MAX_CHARACTERS:
        return set()
    text, place = line.text, (line.is_top, line.inset // _LEVEL)
    patterns: set[tuple[Hashable, ...]] = {(place, text)}
    if not (numbers := _numbers_in(text)):
        return patterns
    inner = min((each for each in neighbours if _is_outside(line, each)), key=lambda each: each.inset, default=None)
    # A numbered line of the text lies close to the next, and a numbered heading is larger.
    is_apart = inner is None or (inner.inset - line.inset > 1.4 * line.height and line.height < 1.2 * inner.height)
    is_outermost = not any(_is_outside(each, line) for each in neighbours)
    for before, number, after in numbers:
        lead = _value(number) - page
        if _PAGE_NUMBER.fullmatch(text) or not (before or after):
            patterns |= {(lead,), (place, lead)}
        elif is_apart or before.endswith("Page "):
            patterns.add((place, before, after, lead))
            # A head that names the section changes, but its number keeps step. So may a footnote, which is a sentence.
            if is_outermost and (not after if before else after.startswith(" ")) and not text.endswith("."):
                patterns.add((place, lead))
    return patterns


def _numbers_in(text: str) -> list[tuple[str, str, str]]:
    """Each with the text before and after it. Only the first or last word is taken for a Roman one."""
    found = [(text[: each.start()], each[0], text[each.end() :]) for each in _NUMBER.finditer(text)]
    if _ROMAN_NUMBER.fullmatch(first := text.partition(" ")[0]):
        found.append(("", first, text[len(first) :]))
    if _ROMAN_NUMBER.fullmatch(last := text.rpartition(" ")[2]):
        found.append((text[: -len(last)], last, ""))
    return found


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    digits = [_ROMAN[letter] for letter in number]
    return sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True))
