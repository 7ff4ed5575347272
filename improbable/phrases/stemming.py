"""Snowball's stemmers, as key phrases and search use them."""

from collections.abc import Callable

import Stemmer


def stemmer_of(code: str) -> Callable[[list[str]], list[str]] | None:
    """From terms to their stems, if the language has a stemmer."""
    try:
        stems_of = Stemmer.Stemmer(code, 0).stemWords
    except KeyError:
        return None
    # One pass takes Polish hieronima to hieronim, but hieronim to hieron.
    return (lambda terms: stems_of(stems_of(terms))) if code == "pl" else stems_of
