"""Finding phrases as they are written. A key phrase may run over a line's end, or be part of a term: l'|homme."""

import re
import unicodedata

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import bytes_of
from improbable.query.texts import NOT_FOUND, Texts

_IN_A_WORD = np.array([bytes([code]).isalnum() for code in range(256)])
_APART = ~_IN_A_WORD & np.array([code < 128 and code not in b"'-" for code in range(256)])
_TO_BLANK = bytes.maketrans(b"\t\r\n", b"   ")
_TRIES, _BYTES_WORTH_A_SEARCH = 4, 10_000
_GAP = re.compile(r"[^\S\r\n]*(?:\r\n?|\n)?[^\S\r\n]*")
_FARTHEST_WRAP = 200


def find_written(texts: Texts, rows: np.ndarray, phrases: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where in `texts.data` each phrase starts and ends, in the document of its row.

    Nearly all are there letter for letter, and most others once lines are joined. Only the rest are sought singly.
    """
    lows, highs = texts.bounds.take(rows), texts.bounds.take(rows + 1)
    starts, ends = _find_plainly(texts.data, phrases, lows, highs)
    if len(lost := np.flatnonzero(starts == NOT_FOUND)) * _BYTES_WORTH_A_SEARCH > len(texts.data):
        joined, dropped = _join_lines(texts.data)
        bounds = (each[lost] - np.searchsorted(dropped, each[lost]) for each in (lows, highs))
        firsts, stops = _find_plainly(joined, phrases.take(lost), *bounds)
        gaps, found = dropped - np.arange(len(dropped)), firsts != NOT_FOUND
        starts[lost[found]] = (firsts + np.searchsorted(gaps, firsts, "right"))[found]
        ends[lost[found]] = (stops + np.searchsorted(gaps, stops))[found]
    lost = np.flatnonzero(starts == NOT_FOUND)
    for each, phrase in zip(lost.tolist(), phrases.take(lost).to_pylist(), strict=True):
        starts[each], ends[each] = _search(texts.data, phrase, int(lows[each]), int(highs[each]))
    return starts, ends


def _find_plainly(text: bytes, phrases: pa.Array, lows: np.ndarray, highs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each phrase's first occurrence outside a longer word, if that clearly stands apart."""
    data, lengths = np.frombuffer(text, np.uint8), np.diff(bytes_of(phrases)[1])
    starts, sought, needles = np.full(len(phrases), NOT_FOUND), np.arange(len(phrases)), phrases.cast(pa.binary())
    for _ in range(_TRIES):
        limits = lows.tolist(), highs.take(sought).tolist()
        hits = np.fromiter(map(text.find, needles.take(sought).to_pylist(), *limits), np.int64, len(sought))
        sought, hits = sought[hits != NOT_FOUND], hits[hits != NOT_FOUND]
        before, after = data[hits - 1], data.take(hits + lengths.take(sought), mode="clip")
        is_apart, is_inside = _APART[before] & _APART[after], _IN_A_WORD[before] | _IN_A_WORD[after]
        starts[sought[is_apart]] = hits[is_apart]
        sought, lows = sought[is_inside], hits[is_inside] + 1
    return starts, np.where(starts == NOT_FOUND, NOT_FOUND, starts + lengths)


def _join_lines(text: bytes) -> tuple[bytes, np.ndarray]:
    """With one blank for each gap that holds no empty line, and the places of the bytes that this drops."""
    data = np.frombuffer(text, np.uint8)
    is_blank = data <= ord(" ")
    dropped = np.flatnonzero(is_blank[1:] & is_blank[:-1]) + 1
    joined = np.delete(np.frombuffer(text.translate(_TO_BLANK), np.uint8), dropped)
    line_feeds = np.flatnonzero(data == ord("\n"))
    gaps = line_feeds - np.searchsorted(dropped, line_feeds, "right")
    joined[gaps[1:][gaps[1:] == gaps[:-1]]] = ord("\n")
    return joined.tobytes(), dropped


def _search(data: bytes, phrase: str, low: int, high: int) -> tuple[int, int]:
    """The first occurrence that stands clear of its neighbours, or else the one that comes closest to that."""
    best, least = (NOT_FOUND, NOT_FOUND), 3
    for spelling in dict.fromkeys([phrase, *(unicodedata.normalize(form, phrase) for form in ("NFC", "NFKC"))]):
        # A line may break after a hyphen, too.
        first, *rest = spelling.replace("-", "- ").split() or [spelling]
        needle, start = first.encode(), low - 1
        while (start := data.find(needle, start + 1, high)) != NOT_FOUND:
            end = start + len(needle)
            following = data[end : min(high, end + 4 * len(spelling) + _FARTHEST_WRAP)].decode(errors="ignore")
            if (taken := _match(rest, following)) is None:
                continue
            preceding = data[max(low, start - 8) : start].decode(errors="ignore")
            grip = max(_grip(spelling[0], preceding[::-1]), _grip(spelling[-1], following[taken : taken + 2]))
            if grip < least:
                best, least = (start, end + len(following[:taken].encode())), grip
            if not grip:
                return best
    return best


def _match(words: list[str], text: str) -> int | None:
    """How many characters the words take up at the start of the text."""
    taken = 0
    for word in words:
        if (gap := _GAP.match(text, taken)) is None or not text.startswith(word, gap.end()):
            return None
        taken = gap.end() + len(word)
    return taken


def _grip(edge: str, beyond: str) -> int:
    """How tightly a phrase's outermost character is bound to those beyond it: by a letter, a hyphen, or not at all."""
    if not beyond or _stands_alone(edge) or _stands_alone(beyond[0]):
        return 0
    if unicodedata.category(beyond[0]) == "Cf" or unicodedata.category(beyond[0])[0] in "LMN":
        return 2
    return int(beyond[0] in "-'’" and beyond[1:2].isalnum())


def _stands_alone(character: str) -> bool:
    return character > "⺀" and unicodedata.name(character, "").startswith(("CJK", "HIRAGANA"))
