"""The few rows of a result that a run's summary shows, picked as all its rows go by on their way to be published."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import codes_of, gather, mask_of
from improbable.arrays.encoded import decoded, decoded_batch, without_runs
from improbable.results import Preview
from improbable.storage.formats import plain

MOST_KEYS = 5


class BestRows:
    """The best row has the lowest rank, or with no ranks the highest score. Ties go to the first label."""

    def __init__(self, preview: Preview, schema: pa.Schema) -> None:
        self._preview, self._schema = preview, schema
        self._measure, self._sign = ("rank", 1) if "rank" in schema.names else (preview.score, -1)
        self.found: dict[str, tuple[float, str, float]] = {}

    def add(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Hands the batch on."""
        codes, keys = codes_of(without_runs(batch[self._preview.key]))
        wanted = self._contenders(codes, keys)
        if not wanted.any():
            return batch
        rows = np.flatnonzero(gather(wanted, codes))
        measures = decoded(without_runs(batch[self._measure]).take(rows), pa.float64()).to_numpy() * self._sign
        codes, least = codes.take(rows), np.full(len(keys), np.inf)
        np.minimum.at(least, codes, measures)
        rows = rows[measures <= least.take(codes) + (self._preview.labels - 1)]
        tied = pa.record_batch([without_runs(each).take(rows) for each in batch.columns], batch.schema.names)
        tied = plain(decoded_batch(tied, self._schema))
        for key in keys.filter(wanted).to_pylist():
            own = tied.filter(pc.equal(tied[self._preview.key], key))
            order = [(name, "ascending") for name in (self._measure, self._preview.label, self._preview.score)]
            own = own.sort_by(order)[: self._preview.labels]
            for row in own[:1].to_pylist():
                label = "; ".join(own[self._preview.label].to_pylist())
                self.merge({key: (row[self._measure] * self._sign, label, row[self._preview.score])})
        return batch

    def merge(self, found: Mapping[str, Any]) -> None:
        """Take in what another has `found`, among other rows."""
        for key, best in found.items():
            self.found[key] = min(tuple(best), self.found.get(key, tuple(best)))
        # One more than is shown tells that there are more.
        self.found = dict(sorted(self.found.items(), reverse=self._preview.last_first)[: MOST_KEYS + 1])

    def result(self) -> dict[str, Any]:
        preview, is_cut = self._preview, len(self.found) > MOST_KEYS
        end = "last" if preview.last_first else "first"
        which = f"each of the {end} {MOST_KEYS} {preview.key_noun}s" if is_cut else f"each {preview.key_noun}"
        rows = [[key, score, label] for key, (_, label, score) in self.found.items()]
        return {"caption": f"{preview.best} of {which}", "rows": rows[:MOST_KEYS]}

    def _contenders(self, codes: np.ndarray, keys: pa.Array) -> np.ndarray:
        """Which keys may yet be among those shown. After the first batches few are, and their rows go unread."""
        wanted = np.ones(len(keys), bool)
        if len(self.found) > MOST_KEYS:
            within = pc.greater_equal if self._preview.last_first else pc.less_equal
            wanted = mask_of(within(keys, list(self.found)[-1]))
        if wanted.sum() > MOST_KEYS + 1:
            occurs = np.zeros(len(keys), bool)
            occurs[codes] = True
            places = np.flatnonzero(wanted & occurs)
            first_few = pc.top_k_unstable if self._preview.last_first else pc.bottom_k_unstable
            wanted = np.zeros(len(keys), bool)
            wanted[places[first_few(keys.take(places), MOST_KEYS + 1).to_numpy()] if len(places) else places] = True
        return wanted
