"""The stretch of original text around a phrase."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.sorting import run_starts
from improbable.query.texts import NOT_FOUND, Occurrences, Texts
from improbable.text.rules import map_characters, may_compose, points_at

# Offsets into `Texts.data`: the passage runs from `low` to `high`, and the phrase from `start` to `end`.
OFFSETS = ("low", "start", "end", "high")
# Bits of the column `cuts`.
CUT_BEFORE, CUT_AFTER = 1, 2

_CONTEXT_BYTES, _SEARCH_CONTEXT_BYTES = 90, 80
_NEARBY_TERMS = 12
# A title is shown anyway, so it makes the passage only if it holds far more of the query than the text does.
_IN_TITLE, _LEAST_SHARE = 0.2, 1e-3
# In bytes: a word, and a letter with its marks.
_LONGEST_WORD, _LONGEST_LETTER = 24, 32
_JOINER = "\u200d"
# A term, or the gap between two, can be any size. The limits are in characters and in bytes.
_LONGEST_TERM, _LONGEST_HIGHLIGHT = 100, 1000
_BLANKS, _EMPTY_LINE = re.compile(r"\s+"), re.compile(r"\n[^\n]*\n|\r[^\r]*\r")

# Runs of text, each with whether it is highlighted. The only gaps are a blank, and a line feed between paragraphs.
Passage = list[tuple[str, bool]]


def with_passages(
    batch: pa.RecordBatch, texts: Texts, starts: np.ndarray, ends: np.ndarray, context: int = _CONTEXT_BYTES
) -> pa.RecordBatch:
    """Add the offsets of each row's passage. It stays within the title or the text; a phrase not found gets none."""
    rows, data = batch["row"].to_numpy(), texts.data
    lost, in_title = starts == NOT_FOUND, starts < texts.title_ends.take(rows)
    floors = np.where(in_title, texts.bounds.take(rows), texts.text_starts.take(rows))
    ceilings = np.where(in_title, texts.title_ends.take(rows), texts.bounds.take(rows + 1) - 1)
    starts, ends, ceilings = (np.where(lost, floors, each) for each in (starts, ends, ceilings))
    too_long = np.flatnonzero(ends - starts > _LONGEST_HIGHLIGHT)
    ends[too_long] = _widen(data, starts[too_long] + _LONGEST_HIGHLIGHT, ends[too_long], 1)
    lows = _widen(data, np.maximum(starts - context, floors), floors, -1)
    highs = _widen(data, np.minimum(ends + context, ceilings), ceilings, 1)
    cuts = CUT_BEFORE * (lows > floors) + CUT_AFTER * (highs < ceilings)
    for name, values in zip((*OFFSETS, "cuts"), (lows, starts, ends, np.maximum(highs, ends), cuts), strict=True):
        batch = batch.append_column(name, pa.array(values))
    if "phrase" in batch.schema.names:
        batch = batch.set_column(batch.schema.get_field_index("phrase"), "phrase", abridged(batch["phrase"]))
    return batch


def abridged(phrases: pa.Array) -> pa.Array:
    """With each overlong word cut short."""
    is_long = pc.greater(pc.binary_length(phrases), _LONGEST_TERM)
    cut = [
        " ".join(cut_short(word, _LONGEST_TERM) for word in phrase.split(" "))
        for phrase in phrases.filter(is_long).to_pylist()
    ]
    return pc.replace_with_mask(phrases, is_long, pa.array(cut, phrases.type)) if cut else phrases


def cut_short(text: str, most: int) -> str:
    """At most that many characters and an ellipsis. A letter keeps all its marks."""
    if len(text) <= most:
        return text
    whole = (end for end in range(most, 0, -1) if not _clings(text[end]) and text[end - 1] != _JOINER)
    return text[: next(whole, most)] + "…"


