"""What is stored of each candidate: its key, its spelling and its counts. docs/key-phrases.md defines those."""

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import after, before, coded, gather, packed_flags, ranges, unpacked_flags
from improbable.arrays.encoded import narrowed
from improbable.phrases import candidates
from improbable.phrases.candidates import Candidates
from improbable.phrases.clauses import Clauses
from improbable.phrases.keys import Stems
from improbable.phrases.roles import Roles
from improbable.phrases.tokens import Tokens

Columns = dict[str, np.ndarray]


def count_candidates(tokens: Tokens, roles: Roles, stems: Stems, clauses: Clauses) -> pa.RecordBatch:
    """A row for each candidate of each document, in order of `doc`, which is the document's number."""
    found, keys, key_hashes = _of_all_lengths(tokens, roles, stems)
    found["key"] = np.cumsum(found.pop("is_new_key"), dtype=np.int32) - 1
    order = np.argsort(found["doc"], kind="stable")
    found = {name: gather(found.pop(name), order) for name in list(found)}

    firsts, finals, spelt = (found.pop(name) for name in ("firsts", "finals", "spelt"))
    words_above = gather(tokens.words.rank(tokens.bounds), found["doc"])
    positions, bounds = ranges(spelt, spelt + found["words"])
    written = coded(gather(tokens.codes, positions), tokens.spellings.written)
    return pa.record_batch(
        found
        | {
            "key": coded(found["key"], keys),
            "key_hash": gather(key_hashes, found["key"]),
            "tokens": pa.ListArray.from_arrays(bounds.astype(np.int32), written),
            "first_clause": clauses.at(firsts),
            "final_clause": clauses.at(finals),
            "first": narrowed(tokens.words.rank(firsts) - words_above),
        }
    )


def _of_all_lengths(tokens: Tokens, roles: Roles, stems: Stems) -> tuple[Columns, pa.Array, np.ndarray]:
    """With the distinct keys and their hashes, in the order of the rows."""
    features, rows, keys = _Features(tokens, roles), [], []
    for phrases, is_whole in candidates.find(tokens, roles, stems.of_token):
        rows.append(features.columns(phrases) | {"is_whole": is_whole})
        keys.append(stems.keys(phrases.firsts.compress(phrases.is_new_key), phrases.words))
    texts, hashes = zip(*keys, strict=True)
    columns = {name: np.concatenate([each.pop(name) for each in rows]) for name in list(rows[0])}
    return columns, pa.concat_arrays(texts), np.concatenate(hashes)


class _Features:
    """Of candidates of one length at a time, from flags on each token."""

    def __init__(self, tokens: Tokens, roles: Roles) -> None:
        self._tokens, self._is_link, spellings = tokens, roles.is_link, tokens.spellings
        is_number, is_gerund, is_capitalised = tokens.flags(
            spellings.is_number, spellings.is_gerund, spellings.is_capitalised
        )
        self._as_first_word = packed_flags(is_capitalised, before(roles.is_content), roles.is_acronym)
        # These look past a number, as in Boeing 737.
        ends = (each & ~is_number | before(each) & is_number for each in (is_capitalised, roles.is_name))
        self._as_last_word = packed_flags(*ends, after(roles.is_content), is_gerund)
        self._letters = tokens.each(narrowed(spellings.weighted_letters))

    def columns(self, phrases: Candidates) -> Columns:
        counts = {"doc": phrases.docs, "tf": phrases.tf} | self._occurrence_counts(phrases) | self._sizes(phrases)
        return {name: narrowed(each) for name, each in counts.items()} | {
            "is_new_key": phrases.is_new_key,
            "firsts": phrases.firsts,
            "finals": phrases.finals,
            "spelt": candidates.commonest_spelt(phrases, self._tokens),
        }

    def _occurrence_counts(self, phrases: Candidates) -> Columns:
        first = gather(self._as_first_word, phrases.places)
        last = gather(self._as_last_word[phrases.words - 1 :], phrases.places)
        opens_capitalised, follows_content, is_acronym = unpacked_flags(first, 3)
        ends_capitalised, ends_name, precedes_content, is_gerund = unpacked_flags(last, 4)
        return {
            "alone": phrases.count(~(follows_content | precedes_content)),
            # Capitals make a name only if it is capitalised in mid-sentence at least once.
            "as_name": phrases.count(opens_capitalised & ends_capitalised) * (phrases.count(ends_name) > 0),
            "as_acronym": phrases.count(is_acronym),
            "as_gerund": phrases.count(is_gerund),
        }

    def _sizes(self, phrases: Candidates) -> Columns:
        """A phrase is measured at its first occurrence."""
        letters, links = np.zeros((2, len(phrases.tf)), np.int32)
        for word in range(phrases.words):
            letters += gather(self._letters[word:], phrases.firsts)
        for word in range(1, phrases.words - 1):
            links += gather(self._is_link[word:], phrases.firsts)
        return {"words": np.full(len(letters), phrases.words, np.uint8), "letters": letters, "links": links}
