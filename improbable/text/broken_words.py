"""Dehyphenation: mending the words that typesetting broke, on the evidence of the same document.

docs/measures.md states the rules.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import (
    coded,
    codes_of,
    extended,
    gather,
    mask_of,
    offsets_of,
    parent_indices_at,
    ranges,
    spliced,
)
from improbable.arrays.encoded import combinations
from improbable.text import rules

# The word lists were written by a language model. The first is what follows the hyphen in "short- and long-term".
_CONJUNCTIONS = "and or nor to vs versus but as und oder bis bzw sowie wie als et ou en of och og eller ja tai lub albo"
_OPENS_COMPOUNDS = """
    all anti cross far first full half high ill large long low non old part second self short small so third well
    wholly wide world year one two three four five six seven eight nine ten twenty thirty forty fifty
"""

_SOFT_HYPHEN = "\u00ad".encode()
_HYPHENS = (b"-", "\u2010".encode(), _SOFT_HYPHEN)
_STEP_BYTES = 256 << 10
_IS_SPACE = np.isin(np.arange(256), list(b" \t\n\r\f"))
_WIDEST_GAP = 100
# By the reasons to doubt a break: how far the document's proven breaks must outnumber its proven compounds.
_LEAST_LEAD = np.array([-2, 1, np.inf])


class Breaks(NamedTuple):
    """Hyphens that follow a letter, with white space and another letter next. The first three are byte offsets."""

    hyphens: np.ndarray
    gaps: np.ndarray
    resumes: np.ndarray
    line_ends: np.ndarray
    is_soft: np.ndarray
    to_lower_case: np.ndarray


def find_breaks(data: np.ndarray, bounds: np.ndarray) -> tuple[Breaks, np.ndarray]:
    """The breaks, and the offsets just after the hyphens that no white space follows."""
    hyphens, gaps = _find_hyphens(data)
    is_soft, is_spaced = gaps - hyphens == len(_SOFT_HYPHEN), _IS_SPACE.take(data.take(gaps, mode="clip"))
    typed, hyphens, gaps, is_soft = gaps[~is_spaced & ~is_soft], hyphens[is_spaced], gaps[is_spaced], is_soft[is_spaced]

    resumes, line_ends, moving = gaps.copy(), np.zeros(len(gaps), np.int64), np.arange(len(gaps))
    for _ in range(_WIDEST_GAP):
        if not len(moving := moving[_IS_SPACE.take(data.take(resumes[moving], mode="clip"))]):
            break
        previous, here = (data.take(resumes[moving] - back, mode="clip") for back in (1, 0))
        line_ends[moving] += (here == ord("\r")) | ((here == ord("\n")) & (previous != ord("\r")))
        resumes[moving] += 1
    texts = np.searchsorted(bounds, hyphens, "right")
    found = np.flatnonzero((hyphens > bounds.take(texts - 1)) & (resumes < bounds.take(texts)))
    before, after = rules.points_at(data, hyphens.take(found) - 1), rules.points_at(data, resumes.take(found))
    is_break = (rules.map_characters(_is_letter, before) & rules.map_characters(_is_letter, after)) > 0
    columns = [each.take(found[is_break]) for each in (hyphens, gaps, resumes, line_ends, is_soft)]
    return Breaks._make([*columns, rules.map_characters(str.islower, after[is_break]) > 0]), typed


def with_mending(
    tokenise: Callable[[np.ndarray, np.ndarray], pa.ListArray], data: np.ndarray, bounds: np.ndarray
) -> pa.ListArray:
    """The text is tokenised as it stands, with a cut at each hyphen to learn its position among the terms."""
    breaks, typed = find_breaks(data, bounds)
    if not len(breaks.gaps):
        return tokenise(data, bounds)
    cuts = np.sort(np.concatenate([bounds, breaks.gaps, breaks.resumes, typed]))
    lists = tokenise(data, cuts)
    bounds, stops, rights, typed = (
        lists.offsets.to_numpy().take(np.searchsorted(cuts, each)).astype(np.int64)
        for each in (bounds, breaks.gaps, breaks.resumes, typed)
    )
    (codes, vocabulary), lefts = codes_of(lists), stops - 1
    parts = (vocabulary.take(codes.take(each)) for each in (lefts, rights))
    joined, vocabulary = extended(vocabulary, pc.binary_join_element_wise(*parts, ""))
    terms = pa.ListArray.from_arrays(bounds, coded(codes, vocabulary))
    mended = np.flatnonzero(_decide(breaks, terms, np.stack([lefts, rights]), joined, typed))
    # A term is joined to one other at most.
    mended = mended[lefts.take(mended) != np.append([-1], rights.take(mended)[:-1])]
    lefts = lefts.take(mended)
    removed, _ = ranges(lefts + 1, rights.take(mended) + 1)
    codes = spliced(codes, np.append([0], rights.take(mended) + 1), np.append(lefts + 1, [len(codes)]))
    codes = np.require(codes, requirements="W")
    codes[lefts - np.searchsorted(removed, lefts)] = joined.take(mended)
    return pa.ListArray.from_arrays(bounds - np.searchsorted(removed, bounds), coded(codes, vocabulary))


def is_conjunction(terms: pa.Array) -> np.ndarray:
    return _is_among(terms, _CONJUNCTIONS)


def _decide(
    breaks: Breaks, terms: pa.ListArray, parts: np.ndarray, joined: np.ndarray, typed: np.ndarray
) -> np.ndarray:
    """Which breaks to mend, given the positions of their two parts and of the terms that follow a typed hyphen."""
    (codes, vocabulary), bounds, (lefts, rights) = codes_of(terms), offsets_of(terms), parts
    left_terms, right_terms = (vocabulary.take(codes.take(each)) for each in parts)
    could_be, is_suspended = _could_be_part(left_terms) & _could_be_part(right_terms), is_conjunction(right_terms)

    def in_document(positions: np.ndarray, values: np.ndarray) -> np.ndarray:
        return parent_indices_at(bounds, positions).astype(np.int64) << 32 | values

    # How often the document has each part away from any break, and the two as one word.
    asked = np.vstack([codes.take(parts), joined])
    is_asked = np.zeros(len(vocabulary), bool)
    is_asked[asked[::2, could_be]] = is_asked[asked[1, could_be & ~is_suspended]] = True
    docs = parent_indices_at(bounds, lefts)
    has_break = np.bincount(docs[could_be], minlength=len(terms)) > 0
    is_evidence = gather(is_asked, codes) & np.repeat(has_break, np.diff(bounds))
    is_evidence[parts] = False
    evidence = np.flatnonzero(is_evidence)
    left, right, whole = _count(in_document(lefts, asked), in_document(evidence, codes.take(evidence)))

    # And how often it has them as a typed compound.
    typed = typed[_count(typed, bounds) == 0]
    seconds = typed[is_asked.take(codes.take(typed - 1))]
    pairs, _ = combinations(codes.take(np.append(lefts, seconds - 1)), codes.take(np.append(rights, seconds)))
    compound = _count(in_document(lefts, pairs[: len(lefts)]), in_document(seconds, pairs[len(lefts) :]))

    is_proven = could_be & (whole > compound) & ~(is_suspended & (left > 0))
    is_compound = could_be & (compound > 0) & ~is_proven & ~is_suspended
    lead = np.bincount(docs, is_proven * 1 - is_compound).take(docs)
    left_is_word = (left > 0) | _is_among(left_terms, _OPENS_COMPOUNDS)
    in_compound = _count(lefts, typed) + _count(rights + 1, typed) > 0
    doubts = np.sum([left_is_word, right > 0, breaks.line_ends > 1, in_compound], axis=0)
    is_likely = could_be & breaks.to_lower_case & ~is_suspended & (lead >= _LEAST_LEAD.take(doubts, mode="clip"))
    return breaks.is_soft & (breaks.line_ends > 0) | is_proven | is_likely & ~is_compound


def _is_among(terms: pa.Array, words: str) -> np.ndarray:
    return mask_of(pc.is_in(terms, pa.array(words.split())))


def _count(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    among = np.sort(among)
    return np.searchsorted(among, keys, "right") - np.searchsorted(among, keys)


def _could_be_part(terms: pa.Array) -> np.ndarray:
    """No typesetter leaves one letter alone, or breaks a number."""
    return mask_of(pc.match_substring_regex(terms, r"^\D\D+$"))


def _find_hyphens(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their starts and their ends. They are sought by their last bytes, in steps that fit the processor's cache."""
    found = [np.empty(0, np.int64)]
    for start in range(0, len(data), _STEP_BYTES):
        step = data[start : start + _STEP_BYTES]
        found.append(np.flatnonzero(reduce(np.logical_or, (step == each[-1] for each in _HYPHENS))) + start + 1)
    ends = np.concatenate(found)
    sizes = np.zeros(len(ends), np.int64)
    for hyphen in _HYPHENS:
        matches = (data.take(ends - len(hyphen) + at, mode="clip") == byte for at, byte in enumerate(hyphen))
        sizes[reduce(np.logical_and, matches)] = len(hyphen)
    return (ends - sizes)[sizes > 0], ends[sizes > 0]


def _is_letter(character: str) -> bool:
    return rules.kind_of(character) == rules.LETTER and not character.isdecimal()
