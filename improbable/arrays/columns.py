"""Whole-column operations that the stages share."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.runtime.parallel import fill

# `np.repeat` is quicker than a running sum only for runs of about this length or more.
_LONG_RUN = 20
# With this many bytes for each slice, a step of Python for each costs less than Arrow's growing its output.
_BYTES_PER_SLICE = 2000


def batch_of(schema: pa.Schema, *values: Any) -> pa.RecordBatch:
    return pa.record_batch(list(values), schema=schema)


def concat(batches: Sequence[pa.RecordBatch]) -> pa.RecordBatch:
    return batches[0] if len(batches) == 1 else pa.concat_batches(batches)


def coalesce(batches: Iterable[pa.RecordBatch], most_bytes: int) -> Iterator[pa.RecordBatch]:
    """Join neighbouring batches for as long as they fit in `most_bytes`."""
    return map(concat, fill(batches, most_bytes, pa.RecordBatch.get_total_buffer_size))


def coded(codes: np.ndarray, dictionary: pa.Array) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32, copy=False), dictionary, safe=False)


def codes_of(column: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """A column of names, or of lists of names, as flat codes and the dictionary that they index."""
    if not pa.types.is_dictionary(column.type):
        is_list = pa.types.is_nested(column.type)
        column = column.flatten() if is_list else pc.dictionary_encode(column)
    return column.indices.to_numpy(), column.dictionary


def codes_in(dictionary: pa.Array, distinct: pa.Array) -> np.ndarray:
    """Each name's code in a large dictionary, or its length if it is absent. Only the names go in a hash table."""
    numbers = np.full(len(distinct) + 1, len(dictionary), np.int32)
    numbers[pc.index_in(dictionary, distinct).fill_null(len(distinct)).to_numpy()] = np.arange(len(dictionary))
    return numbers[:-1]


def extended(dictionary: pa.Array, names: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """The names' codes in a large dictionary, with those that it lacks added at its end."""
    codes, distinct = codes_of(names)
    numbers = codes_in(dictionary, distinct)
    is_new = numbers == len(dictionary)
    numbers[np.flatnonzero(is_new)] = len(dictionary) + np.arange(is_new.sum())
    return numbers.take(codes), pa.concat_arrays([dictionary, distinct.filter(is_new)])


def gather(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`values[codes]`, read-only, at twice the speed: NumPy would first widen the codes and check each one."""
    if values.dtype == bool:
        return gather(values.view(np.uint8), codes).view(bool)
    return pc.take(values, codes, boundscheck=False).to_numpy()


def places_of(mask: np.ndarray) -> np.ndarray:
    """`np.flatnonzero`, padded to avoid its loop for masks under a tenth full, which suits only far emptier ones."""
    count = np.count_nonzero(mask)
    if len(mask) // 40 < count <= len(mask) // 10:
        mask = np.append(mask, np.ones(len(mask) // 9 - count + 2, bool))
    return np.flatnonzero(mask)[:count]


def packed_flags(*masks: np.ndarray) -> np.ndarray:
    """Up to eight masks as the bits of one, so that one gather serves them all."""
    packed = masks[-1].view(np.uint8).copy()
    for mask in reversed(masks[:-1]):
        packed += packed
        packed += mask.view(np.uint8)
    return packed


def unpacked_flags(packed: np.ndarray, count: int) -> list[np.ndarray]:
    return [packed & (1 << bit) != 0 for bit in range(count)]


def mask_of(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def before(values: np.ndarray) -> np.ndarray:
    """At each index, the value of the one before. The first has the last's."""
    return np.roll(values, 1)


def after(values: np.ndarray, steps: int = 1) -> np.ndarray:
    return np.roll(values, -steps)


def trigram_codes_at(codes: np.ndarray, starts: np.ndarray) -> list[np.ndarray]:
    """The codes at these places, those next after them, and those after that."""
    return [codes[shift:].take(starts) for shift in range(3)]


def compact(codes: np.ndarray, dictionary: pa.Array) -> pa.DictionaryArray:
    """The same names, with a dictionary of only those that occur."""
    used = np.bincount(codes, minlength=len(dictionary)) > 0
    return coded(gather(np.cumsum(used, dtype=np.int32) - 1, codes), dictionary.filter(used))


def offsets_of(lists: pa.ListArray) -> np.ndarray:
    """Where each list starts among the flattened values, and where the last one ends."""
    offsets = lists.offsets.to_numpy()
    return offsets - offsets[0]


def parent_indices(bounds: np.ndarray) -> np.ndarray:
    """For each flattened value, the number of its list."""
    size = bounds[-1] - bounds[0]
    if size > _LONG_RUN * len(bounds):
        return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))
    steps = np.zeros(size + 1, np.int32)
    np.add.at(steps, bounds[1:-1] - bounds[0], np.int32(1))
    return np.cumsum(steps, out=steps)[:-1]


def parent_indices_at(bounds: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The numbers of the lists that hold the flattened values at these ascending places."""
    return parent_indices(np.searchsorted(places, bounds))


def ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The integers of every range, end to end, and the bounds between the ranges."""
    bounds = np.append([0], np.cumsum(stops - starts))
    steps = np.ones(bounds[-1] + 1, np.int64)
    np.add.at(steps, bounds[:-1], starts - np.append([1], stops)[:-1])
    return np.cumsum(steps, out=steps)[:-1], bounds


def bytes_of(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The strings' bytes end to end, and the bounds between them. Nothing is copied but the bounds."""
    _, offsets, data = strings.buffers()
    width = np.int64 if strings.type in (pa.large_string(), pa.large_binary()) else np.int32
    bounds = np.frombuffer(offsets, width)[strings.offset : strings.offset + len(strings) + 1]
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


def strings_of(data: np.ndarray | bytes, bounds: np.ndarray) -> pa.StringArray:
    return pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(data))


def prefixed(strings: pa.Array, prefix: str) -> pa.Array:
    """Several times as fast as `binary_join_element_wise`, and so is `suffixed`."""
    return pc.binary_replace_slice(strings, 0, 0, prefix)


def suffixed(strings: pa.Array, suffix: str) -> pa.Array:
    return pc.binary_replace_slice(strings, sys.maxsize, sys.maxsize, suffix)


def concatenated(strings: pa.Array, codes: np.ndarray, bounds: np.ndarray) -> pa.StringArray:
    """For each run of codes between two bounds, the strings that they index, as one."""
    data, offsets = bytes_of(pc.take(strings, codes, boundscheck=False))
    return strings_of(data, gather(offsets, bounds))


def slices_of(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> pa.LargeStringArray:
    edges = np.concatenate([[0], np.stack([starts, ends], axis=1).ravel(), [len(data)]])
    # The strings in between, which run backwards where slices overlap, are never read.
    both = pa.Array.from_buffers(pa.large_string(), len(edges) - 1, [None, pa.py_buffer(edges), pa.py_buffer(data)])
    return both.take(np.arange(1, len(both), 2))


def spliced(values: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """These slices end to end, perhaps read-only. Each is copied whole, where a mask would go value by value."""
    if 0 < len(starts) < values.nbytes // _BYTES_PER_SLICE:
        return np.concatenate([values[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)])
    starts, stops = (each.astype(np.int64) * values.itemsize for each in (starts, stops))
    return bytes_of(slices_of(values.view(np.uint8), starts, stops))[0].view(values.dtype)


def sum_by(codes: np.ndarray, counts: np.ndarray, size: int) -> np.ndarray:
    totals = np.zeros(size, np.int64)
    np.add.at(totals, codes, counts.astype(np.int64, copy=False))
    return totals
