"""Finding the terms that start in given ways once folded, without folding them: all walk a trie together."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import bytes_of
from improbable.retrieval.folding import fold_character

# A prefix that ends in this is a whole term.
END = "$"

_REJECTED, _ACCEPTED, _ROOT = range(3)
# The kinds of character that no prefix has: any other, an optional mark, and one that folds to several.
_UNSEEN, _OTHER, _MARK, _SEVERAL = range(4)
_LONGEST = 12
_WIDTHS = np.searchsorted([0, 0xC0, 0xE0, 0xF0], np.arange(256), "right")
_LEADING_BITS = np.arange(256) & np.array([0, 0x7F, 0x1F, 0x0F, 0x07]).take(_WIDTHS)


class PrefixFilter:
    """It may pass a few terms too many, and never one too few."""

    def __init__(self, prefixes: Collection[str]) -> None:
        prefixes = sorted({each[:_LONGEST] for each in prefixes}, key=len, reverse=True)
        self._letters = {letter: kind for kind, letter in enumerate({END, *"".join(prefixes)}, _SEVERAL + 1)}
        # By code point, filled in as characters are met.
        self._kinds = np.zeros(0x110000, np.uint16)
        self._steps = self._trie(prefixes)

        # Most terms are ruled out by their first two bytes.
        kinds = self._kinds_of(np.arange(128))
        after_one = self._steps[_ROOT].take(kinds)
        may_start = np.ones((256, 256), bool)
        may_start[:128] = (after_one != _REJECTED)[:, None]
        may_start[:128, :128] = self._steps[after_one][:, kinds] != _REJECTED
        self._may_start = may_start.ravel()

    def find(self, terms: pa.Array) -> np.ndarray:
        """The indices of those that pass."""
        data, bounds = bytes_of(terms)
        if not len(data):
            return np.empty(0, np.int64)
        starts, sizes = bounds[:-1].astype(np.intp), np.diff(bounds)
        heads = data.take(starts, mode="clip").astype(np.uint16) << 8 | data.take(starts + 1, mode="clip")
        alive = np.flatnonzero(self._may_start.take(heads) & (sizes > 1) | (sizes == 1))
        places, ends, nodes = starts.take(alive), bounds.take(alive + 1), np.full(len(alive), _ROOT)
        found = []
        # A term with a great many marks is let through.
        for _ in range(3 * _LONGEST):
            if not len(alive):
                break
            points, widths = _characters_at(data, places)
            kinds = np.where(places < ends, self._kinds_of(points), self._letters[END])
            nodes = self._steps.take(nodes * self._steps.shape[1] + kinds)
            found.append(alive[nodes == _ACCEPTED])
            going = np.flatnonzero(nodes >= _ROOT)
            alive, places, ends, nodes = (each.take(going) for each in (alive, places + widths, ends, nodes))
        return np.concatenate([*found, alive])

    def _trie(self, longest_first: list[str]) -> np.ndarray:
        """The next node, by node and kind of character."""
        edges: dict[tuple[int, int], int] = {}
        for prefix in filter(None, longest_first):
            node = _ROOT
            for letter in prefix[:-1]:
                node = edges.setdefault((node, self._letters[letter]), _ROOT + 1 + len(edges))
            edges[node, self._letters[prefix[-1]]] = _ACCEPTED
        steps = np.full((_ROOT + 1 + len(edges), _SEVERAL + 1 + len(self._letters)), _REJECTED, np.int32)
        steps[:, _MARK], steps[_ROOT:, _SEVERAL], steps[_ACCEPTED] = np.arange(len(steps)), _ACCEPTED, _ACCEPTED
        for edge, node in edges.items():
            steps[edge] = node
        return steps

    def _kinds_of(self, points: np.ndarray) -> np.ndarray:
        for point in set(points[self._kinds.take(points) == _UNSEEN].tolist()):
            folded = fold_character(chr(point))
            self._kinds[point] = _SEVERAL if len(folded) > 1 else self._letters.get(folded, _OTHER) if folded else _MARK
        return self._kinds.take(points)


def _characters_at(data: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The code points that start at these bytes of some UTF-8, and their widths."""
    firsts = data.take(places, mode="clip")
    points, widths = _LEADING_BITS.take(firsts), _WIDTHS.take(firsts)
    for further in range(1, widths.max()):
        wide = np.flatnonzero(widths > further)
        points[wide] = points.take(wide) << 6 | data.take(places.take(wide) + further, mode="clip") & 0x3F
    return points, widths
