"""Batches to lines of text. Only distinct values are formatted, and one gather then lays them out in order."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import bytes_of, codes_of, prefixed, strings_of, suffixed
from improbable.arrays.encoded import decoded, without_runs

Escape = Callable[[pa.Array], pa.Array]

_CELLS_AT_ONCE = 1 << 16
# Where few of these repeat, finding the distinct numbers would cost more than formatting them all.
_SAMPLED_ROWS = 1 << 12


class _Cells(NamedTuple):
    """A place in the line: for each row, a code into the texts."""

    codes: np.ndarray
    texts: pa.Array


def render(batch: pa.RecordBatch, escape: Escape, around: Sequence[tuple[str, str]]) -> Iterator[memoryview]:
    """Lines of cells, each between its column's pair of strings. A list is its items joined by blanks."""
    if not len(batch):
        return
    line: list[_Cells] = []
    for column, (before, after) in zip(batch.columns, around, strict=True):
        for cells in _cells_of(without_runs(column), escape, before, after):
            line.append(_joined(line.pop(), cells) if line and _share_codes(line[-1], cells) else cells)
    pool = {id(cells.texts): cells.texts for cells in line}
    firsts = dict(zip(pool, np.cumsum([0, *map(len, pool.values())], dtype=np.int32), strict=False))
    texts, step = pa.concat_arrays(pool.values()), _CELLS_AT_ONCE // len(line)
    for start in range(0, len(batch), step):
        layout = np.stack([codes[start : start + step] + firsts[id(own)] for codes, own in line], axis=1)
        yield bytes_of(pc.take(texts, layout.ravel(), boundscheck=False))[0].data


def replace_each(strings: pa.Array, replacements: Mapping[str, str]) -> pa.Array:
    data = bytes_of(strings)[0].tobytes()
    for old, new in replacements.items():
        if old.encode() in data:
            strings = pc.replace_substring(strings, old, new)
    return strings


def blank_joined(lists: pa.Array) -> pa.Array:
    return pc.binary_join(lists.cast(pa.list_(pa.string())), " ")


def _cells_of(column: pa.Array, escape: Escape, before: str, after: str) -> list[_Cells]:
    # Codes that only pick rows out of a longer column save no formatting.
    if pa.types.is_dictionary(column.type) and len(column.dictionary) >= len(column):
        column = decoded(column, column.type.value_type)
    width = column.type.list_size if pa.types.is_fixed_size_list(column.type) else 1
    codes, values = _distinct(column.flatten() if width > 1 else column)
    pairs = list(zip([before] + [""] * (width - 1), [" "] * (width - 1) + [after], strict=True))
    values = escape(values) if is_text(values) else values
    texts = {pair: _format(values, *pair) for pair in set(pairs)}
    return [_Cells(codes[item::width], texts[pair]) for item, pair in enumerate(pairs)]


def _distinct(column: pa.Array) -> tuple[np.ndarray, pa.Array]:
    if pa.types.is_list(column.type):
        column = blank_joined(column)
    is_varied = pa.types.is_floating(column.type) and 4 * len(pc.unique(column[-_SAMPLED_ROWS:])) > 3 * _SAMPLED_ROWS
    if is_varied or is_text(column):
        return np.arange(len(column), dtype=np.int32), column
    return codes_of(column)


def _format(values: pa.Array, before: str, after: str) -> pa.Array:
    is_float = pa.types.is_floating(values.type)
    formatted = _floats(values.to_numpy(), after) if is_float else suffixed(values.cast(pa.large_string()), after)
    return (prefixed(formatted, before) if before else formatted).cast(pa.large_string())


def _floats(numbers: np.ndarray, after: str) -> pa.Array:
    """The shortest digits that read back exactly. Arrow's cast takes three times as long over them."""
    listed = np.frombuffer(orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY), np.uint8)[1:].copy()
    ends = np.append(np.flatnonzero(listed == ord(",")), [len(listed) - 1])
    bounds = np.append([0], ends + 1)
    if len(after) == 1:
        listed[ends] = ord(after)
        formatted = strings_of(listed, bounds)
    else:
        formatted = pc.binary_replace_slice(strings_of(listed, bounds), -1, sys.maxsize, after)
    # JSON would end a whole number in ".0", and has no word for infinity or NaN.
    odd = (numbers == numbers.round()) | np.isnan(numbers)
    if not odd.any():
        return formatted
    return pc.replace_with_mask(formatted, odd, suffixed(pa.array(numbers[odd]).cast(pa.string()), after))


def is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string())


def _share_codes(first: _Cells, second: _Cells) -> bool:
    """Neighbours that share one array of codes can be formatted as one."""
    same_codes = first.codes.__array_interface__ == second.codes.__array_interface__
    return same_codes and len(first.texts) == len(second.texts)


def _joined(first: _Cells, second: _Cells) -> _Cells:
    nothing = pa.scalar("", pa.large_string())
    return _Cells(first.codes, pc.binary_join_element_wise(first.texts, second.texts, nothing))
