"""What a phrase is known by in every document: the tag of its language, and its stems."""

from functools import reduce

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import codes_of, concatenated, gather, prefixed
from improbable.arrays.hashing import hash_strings
from improbable.phrases.languages import CODES
from improbable.phrases.stemming import stems_of
from improbable.phrases.tokens import Tokens


class Stems:
    """Each token's stem as a code, which no two languages share. Only content words have one; a link's is 0."""

    def __init__(self, tokens: Tokens, is_content: np.ndarray, languages: np.ndarray) -> None:
        terms = tokens.spellings.terms
        present, numbers = np.unique(languages, return_inverse=True)
        content = np.flatnonzero(is_content)
        slots = gather(numbers * len(terms), tokens.docs_at(content)) + tokens.at(content, tokens.spellings.term_codes)
        is_used = np.zeros((len(present), len(terms)), bool)
        is_used.ravel()[slots] = True
        code_of_slot = np.zeros(is_used.shape, np.int32)
        later, opening = [pa.array([" "])], [pa.array([""])]
        for language, used, codes in zip(present, is_used, code_of_slot, strict=True):
            own, stems = codes_of(stems_of(CODES[language], terms.filter(used)))
            codes[np.flatnonzero(used)] = own + sum(map(len, later))
            later.append(prefixed(stems, " "))
            opening.append(prefixed(later[-1], CODES[language]))
        self.of_token = np.zeros(len(tokens.codes), np.int32)
        self.of_token[content] = gather(code_of_slot.ravel(), slots)
        self._parts = pa.concat_arrays([*later, *opening])
        self._hashes = (hash_strings(self._parts) >> np.uint64(32)).astype(np.uint32)

    def keys(self, firsts: np.ndarray, words: int) -> tuple[pa.Array, np.ndarray]:
        """Of the phrases of so many words that start at these tokens; and a 32-bit hash of each key."""
        codes = [gather(self.of_token[word:], firsts) for word in range(words)]
        codes[0] = codes[0] + len(self._parts) // 2
        keys = concatenated(self._parts, np.stack(codes, axis=1).ravel(), np.arange(len(firsts) + 1) * words)
        return keys, reduce(np.add, (gather(self._hashes, each) for each in codes))
