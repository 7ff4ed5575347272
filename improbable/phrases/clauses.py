"""Hashes of a document and of its clauses, by which copies, form letters and letterheads are recognised.

A clause is a run of words between marks or line ends. Only those near either end of a document are listed, and
the first in each document's list stands for the whole document. Numbers, capitals and word order leave a hash as it is.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import before, gather, parent_indices, ranges
from improbable.arrays.encoded import narrowed
from improbable.arrays.hashing import hash_strings
from improbable.phrases.tokens import Tokens

_AT_EACH_END = 60
# The clauses that start within so many words of the top of a long document are its heading.
_HEADING_WORDS, _LONG_DOCUMENT = 50, 1000


class Clauses:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        edges = np.flatnonzero(tokens.is_word != before(tokens.is_word))
        starts, stops = edges[::2], edges[1::2]
        bounds = np.searchsorted(starts, tokens.bounds)
        head_ends = np.minimum(bounds[:-1] + _AT_EACH_END, bounds[1:])
        tail_starts = np.maximum(bounds[1:] - _AT_EACH_END, head_ends)
        listed, edges = ranges(np.c_[bounds[:-1], tail_starts].ravel(), np.c_[head_ends, bounds[1:]].ravel())
        self._starts, self._stops, self._bounds = starts[listed], stops[listed], edges[::2]
        self._docs = parent_indices(self._bounds)
        self._of_token = np.zeros(len(tokens.codes), np.uint8)
        places = np.arange(1, len(listed) + 1) - self._bounds.take(self._docs)
        self._of_token[ranges(self._starts, self._stops)[0]] = np.repeat(places, self._stops - self._starts)

    def at(self, positions: np.ndarray) -> np.ndarray:
        """Where each token's clause is in its document's list, or 0 if it is not listed."""
        return gather(self._of_token, positions)

    def columns(self) -> list[pa.Array]:
        """For each document: the hashes, the words of each, and how many clauses its heading has."""
        tokens, spellings, firsts = self._tokens, self._tokens.spellings, self._bounds[:-1]
        of_spelling = hash_strings(spellings.terms).take(spellings.term_codes) * ~spellings.is_number
        of_token = tokens.each(of_spelling * spellings.is_word)
        of_clause = np.add.reduceat(of_token, np.c_[self._starts, self._stops].ravel())[::2]
        # Inverted, so that a document of one clause is not taken for that clause.
        hashes = np.insert(of_clause, firsts, ~np.add.reduceat(of_token, tokens.bounds[:-1]))
        words = np.insert(self._stops - self._starts, firsts, tokens.lengths)

        words_above = tokens.words.rank(self._starts) - tokens.words.rank(tokens.bounds).take(self._docs)
        heading = np.bincount(self._docs[words_above < _HEADING_WORDS], minlength=len(firsts))
        bounds = (self._bounds + np.arange(len(self._bounds))).astype(np.int32)
        lists = [pa.ListArray.from_arrays(bounds, each) for each in (hashes, narrowed(words))]
        return [*lists, pa.array(narrowed(heading * (tokens.lengths >= _LONG_DOCUMENT)))]


def of_sections(sections: Sequence[list[pa.Array]]) -> list[pa.Array]:
    """The columns of one document, from those of its sections. It lists no clause but itself."""
    hashes, words = (np.array([each[column][0][0].as_py() for each in sections], np.uint64) for column in range(2))
    return [pa.array([[~(~hashes).sum()]], pa.list_(pa.uint64())), pa.array([[words.sum()]]), pa.array([0])]
