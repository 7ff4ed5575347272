"""A very long document is searched for phrases a section at a time, and the sections' counts are added up."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import bytes_of, coded, codes_of, mask_of, spliced, sum_by
from improbable.arrays.encoded import narrowed
from improbable.arrays.sorting import run_starts, sort_order, starts_run
from improbable.phrases.spellings import phrases_at
from improbable.runtime.parallel import in_threads
from improbable.runtime.tuning import release_freed_memory
from improbable.storage.arrow_file import compressed
from improbable.text.tokeniser import cut_at_blanks

# In bytes of text. They are fixed, since --shard-size must never change a result.
LONG_DOCUMENT, SECTION = 16 << 20, 4 << 20
# Not one for each core, since memory is planned for whatever the machine.
AT_ONCE = 2
_EXCERPT, _EXCERPTS = 16 << 10, 64
_BUCKETS = 32
# A line end; a clause's end; and, which may part a phrase, a blank or any character.
_PLACES = [re.compile(each) for each in (b"\n", "(?<=[a-z][.,;!?] )|(?<=。)".encode(), b" ", b"[^\x80-\xbf]")]
_SUMMED = ("tf", "alone", "as_name", "as_acronym", "as_gerund")

# The bytes of some texts, and the bounds between them.
Prose = tuple[np.ndarray, np.ndarray]


def runs_by_length(texts: pa.Array) -> list[tuple[slice, bool]]:
    """Each long text alone, and the runs of others; with whether they are long."""
    is_long = np.diff(bytes_of(texts)[1]) > LONG_DOCUMENT
    starts = np.flatnonzero(is_long | starts_run(is_long)).tolist()
    return [(slice(first, stop), bool(is_long[first])) for first, stop in pairwise([*starts, len(texts)])]


def sections_of(data: np.ndarray) -> list[np.ndarray]:
    """Each ends at the best kind of place that there is nearby."""
    pieces = [data]
    for size, place in zip((SECTION, *[2 * SECTION] * 3), _PLACES, strict=True):
        pieces = [each[start:stop] for each in pieces for start, stop in cut_at_blanks(each, size, place)]
    return pieces


def excerpts_of(data: np.ndarray) -> np.ndarray:
    """Enough of a text, from all through it, to tell its language."""
    spans = np.array(cut_at_blanks(data, _EXCERPT, _PLACES[-1]))
    return spliced(data, *spans[:: -(-len(spans) // _EXCERPTS)].T)


def as_document(data: np.ndarray) -> Prose:
    return np.append(data, np.frombuffer(b"\n\n", np.uint8)), np.array([0, len(data) + 2])


def in_buckets(rows: pa.RecordBatch) -> list[bytes]:
    """What `count_candidates` gave for a section, by the keys' hashes. It is compressed, to wait for the others."""
    phrases, keys = phrases_at(rows["tokens"], np.arange(len(rows))), rows["key"].dictionary_decode()
    rows = rows.drop_columns(["tokens", "key"]).append_column("phrase", phrases).append_column("key", keys)
    numbers = rows["key_hash"].to_numpy() % _BUCKETS
    return [compressed(rows.take(np.flatnonzero(numbers == number))) for number in range(_BUCKETS)]


def merged(sections: Sequence[list[bytes]], lengths: np.ndarray) -> pa.RecordBatch:
    """One row for each key, from sections of so many words. No clause is listed for it, and its phrase is one token."""
    release_freed_memory()
    buckets = ([each.pop() for each in sections] for _ in range(_BUCKETS))
    found = list(in_threads(partial(_merged, words_above=np.cumsum(lengths) - lengths), buckets, AT_ONCE))
    columns = {}
    for name in list(found[0]):
        release_freed_memory()
        columns[name] = _joined([each.pop(name) for each in found])
    numbers, unlisted = np.arange(len(columns["key"]) + 1, dtype=np.int32), np.zeros(len(columns["key"]), np.uint8)
    keys, phrases = (coded(numbers[:-1], columns.pop(name)) for name in ("key", "phrase"))
    tokens = pa.ListArray.from_arrays(numbers, phrases)
    changed = {"key": keys, "tokens": tokens, "first_clause": unlisted, "final_clause": unlisted}
    return pa.record_batch(columns | changed)


def _merged(bucket: list[bytes], words_above: np.ndarray) -> dict[str, pa.Array]:
    """A phrase is spelt as in the section that says it most, and is whole if half of its occurrences are."""
    sections = [pa.ipc.open_file(each).get_batch(0) for each in bucket]
    rows = pa.record_batch({name: _joined([each[name] for each in sections]) for name in sections[0].schema.names})
    (codes, keys), tf = codes_of(rows["key"]), rows["tf"].to_numpy()
    order = sort_order(codes, tf.max(initial=0) - tf)
    starts = run_starts(codes.take(order))
    found = dict(zip(rows.schema.names, rows.take(order.take(starts)).columns, strict=True))
    sums = {name: narrowed(sum_by(codes, rows[name].to_numpy(), len(keys))) for name in _SUMMED}
    sums["is_whole"] = 2 * sum_by(codes, tf * mask_of(rows["is_whole"]), len(keys)) >= sums["tf"]
    first = rows["first"].to_numpy() + np.repeat(words_above, list(map(len, sections)))
    sums["first"] = narrowed(np.minimum.reduceat(first.take(order), starts))
    return found | {name: pa.array(values) for name, values in sums.items()}


def _joined(arrays: list[pa.Array]) -> pa.Array:
    """Numbers may come in different widths."""
    if pa.types.is_integer(arrays[0].type):
        return pa.array(np.concatenate([each.to_numpy() for each in arrays]))
    return pa.concat_arrays(arrays)
