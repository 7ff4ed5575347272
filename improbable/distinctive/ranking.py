"""Ordering a group's scored phrases, and dropping those that are pieces of one another."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import codes_of, offsets_of
from improbable.arrays.sorting import alphabetical_ranks, descending, members_of, sort_order
from improbable.arrays.top_k import top_k
from improbable.phrases.candidates import LONGEST

# A phrase is a piece of a longer one that has more than this share of its occurrences.
_NESTED_SHARE = 0.5
# Two phrases that overlap are the ends of a longer one if each has at least this share of the other's occurrences.
_ALIKE_SHARE = 0.75
_SHORTEST_SHORTLIST, _SHORTLISTED_FOR_EACH = 200, 10


def shortlist(groups: np.ndarray, scores: np.ndarray, keys: pa.Array, top: int) -> np.ndarray:
    """The rows that may make a group's `top`. Any split of the rows can be shortlisted first, to the same end."""
    if not top:
        return np.arange(len(groups))
    length = max(_SHORTEST_SHORTLIST, _SHORTLISTED_FOR_EACH * top)
    return top_k(groups, scores, length, lambda tied: _tie_break(keys.take(tied)))


def best_first(groups: np.ndarray, scores: np.ndarray, keys: pa.Array) -> np.ndarray:
    return sort_order(groups, descending(scores), _tie_break(keys))


def is_redundant(groups: np.ndarray, keys: pa.Array, counts: np.ndarray) -> np.ndarray:
    """Of rows in that order: pieces of a longer phrase, and then those that hold, lie in or overlap a better one."""
    inner, outer, opening, closing = _relations(groups, keys)
    is_piece = np.bincount(inner[counts[outer] > _NESTED_SHARE * counts[inner]], minlength=len(keys)) > 0
    fewer, more = np.sort([counts[opening], counts[closing]], axis=0)
    is_alike = fewer >= _ALIKE_SHARE * more
    better, worse = np.sort([np.append(inner, opening[is_alike]), np.append(outer, closing[is_alike])], axis=0)
    better, worse = better[better != worse], worse[better != worse]

    # Only a phrase that stays can displace another. Each round settles one more link in a chain of them.
    found, last = is_piece, None
    while last is None or (found != last).any():
        found, last = is_piece | (np.bincount(worse[~found[better]], minlength=len(keys)) > 0), found
    return found


def _tie_break(keys: pa.Array) -> np.ndarray:
    """The phrase of more words first, and then by the alphabet."""
    words = pc.count_substring(keys, " ").to_numpy().astype(np.int64)
    return (LONGEST - words) * (len(keys) + 1) + alphabetical_ranks(keys)


def _relations(groups: np.ndarray, keys: pa.Array) -> list[np.ndarray]:
    """Pairs of rows within a group: where the first lies in the second, and where it ends as the second starts."""
    parts = pc.split_pattern(keys, " ")
    (codes, _), bounds = codes_of(parts.flatten()), offsets_of(parts)
    # A key's first part is its language.
    words, starts = np.diff(bounds) - 1, bounds[:-1] + 1
    spans = [(first, stop) for stop in range(1, LONGEST + 1) for first in range(stop)]
    holders = [np.flatnonzero(words >= stop) for _, stop in spans]
    rows = np.concatenate(holders)
    firsts, stops = np.repeat(spans, list(map(len, holders)), axis=0).T

    # Number the runs of stems, so that equal ones of a group and a language have the same number.
    runs = groups.take(rows)
    stems = (codes.take(starts.take(rows) + firsts + word, mode="clip") + 1 for word in range(LONGEST))
    for part in (codes.take(bounds.take(rows)), *(each * (firsts + word < stops) for word, each in enumerate(stems))):
        runs, _ = codes_of(pa.array(runs.astype(np.int64) << 32 | part))
    at_start, at_end = firsts == 0, stops == words.take(rows)

    def pairs(left: np.ndarray, right: np.ndarray) -> list[np.ndarray]:
        """Each row of one side with each of the other's that has the same run."""
        matches, counts = members_of(runs.compress(right), runs.compress(left), len(runs))
        return [np.repeat(rows.compress(left), counts), rows.compress(right).take(matches)]

    is_all, is_several = at_start & at_end, stops - firsts > 1
    return [*pairs(is_all, ~is_all), *pairs(at_end & ~at_start & is_several, at_start & ~at_end)]
