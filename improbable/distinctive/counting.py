"""Adding up each phrase's counts in each subcorpus, with copies and letterhead discounted beside them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import bytes_of, codes_of, gather, offsets_of, parent_indices, ranges
from improbable.arrays.hashing import hash_strings
from improbable.arrays.sorting import run_starts, sort_order
from improbable.distinctive import REST
from improbable.distinctive.key_filter import KeyFilter
from improbable.distinctive.schemas import PHRASE_COUNTS, SUMS
from improbable.distinctive.subcorpora import Subcorpora
from improbable.phrases.schemas import of_candidates
from improbable.phrases.spellings import phrases_at

COUNTED = of_candidates("doc", "language", "key", "key_hash", "tokens", "tf", "first_clause", "final_clause")

# Columns of PHRASE_COUNTS. `key` is a code, and `phrase` a place among some spellings.
Counts = dict[str, np.ndarray]

# The subcorpus of rows that count only toward the corpus's total.
NO_GROUP = -1
# A clause is letterhead where it is in two or more documents, and in as many as this share of a group's.
_LETTERHEAD_SHARE = 0.75


def phrase_counts(
    candidates: pa.RecordBatch,
    chosen: np.ndarray,
    memberships: pa.RecordBatch,
    subcorpora: Subcorpora,
    against: str,
    least: int,
    key_filter: KeyFilter | None = None,
) -> pa.RecordBatch:
    """PHRASE_COUNTS of the `chosen` flattened candidates, from their documents' rows of COUNTED and of MEMBERSHIPS.

    A group must say a phrase `least` times for it to be listed.
    """
    counts = _in_documents(candidates, chosen, memberships, subcorpora, against == REST, least, key_filter)
    keys, spellings = codes_of(candidates["key"])[1], partial(phrases_at, candidates["tokens"].flatten())
    in_groups = where(counts, counts["subcorpus"] != NO_GROUP)
    own, totals = combined(in_groups, spellings, "key", "subcorpus", "in_total"), _totals(counts)
    phrases = spellings(own.pop("phrase")), pa.repeat("", len(totals["key"]))
    found = {name: np.append(column, totals[name].astype(column.dtype)) for name, column in own.items()}
    return pa.record_batch(found | {"key": keys.take(found["key"]), "phrase": pa.concat_arrays(phrases)}, PHRASE_COUNTS)


def where(counts: Counts, mask: np.ndarray) -> Counts:
    rows = np.flatnonzero(mask)
    return counts if len(rows) == len(mask) else {name: column.take(rows) for name, column in counts.items()}


def _totals(counts: Counts) -> Counts:
    """A row for each key that has some in no group. These need neither an order nor a spelling."""
    rows = np.flatnonzero((counts["subcorpus"] == NO_GROUP) & counts["in_total"])
    codes, keys = codes_of(pa.array(counts["key"].take(rows)))
    sums = {name: np.bincount(codes, counts[name].take(rows)) for name in SUMS}
    fixed = {"subcorpus": NO_GROUP, "in_total": True, "most": 0}
    return sums | {"key": keys.to_numpy()} | {name: np.full(len(keys), value) for name, value in fixed.items()}


def _in_documents(
    candidates: pa.RecordBatch,
    chosen: np.ndarray,
    memberships: pa.RecordBatch,
    subcorpora: Subcorpora,
    against_rest: bool,
    least: int,
    key_filter: KeyFilter | None,
) -> Counts:
    """A row for each candidate of each document in each of its groups."""
    groups, bounds = memberships["groups"], np.searchsorted(chosen, offsets_of(candidates["key"]))
    members = parent_indices(offsets_of(groups))
    own = subcorpora.find(names := groups.flatten(), candidates["language"].take(members))
    smallest = np.full(len(candidates), np.inf)
    np.minimum.at(smallest, members, subcorpora.table["weighted_group_documents"].to_numpy().take(own))

    in_total = np.diff(members, prepend=-1) > 0
    is_alone = subcorpora.table["group_documents"].to_numpy().take(own) == 1
    if against_rest and len(ungrouped := np.flatnonzero(np.isinf(smallest))):
        members, own = np.append(members, ungrouped), np.append(own, np.full(len(ungrouped), NO_GROUP))
        in_total, is_alone = (np.append(each, np.ones(len(ungrouped), bool)) for each in (in_total, is_alone))
    rows, lengths = (
        chosen.take(ranges(bounds.take(members), bounds.take(members + 1))[0]),
        np.diff(bounds).take(members),
    )
    tf, hashes = (gather(candidates[name].flatten().to_numpy(), rows) for name in ("tf", "key_hash"))
    weights = _weights(candidates, rows, np.repeat(members, lengths), memberships, smallest)
    own = np.repeat(own.astype(np.int32), lengths)
    if against_rest:
        # What a group says seldom cannot be listed, and that is most of what it says.
        is_seldom = np.repeat(is_alone, lengths) & (tf < least)
        if key_filter:
            grouped = slice(lengths[: len(names)].sum())
            is_seldom[grouped] |= ~key_filter.often_in(names, lengths[: len(names)], hashes[grouped])
        own[np.flatnonzero(is_seldom)] = NO_GROUP
    weighted = tf * weights
    return {
        "key": candidates["key"].flatten().indices.to_numpy().take(rows),
        "subcorpus": own,
        "in_total": np.repeat(in_total, lengths),
        "phrase": rows,
        "most": weighted,
        **dict(zip(SUMS, (tf, np.ones(len(rows), np.int32), weighted, weights), strict=True)),
    }


def combined(counts: Counts, spellings: Callable[[np.ndarray], pa.Array], *by: str) -> Counts:
    """One row for each value of the columns `by`, in their order."""
    order = sort_order(*(counts[name] for name in by))
    starts = run_starts(*(counts[name].take(order) for name in by))
    sizes, firsts = np.diff(starts, append=len(order)), order.take(starts)
    found = {name: column.take(firsts) for name, column in counts.items()}

    # Most phrases are in one document, and are done.
    several = np.flatnonzero(sizes > 1)
    places, bounds = ranges(starts.take(several), (starts + sizes).take(several))
    rows, parents = order.take(places), parent_indices(bounds).astype(np.intp)
    for name in SUMS:
        found[name][several] = np.bincount(parents, counts[name].take(rows))
    most, greatest = counts["most"].take(rows), np.zeros(len(several))
    np.maximum.at(greatest, parents, most)
    found["most"][several] = greatest
    leading = np.flatnonzero(most == greatest.take(parents))
    phrases = counts["phrase"].take(rows.take(leading))
    found["phrase"][several] = phrases.take(_preferred(parents.take(leading), spellings(phrases)))
    return found


def _weights(
    candidates: pa.RecordBatch,
    rows: np.ndarray,
    docs: np.ndarray,
    memberships: pa.RecordBatch,
    group_documents: np.ndarray,
) -> np.ndarray:
    """A candidate is discounted only as far as both its first and its final occurrence in the document are."""
    bounds = offsets_of(memberships["clause_weights"])
    least = np.repeat(np.maximum(_LETTERHEAD_SHARE * group_documents, 2), np.diff(bounds))
    is_own = memberships["clause_documents"].flatten().to_numpy() < least
    weights = memberships["clause_weights"].flatten().to_numpy().astype(float) * is_own
    starts = bounds.take(docs)
    first, final = (
        starts + candidates[name].flatten().to_numpy().take(rows) for name in ("first_clause", "final_clause")
    )
    return np.maximum(weights.take(first), weights.take(final))


def _preferred(parents: np.ndarray, spellings: pa.Array) -> np.ndarray:
    """One spelling for each parent, whatever their order: in small letters if any starts so."""
    data, bounds = bytes_of(spellings)
    preference = hash_strings(spellings) >> np.uint64(16)
    for place in range(2):
        opening = data.take(bounds[:-1] + place, mode="clip") * (np.diff(bounds) > place)
        preference |= opening.astype(np.uint64) << np.uint64(56 - 8 * place)
    best = np.flatnonzero(preference == np.maximum.reduceat(preference, run_starts(parents)).take(parents))
    return best.take(run_starts(parents.take(best)))
