"""Finding and counting each document's candidate phrases."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import codes_of, parent_indices
from improbable.arrays.sorting import run_starts, sort_order
from improbable.phrases.languages import stem
from improbable.phrases.roles import Roles
from improbable.phrases.tokens import Tokens, after, before

LONGEST = 4
# A phrase with this share of its occurrences inside one longer phrase is only a piece of that one.
# The C-value of Frantzi, Ananiadou and Mima (2000) discounts nested phrases for the same reason.
_NESTED_SHARE = 0.75


class Candidates(NamedTuple):
    """Phrases of one length, each once a document. `places` holds their occurrences' first tokens, `tf` to each."""

    words: int
    places: np.ndarray
    tf: np.ndarray

    @property
    def offsets(self) -> np.ndarray:
        return np.cumsum(self.tf) - self.tf

    @property
    def firsts(self) -> np.ndarray:
        """The first token of each phrase's first occurrence."""
        return self.places.take(self.offsets)

    @property
    def lasts(self) -> np.ndarray:
        """The last token of every occurrence."""
        return self.places + self.words - 1

    def where(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(self.words, self.places[np.repeat(chosen, self.tf)], self.tf[chosen])

    def sum_of(self, of_occurrence: np.ndarray) -> np.ndarray:
        return np.add.reduceat(of_occurrence, self.offsets, dtype=np.int64)

    def parts(self, of_token: np.ndarray) -> list[np.ndarray]:
        """The values of each word in turn, at each phrase's first occurrence."""
        firsts = self.firsts
        return [of_token.take(firsts + word) for word in range(self.words)]


def stems_of(tokens: Tokens, roles: Roles, languages: np.ndarray) -> tuple[np.ndarray, pa.Array]:
    """Each token's stem as a code, with the stems. Only distinct content words are stemmed; a link's is empty."""
    terms = tokens.spellings.terms
    present, numbers = np.unique(languages, return_inverse=True)
    slots = (numbers * len(terms)).take(tokens.docs) + tokens.each(tokens.spellings.term_codes)
    is_used = np.zeros((len(present), len(terms)), bool)
    is_used.ravel()[slots[roles.is_content]] = True
    stemmed = [stem(each, terms.filter(used)) for each, used in zip(present, is_used, strict=True)]
    codes, stems = codes_of(pa.concat_arrays([pa.array([""]), *stemmed]))
    code_of_slot = np.zeros(is_used.size, np.int32)
    code_of_slot[is_used.ravel()] = codes[1:]
    return code_of_slot.take(slots) * roles.is_content, stems


def find(tokens: Tokens, roles: Roles, stems: np.ndarray) -> list[Candidates]:
    """The candidates of each length, longest first."""
    found = []
    # For the words that start at each token: the count of the commonest longer phrase around them.
    around = np.zeros(len(stems), np.int32)
    for words, places in reversed(list(enumerate(_windows(roles), start=1))):
        keys = [tokens.docs.take(places), *(stems.take(places + word) for word in range(words))]
        order = sort_order(*keys)
        starts = run_starts(*(key.take(order) for key in keys))
        phrases = Candidates(words, places.take(order), np.diff(starts, append=len(order)))
        is_nested = np.maximum.reduceat(around.take(phrases.places), starts) >= _NESTED_SHARE * phrases.tf
        # Any two nouns can meet across an "of", so that has to happen twice to count.
        by_chance = np.any(phrases.parts(roles.is_link), axis=0) & (phrases.tf == 1)
        phrases = phrases.where(~is_nested & ~by_chance)
        # Of a run that is too long and comes only once, such as a headline, one end is enough.
        is_cut_short = (words == LONGEST) & (phrases.tf == 1) & roles.is_content.take(phrases.firsts + words)
        found.append(phrases.where(~is_cut_short))
        around[phrases.places] = np.maximum(around.take(phrases.places), np.repeat(phrases.tf, phrases.tf))
        around = np.maximum(around, before(around))
    return found


def keys_of(phrases: Candidates, tokens: Tokens, tags: pa.Array, codes: np.ndarray, stems: pa.Array) -> pa.Array:
    """What a phrase is known by in every document: the tag of its language, and its stems."""
    parts = [stems.take(part) for part in phrases.parts(codes)]
    return pc.binary_join_element_wise(tags.take(tokens.docs.take(phrases.firsts)), *parts, " ")


def stand_alone(phrases: Candidates, roles: Roles) -> np.ndarray:
    """How often each phrase has no content word on either side."""
    return phrases.sum_of(~roles.is_content.take(phrases.places - 1) & ~roles.is_content.take(phrases.lasts + 1))


def as_name(phrases: Candidates, tokens: Tokens, roles: Roles) -> np.ndarray:
    """How often its first and last words have capitals, only if capitalised in mid-sentence at least once."""
    first, last = (
        tokens.spellings.is_capitalised.take(tokens.codes.take(at)) for at in (phrases.places, phrases.lasts)
    )
    return phrases.sum_of(first & last) * (phrases.sum_of(roles.is_name.take(phrases.lasts)) > 0)


def commonest_spellings(phrases: Candidates, tokens: Tokens) -> pa.Array:
    """Of spellings that tie, the one with fewest capitals, then the earliest."""
    parents = parent_indices(np.append(0, np.cumsum(phrases.tf)))
    parts = [tokens.codes.take(phrases.places + word) for word in range(phrases.words)]
    order = sort_order(parents, *parts)
    starts = run_starts(parents.take(order), *(part.take(order) for part in parts))
    counts, examples = np.diff(starts, append=len(order)), order.take(starts)
    spellings = tokens.spellings
    capitals = np.sum([(spellings.is_capitalised * 1 + spellings.is_upper).take(part[examples]) for part in parts], 0)
    best = examples.take(sort_order(parents.take(examples), counts.max(initial=0) - counts, capitals, examples))
    best = best.take(run_starts(parents.take(best)))
    written = [spellings.written.take(part.take(best)) for part in parts]
    return pc.ascii_rtrim(pc.binary_join_element_wise(*written, ""), " ")


def _windows(roles: Roles) -> list[np.ndarray]:
    """For each length from one word up, the tokens at which a phrase of that length starts."""
    goes_on = after(roles.is_content | roles.is_link)
    places, windows = np.flatnonzero(roles.may_start), []
    for last in range(LONGEST):
        windows.append(places[roles.may_end.take(places + last)])
        places = places[goes_on.take(places + last)]
    return windows
