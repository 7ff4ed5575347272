"""A batch of prepared documents, in which phrases are found and their places in the original text told."""

import unicodedata
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import bytes_of, codes_of, offsets_of, ranges
from improbable.query.spans import term_spans
from improbable.text.tokeniser import is_term

NOT_FOUND = -1
_AFTER_TITLE = "\n\n"


class Texts:
    """Titles and texts lie end to end in `data`. A `place` counts among the batch's terms and line ends."""

    def __init__(self, documents: pa.RecordBatch) -> None:
        self.codes, self.vocabulary = codes_of(documents["terms"])
        self.place_bounds = offsets_of(documents["terms"]).astype(np.int64)
        self._is_term = is_term(self.vocabulary)
        self._line_ends = np.flatnonzero(~self._is_term.take(self.codes))
        self._term_bounds = self._terms_before(self.place_bounds)
        self.lengths = np.diff(self._term_bounds)
        titles, texts = documents["title"].cast(pa.large_string()), documents["text"]
        self._lay_out(titles, texts)
        # Where characters compose, spans and terms agree only once the text is composed, which looks no different.
        for form in ("NFC", "NFKC"):
            differs = np.diff(self._span_bounds) != self.lengths
            if differs.any():
                titles, texts = _normalised(titles, differs, form), _normalised(texts, differs, form)
                self._lay_out(titles, texts)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def find(
        self, rows: np.ndarray, phrases: pa.Array, stop_words: Sequence[str] = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """The places of the first and last term of each phrase, where it first occurs in the document of its row.

        A phrase is terms joined by blanks. It stays within a line, and may have stop words between its terms.
        """
        codes, places = self.codes, None
        if stop_words:
            places = np.flatnonzero(~self._among(stop_words).take(codes))
            codes = codes.take(places)
        bounds = self.place_bounds if places is None else np.searchsorted(places, self.place_bounds)
        words = pc.split_pattern(phrases, " ")
        wanted = pc.index_in(words.flatten(), self.vocabulary).fill_null(len(self.vocabulary)).to_numpy()
        firsts = _first_matches(codes, bounds, len(self.vocabulary) + 1, rows, wanted, offsets_of(words))
        lasts = np.where(firsts == NOT_FOUND, NOT_FOUND, firsts + np.diff(offsets_of(words)) - 1)
        if places is None:
            return firsts, lasts
        places = np.append(places, NOT_FOUND)
        return places[firsts], places[lasts]

    def places_of(self, terms: Sequence[str]) -> np.ndarray:
        return np.flatnonzero(self._among(terms).take(self.codes))

    def bytes_at(self, rows: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where in `data` the terms between these places start and end."""
        starts, ends = np.full((2, len(rows)), NOT_FOUND)
        found = firsts != NOT_FOUND
        shift = (self._span_bounds - self._term_bounds).take(rows[found])
        starts[found] = self._starts.take(self._terms_before(firsts[found]) + shift, mode="clip")
        ends[found] = self._ends.take(self._terms_before(lasts[found]) + shift, mode="clip")
        return starts, ends

    def spell(self, firsts: np.ndarray, lasts: np.ndarray) -> pa.Array:
        """The terms between these places, joined by blanks."""
        places, bounds = ranges(firsts, lasts + 1)
        return pc.binary_join(pa.ListArray.from_arrays(bounds, self.vocabulary.take(self.codes.take(places))), " ")

    def _lay_out(self, titles: pa.Array, texts: pa.Array) -> None:
        between, after, nothing = (pa.scalar(each, pa.large_string()) for each in (_AFTER_TITLE, "\n", ""))
        data, self.bounds = bytes_of(pc.binary_join_element_wise(titles, between, texts, after, nothing))
        self.data = data.tobytes()
        self.title_ends = self.bounds[:-1] + np.diff(bytes_of(titles)[1])
        self.text_starts = self.title_ends + len(_AFTER_TITLE)
        self._starts, self._ends = term_spans(self.data)
        self._span_bounds = np.searchsorted(self._starts, self.bounds)

    def _terms_before(self, places: np.ndarray) -> np.ndarray:
        return places - np.searchsorted(self._line_ends, places)

    def _among(self, terms: Sequence[str]) -> np.ndarray:
        return pc.is_in(self.vocabulary, pa.array(terms, pa.string())).to_numpy(zero_copy_only=False)


def _first_matches(
    codes: np.ndarray, bounds: np.ndarray, base: int, rows: np.ndarray, words: np.ndarray, word_bounds: np.ndarray
) -> np.ndarray:
    """Walk a trie of all the phrases, a word at a time, from every place at once. Its roots are the documents."""
    found, lengths = np.full(len(rows), NOT_FOUND), np.diff(word_bounds)
    opens = np.zeros(base, bool)
    opens[words.take(word_bounds[:-1])] = True
    places = np.flatnonzero(opens.take(codes))
    nodes = np.repeat(np.arange(len(bounds) - 1), np.diff(np.searchsorted(places, bounds)))
    phrases, goals = np.arange(len(rows)), rows
    for depth in range(lengths.max(initial=0)):
        goals, edges = codes_of(pa.array(goals.astype(np.int64) * base + words.take(word_bounds[phrases] + depth)))
        steps = nodes.astype(np.int64) * base + codes.take(places + depth, mode="clip")
        nodes = pc.index_in(steps, edges).fill_null(NOT_FOUND).to_numpy()
        places, nodes = places[nodes != NOT_FOUND], nodes[nodes != NOT_FOUND]
        earliest = np.full(len(edges), len(codes))
        np.minimum.at(earliest, nodes, places)
        is_whole = lengths.take(phrases) == depth + 1
        found[phrases[is_whole]] = earliest.take(goals[is_whole])
        phrases, goals = phrases[~is_whole], goals[~is_whole]
    return np.where(found == len(codes), NOT_FOUND, found)


def _normalised(strings: pa.Array, chosen: np.ndarray, form: Literal["NFC", "NFKC"]) -> pa.Array:
    changed = [unicodedata.normalize(form, each) for each in strings.filter(chosen).to_pylist()]
    return pc.replace_with_mask(strings, chosen, pa.array(changed, strings.type))
