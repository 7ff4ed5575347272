"""Where each term lies in the original bytes. The tokeniser is asked about each distinct character."""

from functools import cache

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import codes_of, offsets_of
from improbable.arrays.sorting import run_starts
from improbable.text.tokeniser import cut_at_blanks, is_term, tokenise

# What a character does: it yields a term, which may run on from the one before and into the one after; or it vanishes.
_TERM, _JOINS_LEFT, _JOINS_RIGHT, _VANISHES = 1, 2, 4, 8
_LETTER = _TERM | _JOINS_LEFT | _JOINS_RIGHT
# Text beyond ASCII takes some 30 times its size to work on.
BLOCK_BYTES = 2 << 20


def term_spans(text: bytes) -> tuple[np.ndarray, np.ndarray]:
    """The start and the end of each term of some UTF-8 that ends in a line feed.

    Characters are judged singly, so there is a span too many where a mark composes with a kana or a symbol.
    """
    data = np.frombuffer(text, np.uint8)
    blocks = [_spans_in(data[start:stop], start) for start, stop in cut_at_blanks(data, BLOCK_BYTES)]
    starts, ends = map(np.concatenate, zip(*blocks, strict=True))
    return starts, ends


def _spans_in(data: np.ndarray, offset: int) -> tuple[np.ndarray, np.ndarray]:
    # A block is cut just before a blank, so its last character needs one to stand beside.
    kinds = np.frombuffer((bytearray(data.data) + b" ").translate(_ascii_kinds()), np.uint8)
    extra_starts, extra_ends = _judge_beyond_ascii(data, kinds)
    _bridge_vanishing(kinds)
    in_term = (kinds & _TERM).view(bool)
    joined = ((kinds[:-1] >> 1) & kinds[1:] & _JOINS_LEFT) > 0
    is_start, is_last = in_term.copy(), in_term
    np.greater(is_start[1:], joined, out=is_start[1:])
    np.greater(is_last[:-1], joined, out=is_last[:-1])
    starts, ends = np.flatnonzero(is_start), np.flatnonzero(is_last) + 1
    if len(extra_starts):
        starts = np.insert(starts, np.searchsorted(starts, extra_starts), extra_starts)
        ends = np.insert(ends, np.searchsorted(ends, extra_ends), extra_ends)
    return starts + offset, ends + offset


def _judge(points: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Each character's kind and number of terms, from what becomes of it alone and beside digits."""
    probes = [probe for each in map(chr, points) for probe in (each, f"0{each}", f"{each}0", f"0{each}0")]
    lists = tokenise(pa.array(probes, pa.string()))
    codes, vocabulary = codes_of(lists)
    terms_before = np.append(0, np.cumsum(is_term(vocabulary).take(codes)))
    alone, after_digit, before_digit, between = np.diff(terms_before.take(offsets_of(lists))).reshape(-1, 4).T
    of_terms = _TERM + _JOINS_LEFT * (after_digit == alone) + _JOINS_RIGHT * (before_digit == alone)
    return np.where(alone > 0, of_terms, _VANISHES * (between == 1)).astype(np.uint8), alone


@cache
def _ascii_kinds() -> bytes:
    return _judge(list(range(128)))[0].tobytes() + bytes(128)


def _judge_beyond_ascii(data: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fill in `kinds`. Returns a start and an end for each further term of a character such as ½."""
    places = np.flatnonzero(data >= 0x80)
    if not len(places):
        return places, places
    encoded = data.take(places)
    points = np.frombuffer(encoded.tobytes().decode().encode("utf-32-le"), np.uint32)
    leads = np.flatnonzero(encoded >= 0xC0)
    firsts, widths = places.take(leads), np.diff(leads, append=len(places))
    codes, distinct = codes_of(pa.array(points))
    kind, terms = (each.take(codes) for each in _judge(distinct.to_pylist()))
    # A character's own bytes always join.
    kinds[places] = np.repeat(np.where(kind & _TERM, _LETTER, kind), widths)
    kinds[firsts] = kind | (kind & _TERM) * _JOINS_RIGHT
    kinds[firsts + widths - 1] = kind | (kind & _TERM) * _JOINS_LEFT
    further = np.maximum(terms - 1, 0)
    return np.repeat(firsts, further), np.repeat(firsts + widths, further)


def _bridge_vanishing(kinds: np.ndarray) -> None:
    """Apostrophes and soft hyphens between two letters lie within their term."""
    places = np.flatnonzero(kinds == _VANISHES)
    runs = run_starts(places - np.arange(len(places)))
    firsts, lengths = places.take(runs), np.diff(runs, append=len(places))
    is_inside = (kinds[firsts - 1] & _JOINS_RIGHT > 0) & (kinds[firsts + lengths] & _JOINS_LEFT > 0)
    kinds[places[np.repeat(is_inside, lengths)]] = _LETTER
