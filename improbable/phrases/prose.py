"""The text that phrases are taken from, and which of its line ends are hard wraps."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import bytes_of
from improbable.readers.gutenberg import strip_gutenberg
from improbable.storage.row_writer import replace_each

_CREDIT = re.compile(r"gutenberg|\be-?(?:text|book)|produced by|proofread", re.IGNORECASE)
_CREDITS_WITHIN = 4000
# A line this much shorter than those around it was ended by its writer.
_SHORT_LINE = 0.7
_LIST_SHARE = 0.75


def texts_of(titles: pa.Array, texts: pa.Array) -> pa.Array:
    """Each title as a paragraph of its own, then the text, then an empty line. Lines end in LF."""
    texts = replace_each(texts.fill_null(""), {"\r\n": "\n", "\r": "\n"})
    is_marked = pc.match_substring_regex(texts, "Gutenberg|GUTENBERG")
    if is_marked.true_count:
        books = pa.array(map(_without_boilerplate, texts.filter(is_marked).to_pylist()), texts.type)
        texts = pc.replace_with_mask(texts, is_marked, books)
    nothing, gap = (pa.scalar(each, texts.type) for each in ("", "\n\n"))
    return pc.binary_join_element_wise(titles.fill_null("").cast(texts.type), texts, nothing, gap)


def wraps(codes: np.ndarray, bounds: np.ndarray, pieces: pa.Array) -> np.ndarray:
    """The places of the line ends that a phrase may cross.

    It crosses no empty line. Nor does it run on to a capital from a short line, into an indent, or in a text
    whose lines nearly all open with one, which is verse or a list.
    """
    line_feeds, sizes = pc.count_substring(pieces, "\n").to_numpy(), np.diff(bytes_of(pieces)[1])
    places = np.flatnonzero((line_feeds > 0).take(codes))
    docs = np.searchsorted(bounds, places, "right")

    def mean_by_document(values: np.ndarray, among: np.ndarray) -> np.ndarray:
        return (np.bincount(docs, values * among) / np.bincount(docs, among).clip(1)).take(docs)

    is_single = line_feeds.take(codes.take(places)) == 1
    is_single &= (np.diff(places, prepend=-2) > 1) & (np.diff(places, append=-2) != 1)
    initials = pc.utf8_slice_codeunits(pieces.take(codes.take(places + 1, mode="clip")), 0, 1)
    to_capital = pc.utf8_is_upper(initials).to_numpy(zero_copy_only=False)

    widths = np.diff(np.cumsum((sizes * (line_feeds == 0)).take(codes)).take(places), prepend=0)
    is_short = widths < _SHORT_LINE * np.maximum(np.roll(widths, -1), mean_by_document(widths, widths > 0))
    indents = (sizes - line_feeds).take(codes.take(places))
    is_indented = indents > mean_by_document(indents, is_single) + 1
    is_list = (mean_by_document(to_capital, is_single) > _LIST_SHARE) & (np.bincount(docs, is_single) >= 5).take(docs)
    return places[is_single & ~(to_capital & (is_short | is_indented | is_list))]


def _without_boilerplate(text: str) -> str:
    """A Project Gutenberg book loses its licence and its transcribers' notes; a text about Gutenberg stays whole."""
    book = strip_gutenberg(text)
    if book == text:
        return text
    opening = book[:_CREDITS_WITHIN].split("\n\n")
    return "\n\n".join("" if _CREDIT.search(each) else each for each in opening) + book[_CREDITS_WITHIN:]
