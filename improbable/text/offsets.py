"""Where terms lie in the text that they came from.

A text's terms, end to end, are its letters in order. So counting letters leads from a term to its bytes, however the
letters were grouped into terms and lines.
"""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.bit_vector import BitVector, count_type
from improbable.arrays.columns import bytes_of, codes_of, gather, offsets_of, places_of, ranges, slices_of
from improbable.text import rules
from improbable.text.tokeniser import cut_at_blanks

NOT_FOUND = -1
# Text beyond ASCII takes some 30 times its size to work on.
BLOCK_BYTES = 1 << 20


class TermOffsets:
    """A `position` counts among the flattened `terms`, and an offset among the bytes of all the `texts`."""

    def __init__(self, texts: pa.Array, terms: pa.ListArray) -> None:
        self._data, bounds = bytes_of(texts)
        # A letter is counted at its first byte. `_extras` are the bytes that count again, as a ligature's does.
        is_letter = np.empty(len(self._data), bool)
        blocks = [_scan(self._data, is_letter, *block) for block in cut_at_blanks(self._data, BLOCK_BYTES)]
        self._letters = BitVector(is_letter)
        self._extras, self._starts, self._ends = map(np.concatenate, zip(*blocks, strict=True))
        del is_letter

        codes, vocabulary = codes_of(terms)
        self._before_term = np.zeros(len(codes) + 1, kind := count_type(len(self._data) + len(self._extras)))
        np.cumsum(gather(pc.utf8_length(vocabulary).to_numpy(), codes), dtype=kind, out=self._before_term[1:])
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
        last_unusual_end = np.append([0], self._ends).take(np.searchsorted(self._starts, offsets, "right"))
        ends[found] = np.maximum(offsets + 1 + (self._data.take(offsets) > 127), last_unusual_end)
        return starts, ends

    def terms_at(self, rows: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The position of the term that holds the letter at each offset, and whether the term starts earlier."""
        letters = (self._letters_before(offsets) - self._shifts.take(rows)).astype(self._before_term.dtype)
        positions = np.searchsorted(self._before_term[1:-1], letters, "right")
        return positions, (self._before_term.take(positions) < letters) & self._agrees.take(rows)

    def _letters_before(self, offsets: np.ndarray) -> np.ndarray:
        return self._letters.rank(offsets) + np.searchsorted(self._extras, offsets)

    def _offsets_of(self, letters: np.ndarray) -> np.ndarray:
        repeats = self._letters.rank(self._extras) + np.arange(len(self._extras)) + 1
        return self._letters.select(letters - np.searchsorted(repeats, letters, "right"))


def _scan(data: np.ndarray, is_letter: np.ndarray, start: int, stop: int) -> list[np.ndarray]:
    """Fills in a block of `is_letter`. Gives its extras, and the starts and ends of its unusual characters."""
    data, is_letter = data[start:stop], is_letter[start:stop]
    wide = places_of(np.greater_equal(data, 0xC0, out=is_letter))
    is_letter |= (data | 32) - ord("a") < 26
    is_letter |= data - ord("0") < 10
    pairs = np.ndarray(max(len(data) - 1, 0), "<u2", data, strides=(1,))[wide]
    starts, ends = _with_their_marks(data, wide.compress(_is_unusual().take(pairs)))
    codes, distinct = codes_of(slices_of(data, starts, ends))
    letters = rules.letter_counts(distinct.cast(pa.string())).take(codes)
    is_letter[ranges(starts, ends)[0]] = False
    is_letter[starts] = letters > 0
    return [each + start for each in (np.repeat(starts, (letters - 1).clip(0)), starts, ends)]


@cache
def _is_unusual() -> np.ndarray:
    """By a character's first two bytes: whether it may be anything but one letter of two bytes."""
    is_unusual = np.ones(1 << 16, bool)
    letters = "".join(each for each in rules.cased_characters() if "\x7f" < each < "\u0800")
    is_unusual[np.frombuffer(letters.encode(), "<u2")] = False
    return is_unusual


def _with_their_marks(data: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of these characters. One that may compose is taken with the one before it."""
    ends = starts + rules.widths_at(data, starts)
    composes = rules.map_characters(rules.may_compose, rules.points_at(data, starts)) > 0
    composes &= (starts > 0) & (data.take(starts - 1) > ord(" "))
    goes_on = composes & (starts == np.append([-1], ends[:-1]))
    starts = starts - composes * (1 + (data.take(starts - 1) > 127))
    return starts[~goes_on], ends[~np.roll(goes_on, -1)]
