"""Text to tokens as they are written: words with their capitals and signs, and the punctuation between them."""

import re
import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.bit_vector import BitVector
from improbable.arrays.columns import (
    after,
    before,
    bytes_of,
    coded,
    codes_of,
    gather,
    mask_of,
    offsets_of,
    packed_flags,
    parent_indices_at,
    strings_of,
    suffixed,
    unpacked_flags,
)
from improbable.arrays.encoded import combinations
from improbable.phrases.spellings import HYPHENS, Spellings
from improbable.text import rules
from improbable.text.pieces import expand, split_at_nul, terms_by_piece
from improbable.text.rules import APOSTROPHES, IGNORED, LETTER, SEPARATOR, UNSPACED
from improbable.text.tokeniser import STEP_BYTES, cut_at_blanks, is_term

# French, Italian and Catalan words that lose their last vowel to the next word.
ELISIONS: tuple[str, ...] = (*"cdjlmnstv", "qu", "jusqu", "lorsqu", "puisqu", "quoiqu", "all", "dall", "dell")
ELISIONS += ("nell", "sull", "coll", "quell", "bell", "un", "quest", "nessun", "senz", "anch", "dov", "com")
_ELIDED = rf"(?i)^(?:{'|'.join(ELISIONS)})['’ʼ][aeiouyhàâäæèéêëìîïòôöœùû]"
_POSSESSIVE = r"(?i)['’ʼ]s$"
_SHORTEST_HASH = 16
# Web addresses, mail addresses and @handles, HTML entities, and hashes and UUIDs.
_NOT_PROSE = (
    r"(?:[\w+.-]*://|\bwww\.|[\w.-]+\.[a-z]{2,}/)[!-~]*|[\w.+-]*@[\w.-]*\w|&(?:amp;)*#?\w{2,8};"
    rf"|(?i:\b(?:(?:0x)?[\da-f]{{{_SHORTEST_HASH},}}|[\da-f]{{8}}(?:-[\da-f]{{4}}){{3}}-[\da-f]{{12}})\b)"
)
# Every piece that holds one of those passes this quicker test.
_MAY_NOT_BE_PROSE = r"[/@&]|www\.|[\da-fA-F]{12}"
_SIGNS = "+#&.,:/%"
# The five characters around a sign, with A for a capital, a for a small letter, 0 for a digit and _ for the rest.
_SIGN_IN_WORD = r"^(?:.[Aa]\+(?:\+[^Aa+]|[^Aa0+].)|[Aa]\+\+[^Aa+].|[^Aa]A#[^Aa0#].|.A&A.|.0[.,:/]0.|.0%..| A\. .)"
# Further kinds of character, which matter to phrases and not to terms.
_BLANK, _HYPHEN, _APOSTROPHE, _SIGN = range(UNSPACED + 1, UNSPACED + 5)
# The commonest marks are made pieces of their own, by standing a control character in for them.
_STOP, _COMMA = b"\n\1"
_FOLD = bytes(_STOP if code in b'\n"' else code * (code > ord(" ")) for code in range(256))
_WORD_START = re.compile(rb'(?<=[\0- ])[^\0- ".,!?]')


class Tokens:
    """Every document's tokens end to end. A line end leaves a mark, so no word has a neighbour in another document."""

    def __init__(self, data: np.ndarray, bounds: np.ndarray) -> None:
        steps = (_folded(data[start:stop]) for start, stop in cut_at_blanks(data, STEP_BYTES, _WORD_START))
        codes, bounds, pieces = split_at_nul(steps, bounds)
        is_word = is_term(pieces) & ~is_term(pc.utf8_ltrim(pieces, rules.cased_characters())) & ~_is_hash(pieces)
        words = suffixed(pieces.filter(is_word), " ")
        lists = expand(codes, bounds, terms_by_piece(is_word, words, _tokens_of(pieces.filter(~is_word))))
        self.codes, written = codes_of(lists)
        self.spellings = Spellings(written)
        self.bounds = offsets_of(lists)
        self.is_word = self.each(self.spellings.is_word)
        self.words = BitVector(self.is_word)
        self.lengths = np.diff(self.words.rank(self.bounds))

    def each(self, of_spelling: np.ndarray) -> np.ndarray:
        return gather(of_spelling, self.codes)

    def flags(self, *of_spelling: np.ndarray) -> list[np.ndarray]:
        """`each` for up to eight masks, in little more than the time of one."""
        return unpacked_flags(self.each(packed_flags(*of_spelling)), len(of_spelling))

    def by_document(self, of_document: np.ndarray) -> np.ndarray:
        return np.repeat(of_document, np.diff(self.bounds))

    def at(self, positions: np.ndarray, of_spelling: np.ndarray) -> np.ndarray:
        return gather(of_spelling, gather(self.codes, positions))

    def docs_at(self, positions: np.ndarray) -> np.ndarray:
        """The documents of these ascending tokens."""
        return parent_indices_at(self.bounds, positions)

    def count_in_document(
        self, positions: np.ndarray, *keys: np.ndarray, weights: np.ndarray | None = None
    ) -> np.ndarray:
        """For each of these ascending tokens, how many have its document and keys, or the sum of their weights."""
        groups, _ = combinations(self.docs_at(positions), *keys)
        return np.bincount(groups, weights).take(groups)


