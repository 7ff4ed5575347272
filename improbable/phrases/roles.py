"""What part each token may play in a phrase."""

from typing import NamedTuple

import numpy as np

from improbable.arrays.encoded import combinations
from improbable.phrases import english
from improbable.phrases.languages import CODES, ELIDING, ENGLISH, LINKS, NONE, bit_of, lists_holding
from improbable.phrases.tokens import Tokens, after, before
from improbable.scoring.term_table import TermTable

_LONGEST_WORD = 48
# Where no list applies, a word is common if its share of the text, over its letters squared, is above this.
_COMMON_SHARE, _COMMON_COUNT = 3e-5, 5


class Roles(NamedTuple):
    """One flag a token."""

    is_content: np.ndarray
    is_link: np.ndarray
    may_start: np.ndarray
    may_end: np.ndarray
    is_name: np.ndarray
    is_acronym: np.ndarray


def roles_of(tokens: Tokens, languages: np.ndarray, seconds: np.ndarray, table: TermTable) -> Roles:
    """`languages` and `seconds` have each document's two languages."""
    spellings, each = tokens.spellings, tokens.each

    def in_language(*wanted: int) -> np.ndarray:
        return np.isin(languages, wanted).take(tokens.docs)

    is_upper = each(spellings.is_upper)
    is_acronym = each(spellings.has_inner_capital) & ~before(is_upper) & ~after(is_upper)
    is_name = each(spellings.is_capitalised) & before(tokens.is_word | each(spellings.matches("^, $")))
    is_stop = each(lists_holding(spellings)) & (bit_of(languages) | bit_of(seconds)).take(tokens.docs) != 0
    if NONE in languages:
        is_stop |= in_language(NONE) & _is_common(tokens, table) & ~is_name
    is_english = in_language(ENGLISH)
    if ENGLISH in languages:
        is_stop &= ~(is_english & english.opens_a_name(tokens, is_stop))
    is_stop &= ~(is_acronym & is_name & each(spellings.letters <= 3))
    is_elided = each(spellings.is_elided)
    is_stop |= is_elided | each(spellings.is_possessive)

    is_long_enough = (spellings.letters > 1) | spellings.is_ideograph
    is_content = each(is_long_enough & ~spellings.is_number & (spellings.letters <= _LONGEST_WORD)) & ~is_stop
    # In a language without elision, d'Urberville is one word.
    is_joined = each(spellings.is_hyphenated) | (is_elided & ~in_language(*ELIDING))
    if ENGLISH in languages:
        is_content &= ~(is_english & english.verbs_and_adverbs(tokens, is_content) & ~before(is_joined))
    may_end = (is_content | (before(is_joined) & each(spellings.is_number))) & ~is_joined
    is_content = _spread_over_compounds(is_content, is_joined) & each(spellings.letters <= _LONGEST_WORD)

    is_link = each(spellings.is_possessive)
    for language in np.unique(languages):
        is_link |= in_language(language) & each(spellings.among(LINKS.get(CODES[language], "").split()))
    may_start = is_content & ~before(is_joined)
    return Roles(is_content, is_link & ~is_content, may_start, may_end & is_content, is_name, is_acronym)


def _spread_over_compounds(is_content: np.ndarray, is_joined: np.ndarray) -> np.ndarray:
    """One content word makes all of a compound count, as in peer-to-peer."""
    parts = np.flatnonzero(is_joined | before(is_joined))
    compounds = np.cumsum(~is_joined.take(parts - 1))
    spread = is_content.copy()
    spread[parts] = np.bincount(compounds, is_content.take(parts)).take(compounds) > 0
    return spread


def _is_common(tokens: Tokens, table: TermTable) -> np.ndarray:
    """Frequent for its length: in the corpus, or, since that may be mostly in other languages, in the document."""
    spellings = tokens.spellings
    least_share = _COMMON_SHARE * spellings.letters.astype(float) ** 2
    in_corpus = table.count_bounds(spellings.terms)[0].take(spellings.term_codes)
    is_common = tokens.each(
        (in_corpus >= np.maximum(least_share * table.total, _COMMON_COUNT)) & (spellings.letters <= 6)
    )
    short = np.flatnonzero(tokens.each(spellings.letters <= 3) & ~is_common)
    docs, codes = tokens.docs.take(short), tokens.codes.take(short)
    pairs, _ = combinations(docs, spellings.term_codes.take(codes))
    least = np.maximum(least_share.take(codes) * tokens.lengths.take(docs), _COMMON_COUNT)
    is_common[short] = np.bincount(pairs).take(pairs) >= least
    return is_common
