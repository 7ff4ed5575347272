"""What a token's spelling shows: its term, its capitals and its ending."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import codes_of, mask_of
from improbable.text.rules import APOSTROPHES
from improbable.text.tokeniser import tokenise

HYPHENS = "-‐‑"


class Spellings:
    """A batch's distinct tokens, and what can be told from each alone.

    A token ends in a blank unless the next one follows it directly, so that tokens end to end spell their phrase.
    """

    def __init__(self, written: pa.Array) -> None:
        self.written = written
        self.bare = pc.utf8_rtrim(written, " " + HYPHENS)
        terms = pc.binary_join(tokenise(self.bare).cast(pa.list_(pa.string())), "")
        self.term_codes, self.terms = codes_of(terms)
        self.letters = pc.utf8_length(terms).to_numpy()
        self.is_word = self.letters > 0

    def matches(self, pattern: str) -> np.ndarray:
        return mask_of(pc.match_substring_regex(self.written, pattern))

    def among(self, terms: list[str]) -> np.ndarray:
        return mask_of(pc.is_in(self.terms, pa.array(terms, pa.string()))).take(self.term_codes)

    def ends_with(self, endings: str) -> np.ndarray:
        found = [mask_of(pc.ends_with(self.written, ending)) for ending in endings]
        return self.is_word & np.any(found, axis=0)

    @cached_property
    def is_capitalised(self) -> np.ndarray:
        return mask_of(pc.utf8_is_upper(pc.utf8_slice_codeunits(self.bare, 0, 1)))

    @cached_property
    def is_upper(self) -> np.ndarray:
        return mask_of(pc.utf8_is_upper(self.bare)) & (self.letters > 1)

    @cached_property
    def has_inner_capital(self) -> np.ndarray:
        return self.matches(r"^(?:\p{Lu}{2,6}s?[ -]|\p{Lu}{0,3}\p{Ll}+\p{Lu})") & ~self.matches("^Ma?c")

    @cached_property
    def is_number(self) -> np.ndarray:
        return mask_of(pc.utf8_is_numeric(self.terms)).take(self.term_codes)

    @cached_property
    def is_ideograph(self) -> np.ndarray:
        return self.matches(r"^[\p{Han}\p{Hiragana}]")

    @cached_property
    def is_gerund(self) -> np.ndarray:
        return mask_of(pc.ends_with(self.terms, "ing")).take(self.term_codes) & (self.letters > 5)

    @cached_property
    def is_hyphenated(self) -> np.ndarray:
        return self.ends_with(HYPHENS)

    @cached_property
    def is_elided(self) -> np.ndarray:
        return self.ends_with(APOSTROPHES)

    @cached_property
    def is_possessive(self) -> np.ndarray:
        return self.matches("^['’ʼ][sS]")
