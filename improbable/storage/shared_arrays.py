"""Parts that point at the arrays of earlier parts rather than copy them, as most stages pass most columns through.

Such a part is an Arrow file of one row, whose cells are the flat arrays that are new. Its metadata says how to build
each column from those and from other parts' cells.
"""

import json
import os
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from improbable.arrays.columns import offsets_of
from improbable.arrays.encoded import by_code, in_runs
from improbable.storage.arrow_file import read_batch, write_batch

Layout = list[Any]

_LAYOUT = b"layout"


class SharedArrays:
    """Reads and writes the parts of one piece of work, remembering where each array that it has met is stored."""

    def __init__(self) -> None:
        self._files: dict[str, pa.RecordBatch] = {}
        # The array is held too, so that no other can come to lie at its address.
        self._stored: dict[Hashable, tuple[str, int, pa.Array]] = {}

    def read(self, path: str, names: Sequence[str] = ()) -> pa.RecordBatch:
        """Any Arrow part: all its columns, or at least those named. One with no layout is its batch as it stands."""

        def cells_needed(schema: pa.Schema) -> list[str]:
            return [cell for layout in _layouts(schema, names).values() for cell in _cells_in(layout)]

        batch = self._files[path] = read_batch(path, cells_needed if names else None)
        if _LAYOUT not in (batch.schema.metadata or {}):
            is_format_1 = batch.schema.names[1:4] == ["terms", "title", "author"]
            return batch.rename_columns({"author": "metadata"}) if is_format_1 else batch
        return pa.record_batch(
            {name: self._build(layout, path) for name, layout in _layouts(batch.schema, names).items()}
        )

    def write(self, path: str, batch: pa.RecordBatch) -> set[str]:
        """Returns the other parts that this one points at, which must be kept as long as it is."""
        stored, holders = self.as_stored(path, batch)
        write_batch(path, stored)
        return holders

    def as_stored(self, path: str, batch: pa.RecordBatch) -> tuple[pa.RecordBatch, set[str]]:
        cells: dict[str, pa.Array] = {}
        holders: set[str] = set()
        layouts = {name: self._lay_out(batch[name], path, cells, holders) for name in batch.schema.names}
        return pa.record_batch(cells, metadata={_LAYOUT: json.dumps(layouts)}), holders

    def _build(self, layout: Layout, path: str) -> pa.Array:
        match layout:
            case ["codes", codes, values]:
                return by_code(self._build(codes, path), self._build(values, path))
            case ["runs", ends, values]:
                return in_runs(self._build(ends, path), self._build(values, path))
            case ["lists", size, values]:
                return pa.FixedSizeListArray.from_arrays(self._build(values, path), size)
            case ["offsets", offsets, values]:
                return pa.ListArray.from_arrays(self._build(offsets, path), self._build(values, path))
            case ["cell", relative, cell]:
                holder = os.path.normpath(f"{_folder(path)}/{relative}") if relative else path
                if holder not in self._files:
                    self._files[holder] = read_batch(holder)
                array = self._files[holder].column(str(cell)).values
                self._stored[_identity(array)] = holder, cell, array
                return array
        raise ValueError(f"{path} has an unknown layout: {layout}")

    def _lay_out(self, array: pa.Array, path: str, cells: dict[str, pa.Array], holders: set[str]) -> Layout:
        inner = partial(self._lay_out, path=path, cells=cells, holders=holders)
        if pa.types.is_dictionary(array.type):
            return ["codes", inner(array.indices), inner(array.dictionary)]
        if pa.types.is_run_end_encoded(array.type):
            return ["runs", inner(array.run_ends), inner(array.values)]
        if pa.types.is_fixed_size_list(array.type) and not array.null_count:
            return ["lists", array.type.list_size, inner(array.flatten())]
        if pa.types.is_list(array.type) and not array.null_count:
            return ["offsets", inner(pa.array(offsets_of(array))), inner(array.flatten())]
        holder, cell, _ = self._stored.setdefault(_identity(array), (path, len(cells), array))
        if holder != path:
            holders.add(holder)
            return ["cell", os.path.relpath(holder, _folder(path)), cell]
        cells[str(cell)] = pa.LargeListArray.from_arrays([0, len(array)], array)
        return ["cell", "", cell]


def _layouts(schema: pa.Schema, names: Sequence[str]) -> dict[str, Layout]:
    layouts = json.loads((schema.metadata or {}).get(_LAYOUT, "{}"))
    return {name: layout for name, layout in layouts.items() if not names or name in names}


def _cells_in(layout: Layout) -> list[str]:
    """Those in the part itself."""
    if layout[0] == "cell":
        return [] if layout[1] else [str(layout[2])]
    return [cell for inner in layout if isinstance(inner, list) for cell in _cells_in(inner)]


def _identity(array: pa.Array) -> Hashable:
    """Equal for two views of the same values in memory."""
    if pa.types.is_nested(array.type) or array.null_count:
        return object()
    return array.type, array.offset, len(array), *(buffer.address for buffer in array.buffers()[1:] if buffer)


def _folder(path: str) -> str:
    return path.rpartition("/")[0]
