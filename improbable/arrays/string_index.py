"""Finding strings among many, batch after batch. Arrow's `index_in` alone would hash the many again each time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import ranges
from improbable.arrays.hashing import hash_strings
from improbable.arrays.sorting import sorted_distinct


class StringIndex:
    def __init__(self, strings: pa.Array) -> None:
        hashes = hash_strings(strings)
        self._strings, self._order = strings, np.argsort(hashes)
        self._hashes = hashes.take(self._order)

    def find(self, wanted: pa.Array) -> pa.Array:
        """The place of each, or null."""
        hashes = sorted_distinct(hash_strings(wanted))
        alike = self._order.take(
            ranges(self._hashes.searchsorted(hashes), self._hashes.searchsorted(hashes, "right"))[0]
        )
        return pa.array(alike).take(pc.index_in(wanted, self._strings.take(alike).cast(wanted.type)))
