"""Finding and counting each document's candidate phrases."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import after, before, coded, codes_of, gather, parent_indices
from improbable.arrays.sorting import run_starts, sort_order
from improbable.phrases.languages import CODES, stem
from improbable.phrases.roles import Roles
from improbable.phrases.tokens import Tokens

LONGEST = 4
# A phrase with this share of its occurrences inside one longer phrase is only a piece of that one.
# The C-value of Frantzi, Ananiadou and Mima (2000) discounts nested phrases for the same reason.
_NESTED_SHARE = 0.75


@dataclass
class Candidates:
    """Phrases of one length, each once a document. `places` holds their occurrences' first tokens, `tf` to each."""

    words: int
    places: np.ndarray
    tf: np.ndarray

    @cached_property
    def firsts(self) -> np.ndarray:
        """The first token of each phrase's first occurrence."""
        return self.places.take(np.cumsum(self.tf) - self.tf)

    @cached_property
    def lasts(self) -> np.ndarray:
        """The last token of every occurrence."""
        return self.places + (self.words - 1)

    @cached_property
    def parents(self) -> np.ndarray:
        """The phrase of every occurrence."""
        return np.repeat(np.arange(len(self.tf)), self.tf)

    @cached_property
    def finals(self) -> np.ndarray:
        """The first token of each phrase's final occurrence."""
        return self.places.take(np.cumsum(self.tf) - 1)

    def where(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(self.words, self.places.compress(np.repeat(chosen, self.tf)), self.tf.compress(chosen))

    def count(self, of_occurrence: np.ndarray) -> np.ndarray:
        return np.bincount(self.parents.compress(of_occurrence), minlength=len(self.tf))

    def parts(self, of_token: np.ndarray) -> list[np.ndarray]:
        """The values of each word in turn, at each phrase's first occurrence."""
        return [of_token[word:].take(self.firsts) for word in range(self.words)]


class Stems(NamedTuple):
    of_token: np.ndarray
    distinct: pa.Array


def stems_of(tokens: Tokens, roles: Roles, languages: np.ndarray) -> Stems:
    """Each token's stem as a code, with the stems. Only distinct content words are stemmed; a link's is empty."""
    terms = tokens.spellings.terms
    present, numbers = np.unique(languages, return_inverse=True)
    content = np.flatnonzero(roles.is_content)
    slots = gather(numbers * len(terms), tokens.docs.take(content)) + tokens.at(content, tokens.spellings.term_codes)
    is_used = np.zeros((len(present), len(terms)), bool)
    is_used.ravel()[slots] = True
    stemmed = [stem(each, terms.filter(used)) for each, used in zip(present, is_used, strict=True)]
    codes, stems = codes_of(pa.concat_arrays([pa.array([""]), *stemmed]))
    code_of_slot = np.zeros(is_used.size, np.int32)
    code_of_slot[is_used.ravel()] = codes[1:]
    of_token = np.zeros(len(tokens.codes), np.int32)
    of_token[content] = code_of_slot.take(slots)
    return Stems(of_token, stems)


def find(tokens: Tokens, roles: Roles, stems: np.ndarray, languages: np.ndarray) -> list[tuple[Candidates, np.ndarray]]:
    """The candidates of each length, longest first, and which of them their document shows to be whole phrases.

    Those with the same key are neighbours.
    """
    found = []
    # For the words that start at each token: the count of the commonest longer phrase around them.
    around = np.zeros(len(stems), np.int32)
    for words, places in reversed(list(enumerate(_windows(roles), start=1))):
        docs, keys = tokens.docs.take(places), [stems[word:].take(places) for word in range(words)]
        order = sort_order(*keys, gather(languages, docs))
        starts = run_starts(*(key.take(order) for key in (docs, *keys)))
        phrases = Candidates(words, places.take(order), np.diff(starts, append=len(order)))
        is_nested = np.maximum.reduceat(around.take(phrases.places), starts) >= _NESTED_SHARE * phrases.tf
        # Any two nouns can meet across an "of", so that has to happen twice to count.
        by_chance = np.any(phrases.parts(roles.is_link), axis=0) & (phrases.tf == 1)
        # Of a run that is too long and comes only once, such as a headline, one end is enough.
        is_cut_short = (words == LONGEST) & (phrases.tf == 1) & roles.is_content.take(phrases.firsts + words)
        found.append((phrases, ~is_nested & ~by_chance & ~is_cut_short))
        if words > 1:
            phrases = phrases.where(~is_nested & ~by_chance)
            around[phrases.places] = np.maximum(around.take(phrases.places), np.repeat(phrases.tf, phrases.tf))
            around = np.maximum(around, before(around))
    return found


def keys_of(by_length: list[Candidates], tokens: Tokens, languages: np.ndarray, stems: Stems) -> pa.DictionaryArray:
    """What each phrase is known by in every document: the tag of its language, and its stems."""
    keys, repeats = [], []
    for phrases in by_length:
        tags, parts = languages.take(tokens.docs.take(phrases.firsts)), phrases.parts(stems.of_token)
        starts = run_starts(tags, *parts)
        spelt = (stems.distinct.take(part.take(starts)) for part in parts)
        keys.append(pc.binary_join_element_wise(pa.array(CODES).take(tags.take(starts)), *spelt, " "))
        repeats.append(np.diff(starts, append=len(tags)))
    return coded(parent_indices(np.append(0, np.cumsum(np.concatenate(repeats)))), pa.concat_arrays(keys))


def stand_alone(phrases: Candidates, roles: Roles) -> np.ndarray:
    """How often each phrase has no content word on either side."""
    return phrases.count(~roles.is_content.take(phrases.places - 1) & ~roles.is_content.take(phrases.lasts + 1))


def as_name(phrases: Candidates, tokens: Tokens, roles: Roles) -> np.ndarray:
    """How often its first and last words have capitals, only if capitalised in mid-sentence at least once."""
    lasts = phrases.lasts - tokens.at(phrases.lasts, tokens.spellings.is_number)
    first, last = (tokens.at(each, tokens.spellings.is_capitalised) for each in (phrases.places, lasts))
    return phrases.count(first & last) * (phrases.count(roles.is_name.take(lasts)) > 0)


def commonest_spellings(phrases: Candidates, tokens: Tokens) -> pa.Array:
    places, is_repeated = phrases.firsts.copy(), phrases.tf > 1
    places[is_repeated] = _commonest_spelt(phrases.where(is_repeated), tokens)
    written = [tokens.spellings.written.take(tokens.codes[word:].take(places)) for word in range(phrases.words)]
    return pc.ascii_rtrim(pc.binary_join_element_wise(*written, ""), " ")


def _commonest_spelt(phrases: Candidates, tokens: Tokens) -> np.ndarray:
    """An occurrence of each. Of spellings that tie, it has the one with fewest capitals, then the earliest."""
    parents = phrases.parents
    parts = [tokens.codes[word:].take(phrases.places) for word in range(phrases.words)]
    order = sort_order(parents, *parts)
    starts = run_starts(parents, *(part.take(order) for part in parts))
    counts, examples = np.diff(starts, append=len(order)), order.take(starts)
    spellings = tokens.spellings
    capitals = np.sum([(spellings.is_capitalised * 1 + spellings.is_upper).take(part[examples]) for part in parts], 0)
    best = examples.take(sort_order(parents.take(examples), counts.max(initial=0) - counts, capitals, examples))
    return phrases.places.take(best.take(run_starts(parents.take(best))))


def _windows(roles: Roles) -> list[np.ndarray]:
    """For each length from one word up, the tokens at which a phrase of that length starts."""
    goes_on = after(roles.is_content | roles.is_link)
    places, windows = np.flatnonzero(roles.may_start), []
    for last in range(LONGEST):
        windows.append(places.compress(roles.may_end[last:].take(places)))
        places = places.compress(goes_on[last:].take(places))
    windows[0] = windows[0][roles.may_stand_alone.take(windows[0])]
    return windows
