"""What a token's spelling shows: its term, its capitals and its ending."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import bytes_of, codes_of, concatenated, gather, mask_of, offsets_of, ranges
from improbable.arrays.hashing import words_in
from improbable.arrays.string_index import StringIndex
from improbable.text import rules
from improbable.text.rules import APOSTROPHES
from improbable.text.tokeniser import is_term, tokenise

HYPHENS = "-‐‑"
_AMOUNT, _ORDINAL_OR_DECADE = r"^\d[\d.,:/]*[a-z]{0,3}[ -]?$", r"(?i)^\d+(?:st|nd|rd|th|s)\b"
_ACRONYM = r"^(?:\p{Lu}{2,6}s?[ -]|\p{Lu}{0,3}\p{Ll}+\p{Lu})"


class Spellings:
    """A batch's distinct tokens, and what can be told from each alone.

    A token ends in a blank unless the next one follows it directly, so that tokens end to end spell their phrase.
    """

    def __init__(self, written: pa.Array) -> None:
        self.written = written
        self.bare = pc.utf8_rtrim(written, " " + HYPHENS)
        # Most are plain words, whose terms are their small letters. A capital sigma has two of those.
        is_odd = is_term(pc.utf8_ltrim(self.bare, rules.cased_characters().replace("Σ", "")))
        small = pc.utf8_lower(self.bare)
        self._has_capital = mask_of(pc.not_equal(small, self.bare))
        odd = pc.binary_join(tokenise(self.bare.filter(is_odd)).cast(pa.list_(pa.string())), "")
        # C++ and C# are not C, and 3.11 is not 311.
        self.has_sign = self.matches(r".[+#&]|^\d+\.\d+[ ‐‑-]*$", is_odd)
        odd = pc.if_else(self.has_sign[is_odd], small.filter(is_odd), odd)
        terms = pc.replace_with_mask(small, is_odd, odd)
        self.term_codes, self.terms = codes_of(terms)
        self._index = StringIndex(self.terms)
        self.letters = pc.utf8_length(terms).to_numpy()
        data, bounds = bytes_of(written)
        self._first_bytes, self._sizes = data.take(bounds[:-1]), np.diff(bounds)
        self._last_bytes = words_in(np.append(np.zeros(4, np.uint8), data))[bounds[1:]].astype(np.uint32)
        self.is_word = self.letters > 0

    def matches(self, pattern: str, where: np.ndarray | None = None) -> np.ndarray:
        """A pattern costs far more than other tests, so `where` can say which spellings are worth trying."""
        if where is None:
            return mask_of(pc.match_substring_regex(self.written, pattern))
        return _among_chosen(self.written, where, partial(pc.match_substring_regex, pattern=pattern))

    def among(self, terms: str) -> np.ndarray:
        """`terms` are separated by white space."""
        found = np.zeros(len(self.terms), bool)
        found[self._index.find(pa.array(terms.split(), pa.string())).drop_null().to_numpy()] = True
        return gather(found, self.term_codes)

    def ends_with(self, *endings: str) -> np.ndarray:
        """Each has at most four bytes."""
        found = np.zeros(len(self.written), bool)
        for ending in map(str.encode, endings):
            last_bytes = self._last_bytes >> np.uint32(8 * (4 - len(ending)))
            found |= (last_bytes == int.from_bytes(ending, "little")) & (self._sizes >= len(ending))
        return self.is_word & found

    @cached_property
    def is_capitalised(self) -> np.ndarray:
        return _among_chosen(
            self.bare, self._has_capital, lambda bare: pc.utf8_is_upper(pc.utf8_slice_codeunits(bare, 0, 1))
        )

    @cached_property
    def is_upper(self) -> np.ndarray:
        return _among_chosen(self.bare, self._has_capital & (self.letters > 1), pc.utf8_is_upper)

    @cached_property
    def has_inner_capital(self) -> np.ndarray:
        found = self._has_capital & ~_among_chosen(self.written, self._has_capital, pc.utf8_is_title)
        return self.matches(_ACRONYM, found) & ~self.matches("^Ma?c", found) | self.has_sign & self.is_capitalised

    @cached_property
    def is_number(self) -> np.ndarray:
        """Also with its unit, as in 10km."""
        is_amount = self.matches(_AMOUNT, self._opens_with_digit) & ~self.is_ordinal_or_decade
        return is_amount | mask_of(pc.utf8_is_numeric(self.terms)).take(self.term_codes)

    @cached_property
    def is_ordinal_or_decade(self) -> np.ndarray:
        return self.matches(_ORDINAL_OR_DECADE, self._opens_with_digit)

    @cached_property
    def _opens_with_digit(self) -> np.ndarray:
        return (self._first_bytes >= ord("0")) & (self._first_bytes <= ord("9"))

    @cached_property
    def is_comma(self) -> np.ndarray:
        return mask_of(pc.equal(self.written, ", "))

    @cached_property
    def is_beyond_latin(self) -> np.ndarray:
        return self.matches(r"^\P{Latin}", self._first_bytes >= 0xCD)

    @cached_property
    def is_unspaced(self) -> np.ndarray:
        data, bounds = bytes_of(self.written)
        found = np.zeros(len(self.written), bool)
        wide = np.flatnonzero(self._first_bytes >= 0xE0)
        found[wide] = rules.map_characters(rules.kind_of, rules.points_at(data, bounds.take(wide))) == rules.UNSPACED
        return found

    @cached_property
    def weighted_letters(self) -> np.ndarray:
        """A Han character says about as much as three letters."""
        letters, unspaced = self.letters.copy(), self.is_unspaced
        letters[unspaced] += 2 * pc.count_substring_regex(self.written.filter(unspaced), r"\p{Han}").to_numpy()
        return letters

    @cached_property
    def is_gerund(self) -> np.ndarray:
        return mask_of(pc.ends_with(self.terms, "ing")).take(self.term_codes) & (self.letters > 5)

    @cached_property
    def is_hyphenated(self) -> np.ndarray:
        return self.ends_with(*HYPHENS)

    @cached_property
    def is_elided(self) -> np.ndarray:
        return self.ends_with(*APOSTROPHES)

    @cached_property
    def is_possessive(self) -> np.ndarray:
        could_be = np.isin(self._first_bytes, [each.encode()[0] for each in APOSTROPHES])
        return self.matches(f"^[{APOSTROPHES}]", could_be)


def phrases_at(tokens: pa.ListArray, rows: np.ndarray) -> pa.StringArray:
    """Those rows of some lists of spellings, as text."""
    (codes, written), offsets = codes_of(tokens), offsets_of(tokens)
    places, bounds = ranges(offsets.take(rows), offsets.take(rows + 1))
    return pc.ascii_rtrim(concatenated(written, gather(codes, places), bounds), " ")


def _among_chosen(strings: pa.Array, chosen: np.ndarray, test: Callable[[pa.Array], pa.Array]) -> np.ndarray:
    """The others are not tested, and fail."""
    found, places = np.zeros(len(strings), bool), np.flatnonzero(chosen)
    found[places] = mask_of(test(strings.take(places)))
    return found
