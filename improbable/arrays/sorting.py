"""Ordering rows by integer keys, and finding the runs of equal rows that result."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import ranges


def sort_order(*keys: np.ndarray) -> np.ndarray:
    """The stable order of rows by non-negative integer keys, the first key foremost.

    This is np.lexsort at several times the speed. The keys' leading bits and the row's number are packed into one word
    for the SIMD sort, and only rows that tie on those bits are sorted again by the rest.
    """
    row_bits = len(keys[0]).bit_length()
    words, unpacked = _pack(keys, row_bits)
    words |= np.arange(len(words), dtype=np.uint64)
    words.sort()
    order = (words & np.uint64((1 << row_bits) - 1)).view(np.int64)
    if unpacked:
        words >>= np.uint64(row_bits)
        places, runs = ties(words)
        if len(places):
            tied = order.take(places)
            order[places] = tied.take(sort_order(runs, *(key.take(tied) & mask for key, mask in unpacked)))
    return order


def _pack(keys: tuple[np.ndarray, ...], low_bits: int) -> tuple[np.ndarray, list[tuple[np.ndarray, int]]]:
    """Words that keep `low_bits` clear, and the keys that did not fit, each with a mask of the bits left over."""
    words, free, unpacked = np.zeros(len(keys[0]), np.uint64), 64 - low_bits, []
    for key in keys:
        bits = int(key.max(initial=0)).bit_length()
        if left_over := max(bits - free, 0):
            unpacked.append((key, (1 << left_over) - 1))
        if packed := bits - left_over:
            free -= packed
            leading = (key >> left_over if left_over else key).astype(np.uint64)
            leading <<= np.uint64(low_bits + free)
            words |= leading
    return words, unpacked


def members_of(groups: np.ndarray, wanted: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The indices of each wanted group's members in turn, and how many each has."""
    counts = np.bincount(groups, minlength=size)
    stops = np.cumsum(counts).take(wanted)
    return sort_order(groups).take(ranges(stops - counts.take(wanted), stops)[0]), counts.take(wanted)


def sorted_distinct(values: np.ndarray) -> np.ndarray:
    """`np.unique`, which hashes integers, and so takes several times as long where most of them differ."""
    values = np.sort(values, axis=None)
    return values.take(run_starts(values))


def ties(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that equal a neighbour in every column, and for each the number of its run among those."""
    is_start = np.append(starts_run(*columns), True)
    places = np.flatnonzero(~(is_start[:-1] & is_start[1:]))
    return places, np.cumsum(is_start.take(places))


def run_starts(*columns: np.ndarray) -> np.ndarray:
    """The rows that differ from the row before, in any of the columns."""
    return np.flatnonzero(starts_run(*columns))


def first_of_run(*columns: np.ndarray) -> np.ndarray:
    """For each row, the row that starts its run of equal rows."""
    return np.maximum.accumulate(np.arange(len(columns[0])) * starts_run(*columns))


def starts_run(*columns: np.ndarray) -> np.ndarray:
    differs = np.zeros(len(columns[0]), bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return differs


def alphabetical_ranks(strings: pa.Array) -> np.ndarray:
    return pc.rank(strings, tiebreaker="first").to_numpy().view(np.int64)


def descending(weights: np.ndarray, precision: type = np.float32) -> np.ndarray:
    """Sort keys that put the largest first. Floats that are not negative order as their bits do.

    Single precision lets weights tie despite rounding.
    """
    return ~weights.astype(precision, copy=False).view(f"u{np.dtype(precision).itemsize}")
