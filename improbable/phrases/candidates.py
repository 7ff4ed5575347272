"""Finding each document's candidate phrases among its tokens, with all their occurrences."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from improbable.arrays.columns import after, gather, parent_indices, places_of
from improbable.arrays.sorting import run_starts, sort_order, starts_run
from improbable.phrases.roles import Roles
from improbable.phrases.tokens import Tokens

LONGEST = 4
# A phrase with this share of its occurrences inside one longer phrase is only a piece of that one.
# The C-value of Frantzi, Ananiadou and Mima (2000) discounts nested phrases for the same reason.
_NESTED_SHARE = 0.75


@dataclass
class Occurrences:
    """Of phrases of one length, each once a document. `places` holds their first tokens, `tf` to each phrase."""

    words: int
    places: np.ndarray
    tf: np.ndarray

    @cached_property
    def bounds(self) -> np.ndarray:
        return np.append([0], np.cumsum(self.tf))

    @cached_property
    def firsts(self) -> np.ndarray:
        """The first token of each phrase's first occurrence."""
        return self.places.take(self.bounds[:-1])

    @property
    def finals(self) -> np.ndarray:
        """The first token of each phrase's final occurrence."""
        return self.places.take(self.bounds[1:] - 1)

    @cached_property
    def parents(self) -> np.ndarray:
        """The phrase of every occurrence."""
        return parent_indices(self.bounds)

    def where(self, chosen: np.ndarray) -> Occurrences:
        return Occurrences(self.words, self.places.compress(self.spread(chosen)), self.tf.compress(chosen))

    def spread(self, of_phrase: np.ndarray) -> np.ndarray:
        """The value for each occurrence."""
        return gather(of_phrase, self.parents)

    def count(self, of_occurrence: np.ndarray) -> np.ndarray:
        """How many of each phrase's occurrences are flagged."""
        found = np.zeros(len(self.tf), np.int32)
        np.add.at(found, gather(self.parents, places_of(of_occurrence)), np.int32(1))
        return found

    def greatest(self, of_occurrence: np.ndarray) -> np.ndarray:
        found = np.zeros(len(self.tf), of_occurrence.dtype)
        np.maximum.at(found, self.parents, of_occurrence)
        return found

    def parts(self, of_token: np.ndarray) -> list[np.ndarray]:
        """The values of each word in turn, at every occurrence."""
        return [gather(of_token[word:], self.places) for word in range(self.words)]


@dataclass
class Candidates(Occurrences):
    """Those with the same stems are neighbours, in the order of their documents."""

    docs: np.ndarray
    # Whether it differs in its stems from the one before.
    is_new_key: np.ndarray


def find(tokens: Tokens, roles: Roles, stems: np.ndarray) -> Iterator[tuple[Candidates, np.ndarray]]:
    """The candidates of each length, longest first, and which of them their document shows to be whole phrases."""
    # For the words that start at each token: the count of the commonest longer phrase around them.
    around = np.zeros(len(stems), np.int32)
    longer: list[tuple[int, np.ndarray, np.ndarray]] = []
    for words, is_start in reversed(list(enumerate(_windows(roles), start=1))):
        for length, starts, tf in longer:
            np.maximum.at(around[length - words :], starts, tf)
        found = _grouped(words, places_of(is_start).astype(np.int32), tokens, stems)
        is_piece = found.greatest(gather(around, found.places)) >= _NESTED_SHARE * found.tf
        # Any two nouns can meet across an "of", so that has to happen twice to count.
        for word in range(1, words - 1):
            is_piece |= (found.tf == 1) & roles.is_link[word:].take(found.firsts)
        is_whole = ~is_piece
        if words == LONGEST:
            # Of a run that is too long and comes only once, such as a headline, one end is enough.
            is_whole &= (found.tf > 1) | ~roles.is_content.take(found.firsts + words)
        yield found, is_whole
        if words > 1:
            kept = found.where(~is_piece)
            longer.append((words, kept.places, kept.spread(kept.tf)))
            np.maximum.at(around, *longer[-1][1:])


def _grouped(words: int, places: np.ndarray, tokens: Tokens, stems: np.ndarray) -> Candidates:
    keys = [gather(stems[word:], places) for word in range(words)]
    order = sort_order(*keys)
    docs, is_new_key = gather(tokens.docs_at(places), order), starts_run(*(gather(key, order) for key in keys))
    starts = np.flatnonzero(is_new_key | starts_run(docs))
    tf = np.diff(starts, append=len(order)).astype(np.int32)
    return Candidates(words, gather(places, order), tf, docs.take(starts), is_new_key.take(starts))


def commonest_spelt(phrases: Occurrences, tokens: Tokens) -> np.ndarray:
    """An occurrence of each in its commonest spelling. Of those that tie: the fewest capitals, then the earliest."""
    is_unlike_first = np.zeros(len(phrases.places), bool)
    for codes in phrases.parts(tokens.codes):
        is_unlike_first |= codes != phrases.spread(codes.take(phrases.bounds[:-1]))
    is_open, best = 2 * phrases.count(is_unlike_first) >= phrases.tf, phrases.firsts.copy()
    best[np.flatnonzero(is_open)] = _by_vote(phrases.where(is_open), tokens)
    return best


def _by_vote(phrases: Occurrences, tokens: Tokens) -> np.ndarray:
    parents, parts = phrases.parents, phrases.parts(tokens.codes)
    order = sort_order(parents, *parts)
    starts = run_starts(parents, *(gather(part, order) for part in parts))
    counts, examples = np.diff(starts, append=len(order)), order.take(starts)
    of_spelling = tokens.spellings.is_capitalised.view(np.uint8) + tokens.spellings.is_upper
    capitals = sum(gather(of_spelling, part.take(examples)) for part in parts)
    # The least of these wins, and its low bits say which that is.
    ranks = (16 * -counts + capitals) << 32 | examples
    least = np.zeros(len(phrases.tf), np.int64)
    np.minimum.at(least, parents.take(starts), ranks)
    return phrases.places.take(least & 0xFFFFFFFF)


def _windows(roles: Roles) -> list[np.ndarray]:
    """For each length from one word up, whether a phrase of that length starts at each token."""
    is_inside, is_open = roles.is_content | roles.is_link, roles.may_start
    windows = [is_open & roles.may_end & roles.may_stand_alone]
    for last in range(1, LONGEST):
        is_open = is_open & after(is_inside, last)
        windows.append(is_open & after(roles.may_end, last))
    return windows
