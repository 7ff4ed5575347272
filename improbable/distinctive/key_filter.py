"""Which phrases a group may say often enough to be listed. Most are said once, and need not cross the shuffle.

The counts are a count-min sketch of one row (Cormode and Muthukrishnan, 2005). It never counts too few, so the filter
changes no result; in a larger corpus it only lets more through.
"""

import threading
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import gather, offsets_of, parent_indices, spliced
from improbable.arrays.hashing import hash_strings
from improbable.distinctive import memberships
from improbable.phrases.schemas import of_candidates
from improbable.runtime.parallel import in_threads
from improbable.storage.parts import read_part

_FEWEST_SLOTS, _MOST_SLOTS = 1 << 10, 1 << 26
# A stored candidate takes some 45 bytes, or 15 on HDFS. With many more candidates than slots, nearly all would pass.
_BYTES_FOR_A_SLOT = 24
MOST_BYTES = 8 << 30

_HASHED = of_candidates("doc", "key_hash", "tf")


def write_key_filter(path: Path, parts: Iterable[str], size: int, least: int, groups_folder: str | None) -> None:
    """`parts` hold the candidates, in `size` bytes. Without a folder of memberships, each document is a group."""
    slots = min(max(1 << (size // _BYTES_FOR_A_SLOT).bit_length(), _FEWEST_SLOTS), _MOST_SLOTS)
    in_some_group, lock = np.zeros(slots, bool), threading.Lock()
    # A group of one document shows its own counts, so then every pair of key and group may pass.
    counts = np.full(slots, 0 if groups_folder else least, np.uint8)

    def count(candidates: pa.RecordBatch) -> np.ndarray:
        """Gives the hashes of the keys that a group has now said often enough."""
        if not groups_folder:
            hashes, tf = _hashes_and_counts(candidates)
            return hashes.compress(tf >= least)
        hashes, tf, pair_hashes = _in_groups(candidates, groups_folder)
        pair_slots = pair_hashes & (slots - 1)
        distinct, said = np.unique(np.repeat(pair_slots, tf.clip(max=least)), return_counts=True)
        with lock:
            counts[distinct] = np.minimum(gather(counts, distinct) + said, least)
        return hashes.compress(gather(counts, pair_slots) == least)

    for hashes in in_threads(count, (batch for part in parts for batch in read_part(part, _HASHED))):
        in_some_group[hashes & (slots - 1)] = True
    np.stack([np.packbits(each, bitorder="little") for each in (in_some_group, counts == least)]).tofile(path)


class KeyFilter:
    def __init__(self, path: str) -> None:
        self._in_some_group, self._by_group = np.fromfile(path, np.uint8).reshape(2, -1)

    def often_in_some_group(self, key_hashes: np.ndarray) -> np.ndarray:
        return _is_set(self._in_some_group, key_hashes)

    def often_in(self, groups: pa.Array, keys_per_group: np.ndarray, key_hashes: np.ndarray) -> np.ndarray:
        return _is_set(self._by_group, _pair_hashes(groups, keys_per_group, key_hashes))


def _is_set(bits: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    return (gather(bits, hashes >> 3 & (len(bits) - 1)) >> (hashes.astype(np.uint8) & 7) & 1).view(bool)


def _pair_hashes(groups: pa.Array, keys_per_group: np.ndarray, key_hashes: np.ndarray) -> np.ndarray:
    return key_hashes + np.repeat(hash_strings(groups).astype(np.uint32), keys_per_group)


def _in_groups(candidates: pa.RecordBatch, folder: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each candidate in each group: the hash of its key, its count, and the hash of key and group together."""
    groups, bounds = memberships.read(folder, candidates["doc"])["groups"], offsets_of(candidates["tf"])
    members = parent_indices(offsets_of(groups))
    starts, stops = bounds.take(members), bounds.take(members + 1)
    hashes, tf = (spliced(each, starts, stops) for each in _hashes_and_counts(candidates))
    return hashes, tf, _pair_hashes(groups.flatten(), stops - starts, hashes)


def _hashes_and_counts(candidates: pa.RecordBatch) -> list[np.ndarray]:
    return [candidates[name].flatten().to_numpy() for name in ("key_hash", "tf")]