def best_passages(texts: Texts, found: Occurrences, weights: np.ndarray) -> list[Passage]:
    """For each document, the first place where the weightiest phrases come together, in its text rather than its title.

    Of a document's phrases, those that weigh far less than the rest are not highlighted.
    """
    # In order, and the longer first where two start together.
    order = np.lexsort((-found.lasts, found.firsts))
    rows = texts.rows_at(found.firsts.take(order))
    heaviest = np.zeros(len(texts))
    np.maximum.at(heaviest, rows, own := weights.take(found.phrases.take(order)))
    is_telling = own >= _LEAST_SHARE * heaviest.take(rows)
    rows, (numbers, firsts, lasts) = rows[is_telling], (each.take(order[is_telling]) for each in found)
    starts, ends = texts.bytes_at(rows, firsts, lasts)
    in_text = starts >= texts.title_ends.take(rows)
    reach = np.minimum(firsts + _NEARBY_TERMS, texts.position_bounds.take(rows + 1))
    together = np.zeros(len(rows))
    for number in np.flatnonzero(np.bincount(numbers)):
        own = firsts[numbers == number]
        together += weights[number] * (np.searchsorted(own, reach) > np.searchsorted(own, firsts))
    order = np.lexsort((-together * np.where(in_text, 1, _IN_TITLE), rows))
    best = order.take(run_starts(rows.take(order)))
    chosen = with_passages(pa.record_batch({"row": rows[best]}), texts, starts[best], ends[best], _SEARCH_CONTEXT_BYTES)
    lows, highs = (np.searchsorted(np.maximum.accumulate(starts), chosen[name]).tolist() for name in ("low", "high"))
    passages: list[Passage] = [[] for _ in range(len(texts))]
    for row, low, high in zip(chosen.to_pylist(), lows, highs, strict=True):
        marks = list(zip(starts[low:high].tolist(), ends[low:high].tolist(), strict=True))
        passages[row["row"]] = passage_of(texts, row, marks)
    return passages


def passage_of(texts: Texts, row: dict[str, int], marks: Sequence[tuple[int, int]] = ()) -> Passage:
    """One row's passage. `marks` are ascending spans to highlight, by default the row's own."""

    def text(start: int, end: int) -> str:
        return str(texts.data[start:end].data, "utf-8")

    passage, done = [("… " * bool(row["cuts"] & CUT_BEFORE), False)], row["low"]
    for start, end in marks or [(row["start"], row["end"])]:
        end = row["end"] if start == row["start"] else end
        if done <= start < end <= row["high"]:
            passage += [(text(done, start), False), (text(start, end), True)]
            done = end
    passage.append((text(done, row["high"]).rstrip(), False))
    passage[1] = (passage[1][0].lstrip(), False)
    passage.append((" …" * bool(row["cuts"] & CUT_AFTER), False))
    return [
        (_BLANKS.sub(lambda gap: "\n" if _EMPTY_LINE.search(gap[0]) else " ", run), marked)
        for run, marked in passage
        if run
    ]


def _widen(data: np.ndarray, edges: np.ndarray, limits: np.ndarray, step: int) -> np.ndarray:
    """Move each edge out to a blank or to its limit; in a script without blanks, at least to a letter's start."""
    moving = np.arange(len(edges))
    for moved in range(_LONGEST_WORD + _LONGEST_LETTER + 4):
        at = edges.take(moving)
        is_inside = data.take(at) > ord(" ") if moved < _LONGEST_WORD else data.take(at) & 0xC0 == 0x80
        if _LONGEST_WORD <= moved < _LONGEST_WORD + _LONGEST_LETTER:
            is_inside |= map_characters(_clings, points_at(data, at)) > 0
            is_inside |= points_at(data, (at - 1).clip(0)) == ord(_JOINER)
        if not len(moving := moving[is_inside & (at != limits.take(moving))]):
            break
        edges[moving] += step
    return edges


def _clings(character: str) -> bool:
    """Whether it is drawn as part of the character before: a mark, a joiner or an emoji's skin tone."""
    return may_compose(character) or character == _JOINER or "\U0001f3fb" <= character <= "\U0001f3ff"