def _folded(data: np.ndarray) -> bytearray:
    """Blanks become NUL, and most marks that end a word are parted from it. Few pieces then need the full rules."""
    text = bytearray(data.data).translate(_FOLD)
    data = np.frombuffer(text, np.uint8)
    previous, middle, following = data[:-2], data[1:-1], data[2:]
    is_last = following <= ord("'")
    # After a small letter, a full stop cannot be an initial's.
    is_stop = (middle == ord(".")) & (previous - ord("a") < 26) | (middle == ord("!")) | (middle == ord("?"))
    is_comma = middle == ord(",")
    drops = is_stop.view(np.uint8) * (middle - _STOP) | is_comma.view(np.uint8) * (ord(",") - _COMMA)
    middle -= drops * is_last.view(np.uint8)
    return text


def _is_hash(pieces: pa.Array) -> np.ndarray:
    return (np.diff(bytes_of(pieces)[1]) >= _SHORTEST_HASH) & ~is_term(pc.ascii_ltrim(pieces, string.hexdigits))


def _tokens_of(pieces: pa.Array) -> pa.ListArray:
    """Cut distinct pieces into words and runs of marks. A hyphen or an elision stays with the word before it."""
    pieces = pc.replace_substring(pieces, chr(_COMMA), ",")
    is_odd = pc.match_substring_regex(pieces, _MAY_NOT_BE_PROSE)
    pieces = pc.replace_with_mask(pieces, is_odd, pc.replace_substring_regex(pieces.filter(is_odd), _NOT_PROSE, ";"))
    data, bounds = bytes_of(pieces)
    offsets, points = rules.character_offsets(data), rules.points_of(str(data.data, "utf-8"))
    firsts = np.searchsorted(offsets, bounds)
    is_first = np.zeros(len(points), bool)
    is_first[firsts[firsts < len(points)]] = True
    kinds = rules.map_characters(_kind, points)
    signs = np.flatnonzero(kinds == _SIGN)
    kinds[signs] = np.where(_is_in_word(signs, points, is_first), LETTER, SEPARATOR)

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
    cut = strings_of(data, np.append(offsets.take(starts), [len(data)])).filter(is_shown)
    # Of marks, only the comma matters apart from the rest: it does not end a sentence.
    cut = pc.if_else(is_word[is_shown] | mask_of(pc.equal(cut, ",")), cut, ".")
    written = pc.binary_join_element_wise(cut, pc.if_else(is_glued[is_shown], "", " "), "")
    return pa.ListArray.from_arrays(np.searchsorted(starts[is_shown], firsts), coded(*codes_of(written)))


def _is_in_word(signs: np.ndarray, points: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    """Which of these signs are part of their word, as in C++, F#, AT&T, 3.11, 5% and the initial of John F. Kennedy."""
    pieces, around = np.append(np.cumsum(is_first, dtype=np.int32), [0, 0]), signs[:, None] + np.arange(-2, 3)
    shapes = rules.map_characters(_shape, points.take(around.ravel(), mode="clip"))
    shapes[(pieces.take(around) != pieces.take(signs)[:, None]).ravel()] = ord(" ")
    codes, distinct = codes_of(strings_of(shapes, np.arange(0, len(shapes) + 1, 5)))
    return mask_of(pc.match_substring_regex(distinct, _SIGN_IN_WORD)).take(codes)


def _shape(character: str) -> int:
    if character in _SIGNS:
        return ord(character)
    return ord("A" if character.isupper() else "a" if character.islower() else "0" if character.isdecimal() else "_")


def _cut_at_apostrophes(is_start: np.ndarray, apostrophes: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> None:
    """Part l'|homme and Moore|'s, and leave O'Brien and don't whole."""
    starts = np.flatnonzero(is_start)
    holders, first = np.unique(np.searchsorted(starts, apostrophes) - 1, return_index=True)
    ends = np.append(starts, [len(is_start)])
    words = strings_of(data, offsets.take(ends)).take(holders)
    is_start[apostrophes[first[mask_of(pc.match_substring_regex(words, _ELIDED))]] + 1] = True
    is_start[ends[holders[mask_of(pc.match_substring_regex(words, _POSSESSIVE))] + 1] - 2] = True


def _kind(character: str) -> int:
    if character in HYPHENS:
        return _HYPHEN
    if character in APOSTROPHES:
        return _APOSTROPHE
    if character in _SIGNS:
        return _SIGN
    if character.isspace():
        return SEPARATOR if character in "\n\r\u2028\u2029" else _BLANK
    return LETTER if rules.kind_of(character) == IGNORED else rules.kind_of(character)
