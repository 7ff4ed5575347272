"""One phrase's figures in one group, counted again by the job's own steps, so that it need not have been listed."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import codes_of, concat, mask_of
from improbable.distinctive.comparison import compared
from improbable.distinctive.counting import COUNTED, phrase_counts
from improbable.distinctive.measures import LEAST_COUNT
from improbable.distinctive.subcorpora import Subcorpora
from improbable.phrases.schemas import of_candidates
from improbable.phrases.spellings import phrases_at
from improbable.query.groups import Groups
from improbable.runtime.parallel import in_threads
from improbable.storage.parts import read_part
from improbable.text.tokeniser import terms_in, tokenise


def keys_spelt(groups: Groups, group: str, phrase: str) -> pa.Array:
    """Of the group's listed phrase with these terms, or else of any document's."""
    terms = "".join(terms_in(phrase))

    def among(spellings: pa.Array) -> np.ndarray:
        closed_up = pc.binary_join(tokenise(spellings).cast(pa.list_(pa.string())), "")
        return np.flatnonzero(mask_of(pc.equal(closed_up, terms)))

    def in_part(part: str) -> pa.Array:
        (found,) = read_part(part, of_candidates("key", "tokens"))
        keys = found["key"].flatten()
        return keys.take(among(phrases_at(found["tokens"].flatten(), np.arange(len(keys))))).dictionary_decode()

    listed = groups.phrases([group])
    if len(listed) and len(places := among(listed["phrase"])):
        return listed["key"].take(places)
    return pc.unique(pa.concat_arrays(list(in_threads(in_part, groups.candidate_parts))))


def recount(groups: Groups, group: str, keys: pa.Array) -> list[dict[str, Any]]:
    """A row for each of the keys that the group says twice or more."""
    table, against = groups.subcorpora, groups.receipt.settings["against"]
    subcorpora = Subcorpora(table)

    def in_part(part: str) -> pa.RecordBatch:
        (found,) = read_part(part, COUNTED)
        codes, known = codes_of(found["key"])
        chosen = np.flatnonzero(mask_of(pc.is_in(known, keys)).take(codes))
        return phrase_counts(found, chosen, groups.memberships_of(found), subcorpora, against, LEAST_COUNT)

    rows = concat(list(in_threads(in_part, groups.candidate_parts)))
    figures = compared(rows, table, against, LEAST_COUNT)
    named = {name: table[name].take(figures["subcorpus"]) for name in ("group", "language")}
    named |= {name: rows[name].take(figures["phrase"]) for name in ("key", "phrase")}
    return pa.record_batch(figures | named).filter(pc.equal(named["group"], group)).to_pylist()
