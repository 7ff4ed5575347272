"""A batch of prepared documents, in which phrases are found and traced to the original text."""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import (
    bytes_of,
    codes_in,
    codes_of,
    gather,
    mask_of,
    offsets_of,
    parent_indices,
    parent_indices_at,
    ranges,
)
from improbable.arrays.sorting import members_of, run_starts
from improbable.text.offsets import NOT_FOUND, TermOffsets
from improbable.text.tokeniser import LINE_END, is_term

_AFTER_TITLE = "\n\n"
_SHORT_GAP = 16
# Comparing with each beats a look-up in a table, up to this many.
_FEW_CODES = 2


class Occurrences(NamedTuple):
    """For each: the number of its phrase, and the positions of its first and last term."""

    phrases: np.ndarray
    firsts: np.ndarray
    lasts: np.ndarray


class Terms:
    """A batch's terms and line ends, among which a `position` counts."""

    def __init__(self, terms: pa.ListArray) -> None:
        self._terms = terms
        self.codes, self.vocabulary = codes_of(terms)
        self.position_bounds = offsets_of(terms).astype(np.int64)
        self._marked: dict[tuple[str, ...], np.ndarray] = {}

    def __len__(self) -> int:
        return len(self._terms)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.position_bounds - np.searchsorted(self._line_ends, self.position_bounds))

    def positions_of(self, codes: np.ndarray) -> np.ndarray:
        if 0 < len(codes) <= _FEW_CODES:
            return np.flatnonzero(reduce(np.logical_or, (self.codes == code for code in codes.tolist())))
        is_wanted = np.zeros(len(self.vocabulary) + 1, bool)
        is_wanted[codes] = True
        return np.flatnonzero(gather(is_wanted, self.codes))

    def rows_at(self, positions: np.ndarray) -> np.ndarray:
        """The documents that hold these ascending positions. The fewer are sought among the more."""
        if len(positions) < len(self):
            return np.searchsorted(self.position_bounds, positions, "right") - 1
        return parent_indices_at(self.position_bounds, positions)

    def first_line_ends(self) -> np.ndarray:
        """For each document."""
        starts = self.position_bounds[:-1]
        if self._is_line_end.take(self.codes.take(starts)).all():
            return starts
        return self._line_ends.take(np.searchsorted(self._line_ends, starts))

    def find_all(self, rows: np.ndarray, phrases: pa.Array, skipping: Sequence[str] = ()) -> Occurrences:
        """Every occurrence of each phrase in the document of its row. A phrase's own come together, and in order.

        A phrase is terms joined by blanks. Only what `skipping` lists may lie between them: stop words, or LINE_END.
        """
        words = pc.split_pattern(phrases, " ")
        lengths, word_starts = np.diff(offsets_of(words)), offsets_of(words)[:-1]
        base = (len(self.vocabulary) + 1) | 1  # Odd, so that a node shows in the low bits of its edges.
        codes, distinct = codes_of(words.flatten())
        wanted = codes_in(self.vocabulary, distinct).take(codes)

        # Walk a trie of all the phrases, a word at a time, from every position at once. Its roots are the documents.
        firsts = lasts = self.positions_of(wanted.take(word_starts))
        nodes = parent_indices(np.searchsorted(firsts, self.position_bounds))
        sought, goals, found = np.arange(len(rows)), rows, [np.empty((3, 0), np.int64)]
        for depth in range(lengths.max(initial=0)):
            goals, edges = codes_of(pa.array(goals.astype(np.int64) * base + wanted.take(word_starts[sought] + depth)))
            alive, nodes = _look_up(nodes.astype(np.int64) * base + self.codes.take(lasts, mode="clip"), edges)
            firsts, lasts, is_whole = firsts.take(alive), lasts.take(alive), lengths.take(sought) == depth + 1
            if is_whole.any():
                hits, counts = members_of(nodes, goals[is_whole], len(edges))
                found.append(np.stack([np.repeat(sought[is_whole], counts), firsts.take(hits), lasts.take(hits)]))
            sought, goals, lasts = sought[~is_whole], goals[~is_whole], self._step_on(lasts, skipping)
        every = Occurrences(*np.concatenate(found, axis=1))
        within = every.lasts < self.position_bounds.take(rows.take(every.phrases) + 1)
        return Occurrences(*(each[within] for each in every))

    def find(self, rows: np.ndarray, phrases: pa.Array, skipping: Sequence[str] = ()) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the first and last term of each phrase where it first occurs, or NOT_FOUND."""
        found = self.find_all(rows, phrases, skipping)
        positions, earliest = np.full((2, len(rows)), NOT_FOUND), run_starts(found.phrases)
        positions[:, found.phrases.take(earliest)] = found.firsts.take(earliest), found.lasts.take(earliest)
        return positions[0], positions[1]

    def in_a_row(self, words: Sequence[np.ndarray]) -> list[np.ndarray]:
        """`find_all` for one phrase whose words are given by ascending positions, as many terms may stand for one.

        For each word, returns the indices of its positions in the phrase's occurrences, which may cross line ends.
        """
        if not all(map(len, words)):
            return [np.empty(0, np.int64) for _ in words]
        # The rarest word tells which of the others' positions are worth stepping from.
        rarest = min(range(len(words)), key=lambda place: len(words[place]))
        chosen = np.arange(len(words[rarest]))
        for place in range(rarest, 0, -1):
            chosen = np.searchsorted(words[place - 1], words[place].take(chosen)) - 1
            chosen = chosen[np.diff(chosen, prepend=-1) > 0]
        found = [chosen]
        for previous, positions in pairwise(words):
            nexts = self._step_on(previous.take(found[-1]), [LINE_END])
            places = np.searchsorted(positions, nexts)
            follows = positions.take(places, mode="clip") == nexts
            found = [each[follows] for each in (*found, places)]
        firsts, lasts = (self.rows_at(words[at].take(found[at])) for at in (0, -1))
        return [each[firsts == lasts] for each in found]

    def spell(self, firsts: np.ndarray, lasts: np.ndarray) -> pa.Array:
        """The terms between these positions, joined by blanks."""
        positions, bounds = ranges(firsts, lasts + 1)
        return pc.binary_join(pa.ListArray.from_arrays(bounds, self.vocabulary.take(self.codes.take(positions))), " ")

    @cached_property
    def _is_line_end(self) -> np.ndarray:
        return ~is_term(self.vocabulary)

    @cached_property
    def _line_ends(self) -> np.ndarray:
        return self.positions_of(np.flatnonzero(self._is_line_end))

    def _step_on(self, positions: np.ndarray, skipping: Sequence[str]) -> np.ndarray:
        """From positions to those of the next terms that are not skipped."""
        nexts, moving = positions + 1, np.arange(len(positions))
        if not skipping:
            return nexts
        is_skipped = self._is_line_end if [*skipping] == [LINE_END] else self._among(tuple(skipping))
        for _ in range(_SHORT_GAP):
            at = nexts.take(moving)
            if not len(moving := moving[is_skipped.take(self.codes.take(at, mode="clip")) & (at < len(self.codes))]):
                return nexts
            nexts[moving] += 1
        # Only a long gap is worth a pass over all the terms.
        skipped = self.positions_of(np.flatnonzero(is_skipped))
        run_lasts = skipped[np.diff(skipped, append=-1) != 1]
        nexts[moving] = run_lasts.take(np.searchsorted(run_lasts, nexts.take(moving) - 1)) + 1
        return nexts

    def _among(self, terms: tuple[str, ...]) -> np.ndarray:
        if terms not in self._marked:
            self._marked[terms] = mask_of(pc.is_in(self.vocabulary, pa.array(terms, pa.string())))
        return self._marked[terms]


class Texts(Terms):
    """With the titles and texts, which lie end to end in `data`."""

    def __init__(self, documents: pa.RecordBatch) -> None:
        super().__init__(documents["terms"])
        titles = documents["title"].cast(pa.large_string())
        between, after, nothing = (pa.scalar(each, pa.large_string()) for each in (_AFTER_TITLE, "\n", ""))
        self._joined = pc.binary_join_element_wise(titles, between, documents["text"], after, nothing)
        self.data, self.bounds = bytes_of(self._joined)
        self.title_ends = self.bounds[:-1] + np.diff(bytes_of(titles)[1])
        self.text_starts = self.title_ends + len(_AFTER_TITLE)

    def bytes_at(self, rows: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where in `data` the terms between these positions start and end."""
        return self._offsets.spans(rows, firsts, lasts)

    @cached_property
    def _offsets(self) -> TermOffsets:
        return TermOffsets(self._joined, self._terms)


def _look_up(keys: np.ndarray, table: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Which keys are in the table, and where. Most are not, and their low bits tell so at a tenth of a hash's cost."""
    low_bits = (16 << len(table).bit_length()) - 1
    is_possible = np.zeros(low_bits + 1, bool)
    is_possible[table.to_numpy() & low_bits] = True
    likely = np.flatnonzero(is_possible.take(keys & low_bits))
    indices = pc.index_in(keys.take(likely), table).fill_null(NOT_FOUND).to_numpy()
    return likely[indices != NOT_FOUND], indices[indices != NOT_FOUND]
