"""Walking two streams of batches in step, though their batches end at different rows."""

from collections.abc import Iterable

import pyarrow as pa

from improbable.arrays.columns import concat


class RowQueue:
    def __init__(self, batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> None:
        self._batches, self._held = iter(batches), pa.RecordBatch.from_pylist([], schema)

    def peek(self, count: int) -> pa.RecordBatch:
        """The next rows, or as many as are left."""
        held, rows = [self._held], len(self._held)
        while rows < count and (batch := next(self._batches, None)) is not None:
            held.append(batch)
            rows += len(batch)
        self._held = concat(held)
        return self._held[:count]

    def pop(self, count: int) -> pa.RecordBatch:
        rows = self.peek(count)
        self._held = self._held[count:]
        return rows
