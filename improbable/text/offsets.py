"""Where terms lie in the text that they came from.

A text's terms, end to end, are its letters in order. So counting letters leads from a term to its bytes, however the
letters were grouped into terms and lines.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import bytes_of, codes_of, gather, offsets_of, slices_of
from improbable.text import rules
from improbable.text.tokeniser import cut_at_blanks

NOT_FOUND = -1
# Text beyond ASCII takes some 30 times its size to work on.
BLOCK_BYTES = 1 << 20

_IS_NO_LETTER = bytes(code > 127 or rules.kind_of(chr(code)) != rules.LETTER for code in range(256))


class TermOffsets:
    """A `position` counts among the flattened `terms`, and an offset among the bytes of all the `texts`."""

    def __init__(self, texts: pa.Array, terms: pa.ListArray) -> None:
        data, bounds = bytes_of(texts)
        blocks = [_scan(data[start:stop], start) for start, stop in cut_at_blanks(data, BLOCK_BYTES)]
        # A letter is counted at its first byte. `_gaps` are the other bytes, and `_extras` those that count again.
        self._gaps, self._extras, self._starts, self._ends = map(np.concatenate, zip(*blocks, strict=True))
        self._before_gap = self._gaps - np.arange(len(self._gaps), dtype=self._gaps.dtype)

        codes, vocabulary = codes_of(terms)
        self._before_term = np.zeros(len(codes) + 1, np.int64)
        self._before_term[1:] = gather(pc.utf8_length(vocabulary).to_numpy(), codes)
        np.cumsum(self._before_term, out=self._before_term)
        in_text, in_terms = self._letters_before(bounds), self._before_term.take(offsets_of(terms))
        # The counts differ only for terms that an earlier release made.
        self._agrees, self._shifts = np.diff(in_text) == np.diff(in_terms), in_text - in_terms

    def spans(self, rows: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each run of terms starts and ends, given its text's row and its first and last position."""
        starts, ends = np.full((2, len(rows)), NOT_FOUND)
        found = (firsts != NOT_FOUND) & self._agrees.take(rows)
        shifts = self._shifts.take(rows[found])
        starts[found] = self._offsets_of(self._before_term.take(firsts[found]) + shifts)
        offsets = self._offsets_of(self._before_term.take(lasts[found] + 1) - 1 + shifts)
        last_wide_end = np.append(0, self._ends).take(np.searchsorted(self._starts, offsets, "right"))
        ends[found] = np.maximum(offsets + 1, last_wide_end)
        return starts, ends

    def terms_at(self, rows: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The position of the term that holds the letter at each offset, and whether the term starts earlier."""
        letters = self._letters_before(offsets) - self._shifts.take(rows)
        positions = np.searchsorted(self._before_term[1:-1], letters, "right")
        return positions, (self._before_term.take(positions) < letters) & self._agrees.take(rows)

    def _letters_before(self, offsets: np.ndarray) -> np.ndarray:
        return offsets - np.searchsorted(self._gaps, offsets) + np.searchsorted(self._extras, offsets)

    def _offsets_of(self, letters: np.ndarray) -> np.ndarray:
        repeats = self._extras - np.searchsorted(self._gaps, self._extras) + np.arange(len(self._extras)) + 1
        letters = letters - np.searchsorted(repeats, letters, "right")
        return letters + np.searchsorted(self._before_gap, letters, "right")


def _scan(data: np.ndarray, origin: int) -> list[np.ndarray]:
    """The bytes that start no letter, those that start further ones, and the starts and ends of `_wide_characters`."""
    is_gap = np.frombuffer(bytearray(data.data).translate(_IS_NO_LETTER), bool)
    starts, ends = _wide_characters(data)
    codes, distinct = codes_of(slices_of(data, starts, ends))
    letters = rules.letter_counts(distinct.cast(pa.string())).take(codes)
    is_gap[starts] = letters == 0
    return [each + origin for each in (np.flatnonzero(is_gap), np.repeat(starts, (letters - 1).clip(0)), starts, ends)]


def _wide_characters(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the characters beyond ASCII. One that may compose is taken with the one before it."""
    offsets = np.flatnonzero(data > 127)
    encoded = data.take(offsets)
    edges = rules.character_offsets(encoded)
    starts, ends = offsets.take(edges[:-1]), offsets.take(edges[1:] - 1) + 1
    previous = data.take(starts - 1) * (starts > 0)
    composes = rules.map_characters(rules.may_compose, rules.points_of(str(encoded.data, "utf-8"))) > 0
    goes_on = composes & (previous > 127)
    return (starts - (composes & (previous > ord(" "))))[~goes_on], ends[~np.roll(goes_on, -1)]
