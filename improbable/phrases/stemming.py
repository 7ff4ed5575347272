"""Snowball's stemmers, as key phrases and search use them."""

from collections.abc import Callable
from functools import reduce

import numpy as np
import pyarrow as pa
import Stemmer

from improbable.arrays.columns import coded, codes_of

# The stemmer holds the interpreter lock, so other threads get a turn after this many.
_TERMS_AT_ONCE = 2000


def stemmer_of(code: str) -> Callable[[list[str]], list[str]] | None:
    """From terms to their stems, if the language has a stemmer."""
    passes = _passes(code)
    return (lambda terms: reduce(lambda stems, each: each.stemWords(stems), passes, terms)) if passes else None


def stems_of(code: str, terms: pa.Array) -> pa.DictionaryArray:
    """The same for many distinct terms. Where the language has no stemmer, they are their own stems."""
    # Bytes spare decoding and encoding each one twice.
    codes, stems = np.arange(len(terms)), terms.view(pa.binary())
    for stemmer in _passes(code):
        runs = (stems.slice(first, _TERMS_AT_ONCE).to_pylist() for first in range(0, len(stems), _TERMS_AT_ONCE))
        found = [pa.array(stemmer.stemWords(run), pa.binary()) for run in runs]
        merged, stems = codes_of(pa.chunked_array(found, pa.binary()).combine_chunks())
        codes = merged.take(codes)
    return coded(codes, stems.view(pa.string()))


def _passes(code: str) -> list[Stemmer.Stemmer]:
    try:
        # One pass takes Polish hieronima to hieronim, but hieronim to hieron.
        return [Stemmer.Stemmer(code, 0)] * (2 if code == "pl" else 1)
    except KeyError:
        return []
