"""The stretch of original text around a phrase."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from improbable.query.texts import NOT_FOUND, Texts

# Offsets into `Texts.data`: the passage runs from `low` to `high`, and the phrase from `start` to `end`.
OFFSETS = ("low", "start", "end", "high")
# Bits of the column `cuts`.
CUT_BEFORE, CUT_AFTER = 1, 2

_CONTEXT_BYTES = 90
_LONGEST_WORD = 24
_BLANKS, _EMPTY_LINE = re.compile(r"\s+"), re.compile(r"\n[^\n]*\n|\r[^\r]*\r")

# Runs of text, each with whether it is highlighted. The only gaps are a blank, and a line feed between paragraphs.
Passage = list[tuple[str, bool]]


def with_passages(
    batch: pa.RecordBatch, texts: Texts, starts: np.ndarray, ends: np.ndarray, context: int = _CONTEXT_BYTES
) -> pa.RecordBatch:
    """Add the offsets of each row's passage. It stays within the title or the text; a phrase not found gets none."""
    rows, data = batch["row"].to_numpy(), np.frombuffer(texts.data, np.uint8)
    lost, in_title = starts == NOT_FOUND, starts < texts.title_ends.take(rows)
    floors = np.where(in_title, texts.bounds.take(rows), texts.text_starts.take(rows))
    ceilings = np.where(in_title, texts.title_ends.take(rows), texts.bounds.take(rows + 1) - 1)
    starts, ends, ceilings = (np.where(lost, floors, each) for each in (starts, ends, ceilings))
    lows = _widen(data, np.maximum(starts - context, floors), floors, -1)
    highs = _widen(data, np.minimum(ends + context, ceilings), ceilings, 1)
    cuts = CUT_BEFORE * (lows > floors) + CUT_AFTER * (highs < ceilings)
    for name, values in zip((*OFFSETS, "cuts"), (lows, starts, ends, np.maximum(highs, ends), cuts), strict=True):
        batch = batch.append_column(name, pa.array(values))
    return batch


def passage_of(texts: Texts, row: dict[str, int], marks: Sequence[tuple[int, int]] = ()) -> Passage:
    """One row's passage. `marks` are ascending spans to highlight, by default the row's own."""
    passage, done = [("… " * bool(row["cuts"] & CUT_BEFORE), False)], row["low"]
    for start, end in marks or [(row["start"], row["end"])]:
        if done <= start < end <= row["high"]:
            passage += [(texts.data[done:start].decode(), False), (texts.data[start:end].decode(), True)]
            done = end
    passage.append((texts.data[done : row["high"]].decode().rstrip(), False))
    passage[1] = (passage[1][0].lstrip(), False)
    passage.append((" …" * bool(row["cuts"] & CUT_AFTER), False))
    return [
        (_BLANKS.sub(lambda gap: "\n" if _EMPTY_LINE.search(gap[0]) else " ", text), marked)
        for text, marked in passage
        if text
    ]


def _widen(data: np.ndarray, edges: np.ndarray, limits: np.ndarray, step: int) -> np.ndarray:
    """Move each edge out to a blank or to its limit; in a script without blanks, at least to a character's start."""
    moving = np.arange(len(edges))
    for moved in range(_LONGEST_WORD + 4):
        here = data.take(edges.take(moving))
        is_inside = here > ord(" ") if moved < _LONGEST_WORD else here & 0xC0 == 0x80
        moving = moving[is_inside & (edges.take(moving) != limits.take(moving))]
        edges[moving] += step
    return edges
