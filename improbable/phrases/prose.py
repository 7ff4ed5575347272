"""The text that phrases are taken from: with broken words mended, and hard-wrapped lines joined."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import after, bytes_of, codes_of, mask_of, parent_indices_at, places_of, spliced
from improbable.readers.gutenberg import CREDIT, CREDITS_WITHIN, strip_gutenberg
from improbable.text import rules
from improbable.text.broken_words import find_breaks, is_conjunction
from improbable.text.offsets import TermOffsets

_LINE_FEED, _RETURN, _BLANK = b"\n\r "
_WIDEST_INDENT = 1000
_LONGEST_BOOK = 16 << 20
# A line this much shorter than those around it was ended by its writer.
_SHORT_LINE = 0.7
_LIST_SHARE = 0.75


def prose_of(documents: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray]:
    """Each title as a paragraph of its own, then the text, then an empty line: the bytes, and the bounds."""
    titles, texts = documents["title"].cast(pa.large_string()), _mended(documents)
    if (is_marked := may_be_gutenberg(texts)).any():
        books = pa.array(map(_without_boilerplate, texts.filter(is_marked).to_pylist()), texts.type)
        texts = pc.replace_with_mask(texts, is_marked, books)
    data, bounds = bytes_of(_paragraphs(titles, texts))
    data = data.copy()
    ends = places_of(data <= _RETURN)
    found, following = data.take(ends), data.take(ends + 1, mode="clip")
    ends = ends.compress((found == _LINE_FEED) | (found == _RETURN) & (following != _LINE_FEED))
    data[ends] = _LINE_FEED
    data[_wraps(data, bounds, ends)] = _BLANK
    return data, bounds


def may_be_gutenberg(texts: pa.Array) -> np.ndarray:
    """A longer text than any of its books is a collection, which would be cut off at the first book's licence."""
    is_marked = mask_of(pc.match_substring_regex(texts, "Gutenberg|GUTENBERG"))
    return is_marked & (np.diff(bytes_of(texts)[1]) <= _LONGEST_BOOK)


def _paragraphs(titles: pa.Array, texts: pa.Array) -> pa.Array:
    nothing, gap = (pa.scalar(each, texts.type) for each in ("", "\n\n"))
    return pc.binary_join_element_wise(titles.cast(texts.type), texts, nothing, gap)


def _mended(documents: pa.RecordBatch) -> pa.Array:
    """The texts without the breaks that the stored terms show to be mended. A wrapped compound is closed up too."""
    data, bounds = bytes_of(documents["text"])
    breaks, _ = find_breaks(data, bounds)
    if not len(breaks.gaps):
        return documents["text"]
    docs = parent_indices_at(bounds, breaks.gaps)
    chosen, rows = np.unique(docs, return_inverse=True)
    with_breaks = documents.select(["title", "text", "terms"])
    title, text, terms = (with_breaks.take(chosen) if len(chosen) < len(documents) else with_breaks).columns
    joined = _paragraphs(title, text)
    shifts = bytes_of(joined)[1][1:].take(rows) - len("\n\n") - bounds.take(docs + 1)
    positions, is_mended = TermOffsets(joined, terms).terms_at(rows, breaks.resumes + shifts)
    del joined
    codes, vocabulary = codes_of(terms)
    is_cut = is_mended | (breaks.line_ends == 1) & ~is_conjunction(vocabulary.take(codes.take(positions)))
    starts, stops = np.where(is_mended, breaks.hyphens, breaks.gaps)[is_cut], breaks.resumes[is_cut]
    kept = spliced(data, np.append([0], stops), np.append(starts, [len(data)]))
    bounds = bounds - np.append([0], np.cumsum(stops - starts)).take(np.searchsorted(starts, bounds))
    return pa.LargeStringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(kept))


def _wraps(data: np.ndarray, bounds: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The offsets of those line ends that a phrase may cross.

    It crosses no empty line. Nor does it run on to a capital from a short line, into an indent, or in a text
    whose lines nearly all open with one, which is verse or a list.
    """
    margins = np.append([0], ends[:-1] + 1)
    starts, moving = margins.copy(), np.arange(len(ends))
    for _ in range(_WIDEST_INDENT):
        if not len(moving := moving[(data.take(starts[moving]) <= _BLANK) & (starts[moving] < ends[moving])]):
            break
        starts[moving] += 1
    filled = np.flatnonzero(ends > starts)
    ends, widths, indents = ends.take(filled), (ends - starts).take(filled), after((starts - margins).take(filled))
    to_capital = after(rules.map_characters(str.isupper, rules.points_at(data, starts.take(filled)))) > 0
    firsts, is_single = np.searchsorted(ends, bounds), after(filled) == filled + 1

    def sum_by_document(values: np.ndarray) -> np.ndarray:
        return np.diff(np.append([0], np.cumsum(values)).take(firsts))

    def mean_by_document(values: np.ndarray, among: np.ndarray) -> np.ndarray:
        return np.repeat(sum_by_document(values * among) / sum_by_document(among).clip(1), np.diff(firsts))

    is_short = widths < _SHORT_LINE * np.maximum(after(widths), mean_by_document(widths, widths > 0))
    is_indented = indents > mean_by_document(indents, is_single) + 1
    singles = sum_by_document(is_single)
    is_list = (sum_by_document(to_capital & is_single) > _LIST_SHARE * singles) & (singles >= 5)
    return ends.compress(is_single & ~(to_capital & (is_short | is_indented | np.repeat(is_list, np.diff(firsts)))))


def _without_boilerplate(text: str) -> str:
    """A Project Gutenberg book loses its licence and its transcribers' notes; a text about Gutenberg stays whole."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    book = strip_gutenberg(text)
    if book == text:
        return text
    opening = book[:CREDITS_WITHIN].split("\n\n")
    return "\n\n".join("" if CREDIT.search(each) else each for each in opening) + book[CREDITS_WITHIN:]
