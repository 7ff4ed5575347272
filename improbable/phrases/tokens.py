"""Text to tokens as they are written: words with their capitals, and the punctuation between them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import bytes_of, coded, codes_of, mask_of, offsets_of, parent_indices, strings_of
from improbable.phrases.prose import wraps
from improbable.phrases.spellings import HYPHENS, Spellings
from improbable.text import rules
from improbable.text.pieces import expand, split
from improbable.text.rules import APOSTROPHES, IGNORED, LETTER, SEPARATOR, UNSPACED

# French, Italian and Catalan words that lose their last vowel to the next word.
ELISIONS: tuple[str, ...] = (*"cdjlmnstv", "qu", "jusqu", "lorsqu", "puisqu", "quoiqu", "all", "dall", "dell")
ELISIONS += ("nell", "sull", "coll", "quell", "bell", "un", "quest", "nessun", "senz", "anch", "dov", "com")
_ELIDED = rf"(?i)^(?:{'|'.join(ELISIONS)})['’ʼ][aeiouyhàâäæèéêëìîïòôöœùû]"
# Further kinds of character, which matter to phrases and not to terms.
_BLANK, _HYPHEN, _APOSTROPHE = range(UNSPACED + 1, UNSPACED + 4)
_POSSESSIVE = r"(?i)['’ʼ]s$"
_ADDRESS = r"\w@\w+\.|://|^www\."


class Tokens:
    """Every document's tokens end to end. A wrapped line's end leaves no token; any other line end leaves a mark."""

    def __init__(self, texts: pa.Array) -> None:
        pieces = split(*bytes_of(texts))
        codes, distinct = codes_of(pieces)
        kept = np.ones(len(codes), bool)
        kept[wraps(codes, offsets_of(pieces), distinct)] = False
        bounds = np.searchsorted(np.flatnonzero(kept), offsets_of(pieces))
        lists = expand(codes[kept], bounds, _tokens_of(distinct))
        self.codes, written = codes_of(lists)
        self.codes = self.codes.astype(np.intp)
        self.spellings = Spellings(written)
        self.bounds = offsets_of(lists)
        self.docs = parent_indices(self.bounds)
        self.is_word = self.each(self.spellings.is_word)
        self.words_before = np.concatenate([[0], np.cumsum(self.is_word)])
        self.lengths = np.diff(self.words_before.take(self.bounds))

    def each(self, of_spelling: np.ndarray) -> np.ndarray:
        return of_spelling.take(self.codes)


def before(values: np.ndarray) -> np.ndarray:
    """For each token, the value of the one before. A mark ends each document, so no word sees into the next."""
    return np.roll(values, 1)


def after(values: np.ndarray) -> np.ndarray:
    return np.roll(values, -1)


def _tokens_of(pieces: pa.Array) -> pa.ListArray:
    """Cut distinct pieces into words and runs of marks. A hyphen or an elision stays with the word before it."""
    data, bounds = bytes_of(pieces)
    offsets, points = rules.character_offsets(data), rules.points_of(str(data.data, "utf-8"))
    firsts = np.searchsorted(offsets, bounds)
    is_first = np.zeros(len(points), bool)
    is_first[firsts[:-1]] = True
    kinds = rules.map_characters(_kind, points)
    kinds[np.repeat(mask_of(pc.match_substring_regex(pieces, _ADDRESS)), np.diff(firsts))] = SEPARATOR

    # Hyphens and apostrophes belong to a word only between two of its letters.
    is_letter = kinds == LETTER
    is_inside = before(is_letter) & after(is_letter) & ~is_first & ~after(is_first)
    is_hyphen, is_apostrophe = is_inside & (kinds == _HYPHEN), is_inside & (kinds == _APOSTROPHE)
    kinds[(kinds == _HYPHEN) | (kinds == _APOSTROPHE)] = SEPARATOR
    kinds[is_hyphen | is_apostrophe] = LETTER
    is_start = is_first | rules.opens_run(points, kinds) | before(is_hyphen)
    _cut_at_apostrophes(is_start, np.flatnonzero(is_apostrophe), data, offsets)

    starts = np.flatnonzero(is_start)
    is_shown, is_word = kinds.take(starts) != _BLANK, np.isin(kinds.take(starts), (LETTER, UNSPACED))
    is_glued = after(is_word & ~is_first.take(starts))
    cut = strings_of(data, np.append(offsets.take(starts), len(data))).filter(is_shown)
    # Of marks, only the comma matters apart from the rest: it does not end a sentence.
    cut = pc.if_else(is_word[is_shown] | mask_of(pc.equal(cut, ",")), cut, ".")
    written = pc.binary_join_element_wise(cut, pc.if_else(is_glued[is_shown], "", " "), "")
    return pa.ListArray.from_arrays(np.searchsorted(starts[is_shown], firsts), coded(*codes_of(written)))


def _cut_at_apostrophes(is_start: np.ndarray, apostrophes: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> None:
    """Part l'|homme and Moore|'s, and leave O'Brien and don't whole."""
    starts = np.flatnonzero(is_start)
    holders, first = np.unique(np.searchsorted(starts, apostrophes) - 1, return_index=True)
    ends = np.append(starts, len(is_start))
    words = strings_of(data, offsets.take(ends)).take(holders)
    is_start[apostrophes[first[mask_of(pc.match_substring_regex(words, _ELIDED))]] + 1] = True
    is_start[ends[holders[mask_of(pc.match_substring_regex(words, _POSSESSIVE))] + 1] - 2] = True


def _kind(character: str) -> int:
    if character in HYPHENS:
        return _HYPHEN
    if character in APOSTROPHES:
        return _APOSTROPHE
    if character.isspace():
        return SEPARATOR if character in "\n\r\u2028\u2029" else _BLANK
    return LETTER if rules.kind_of(character) == IGNORED else rules.kind_of(character)
