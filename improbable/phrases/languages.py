"""Stop words, stemmers, and which language a document is in."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import stopwordsiso

from improbable.arrays.columns import codes_of, mask_of, offsets_of, parent_indices
from improbable.phrases import english, language_codes
from improbable.phrases.language_codes import AUTO, UNLISTED
from improbable.phrases.spellings import Spellings
from improbable.phrases.tokens import Tokens
from improbable.scoring.term_table import TermTable
from improbable.text.tokeniser import is_term, tokenise

CODES = language_codes.codes()
ENGLISH, GERMAN, NONE = CODES.index("en"), CODES.index("de"), CODES.index(UNLISTED)
ELIDING = [CODES.index(code) for code in ("ca", "fr", "it", UNLISTED)]
# Stop words that may stand inside a phrase, as in "quality of service". Written by a language model.
LINKS = {
    "ca": "de del d",
    "de": "von",
    "en": "of",
    "es": "de del",
    "fr": "de du des d",
    "gl": "de do da",
    "it": "di del della dell dei delle d",
    "nl": "van",
    "pt": "de do da dos das",
    "ro": "de",
}

# Function words, and verbs of instruction, that the library's lists lack. Written by a language model.
_FURTHER_STOP_WORDS = {
    "ja": "上 下 中 内 前 後 時 等 際 毎 各 為 様 方 事 他 的 目 場合 以下 以上 次に 必要 可能 参照 使用 利用 通常",
    "zh": "使用 参见 参阅 提供 需要 包含 称为 通常 如下 以下 下列 中的 一种 每个 多个 不会 不能 用于 用来 能够",
}

_SAMPLED_WORDS = 2000
# The corpus votes with this many words, which settles a headline and leaves a page to speak for itself.
_CORPUS_VOTES = 10
_LEAST_SHARE = 0.2
_OTHER_SCRIPT_SHARE = 0.75
_SECOND_SHARE, _SECOND_WORDS = 0.05, 40


class Detected(NamedTuple):
    """For each document: its language, and a second one where much of it is in another."""

    first: np.ndarray
    second: np.ndarray
    # Both would stay as they are if each of the `corpus_shares` moved by less than this.
    margin: np.ndarray


def stop_terms(code: str) -> list[str]:
    terms, bits = _stop_lists()
    return sorted(terms.filter(holds(bits, np.array(CODES.index(code)))).to_pylist())


def lists_holding(spellings: Spellings) -> np.ndarray:
    """For each spelling, a bit for each language that has it as a stop word."""
    words, bits = _stop_lists()
    places = pc.index_in(spellings.terms, words).fill_null(-1).to_numpy()
    return np.append(bits, np.uint64(0)).take(places).take(spellings.term_codes)


@lru_cache(1)
def corpus_shares(table: TermTable) -> np.ndarray:
    """The share of the corpus's terms that each language's list holds."""
    words, bits = _stop_lists()
    counts = table.count_bounds(words)[0]
    return (counts * (counts > table.ceiling)) @ _unpacked(bits) / max(table.total, 1)


def _sample(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """The documents and spellings of words spread evenly through each document."""
    is_long = tokens.lengths > _SAMPLED_WORDS
    spread = (np.arange(_SAMPLED_WORDS) * (tokens.lengths[is_long, None] / _SAMPLED_WORDS)).astype(int)
    is_sampled = tokens.by_document(~is_long) & tokens.is_word
    is_sampled[tokens.words.select(tokens.words.rank(tokens.bounds[:-1])[is_long, None] + spread)] = True
    places = np.flatnonzero(is_sampled)
    places = places.compress(~tokens.at(places, tokens.spellings.is_number))
    return tokens.docs_at(places), tokens.codes.take(places)


def of_documents(tokens: Tokens, setting: str, table: TermTable) -> Detected:
    documents = len(tokens.lengths)
    if setting != AUTO:
        return Detected(np.full(documents, CODES.index(setting)), np.full(documents, NONE), np.ones(documents))
    lists, corpus = lists_holding(tokens.spellings), corpus_shares(table)
    docs, codes = _sample(tokens)
    words = np.bincount(docs, minlength=documents)
    hits = _hits(docs, codes, lists, documents)
    votes = words + _CORPUS_VOTES
    shares = (hits + _CORPUS_VOTES * corpus) / votes[:, None]
    # However English the corpus, a document in Arabic letters is not.
    beyond_latin = np.bincount(docs.compress(tokens.spellings.is_beyond_latin.take(codes)), minlength=documents)
    if (is_other_script := beyond_latin > _OTHER_SCRIPT_SHARE * words).any():
        shares[np.ix_(is_other_script, _in_latin_letters())] = 0
    # A table or a list has few stop words of any language, and is taken to be in the corpus's if that one leads.
    leader = shares.argmax(axis=1)
    lead = shares[np.arange(documents), leader]
    clearness = np.maximum(
        (lead - _LEAST_SHARE) * votes / _CORPUS_VOTES, corpus.take(leader) * (lead > 0) - _LEAST_SHARE
    )
    first = np.where(clearness >= 0, leader, NONE)
    shares[np.arange(documents), leader] = 0
    margins = np.minimum(np.abs(clearness), (lead - shares.max(axis=1)) * votes / _CORPUS_VOTES / 2)

    rest = ~holds(lists.take(codes), first.take(docs)) & (words > _SECOND_WORDS).take(docs)
    hits = _hits(docs[rest], codes[rest], lists, documents)
    has_second = hits.max(axis=1) >= np.maximum(_SECOND_SHARE * words, _SECOND_WORDS)
    return Detected(first, np.where(has_second, hits.argmax(axis=1), NONE), margins)


def bit_of(languages: np.ndarray) -> np.ndarray:
    return np.uint64(1) << languages.astype(np.uint64)


def holds(lists: np.ndarray, languages: np.ndarray) -> np.ndarray:
    return lists & bit_of(languages) != 0


def _hits(docs: np.ndarray, codes: np.ndarray, lists: np.ndarray, documents: int) -> np.ndarray:
    """A table of how many of each document's words are on each list."""
    kind_of, kinds = codes_of(pa.array(lists))
    members = _unpacked(kinds.to_numpy())
    languages = pa.ListArray.from_arrays(np.append([0], members.sum(axis=1).cumsum()), np.nonzero(members)[1])
    found = languages.take(kind_of.take(codes))
    cells = np.repeat(docs.astype(np.intp) * len(CODES), np.diff(offsets_of(found))) + found.flatten().to_numpy()
    return np.bincount(cells, minlength=documents * len(CODES)).reshape(documents, len(CODES))


def _unpacked(bits: np.ndarray) -> np.ndarray:
    return holds(bits[:, None], np.arange(len(CODES)))


@cache
def _in_latin_letters() -> np.ndarray:
    """For each language, whether most of its stop words are."""
    words, bits = _stop_lists()
    members = _unpacked(bits)
    return 2 * members[mask_of(pc.match_substring_regex(words, r"^\p{Latin}"))].sum(axis=0) > members.sum(axis=0)


@cache
def _stop_lists() -> tuple[pa.Array, np.ndarray]:
    """Every listed word that is a single term, with its languages' bits."""
    lists = [stopwordsiso.stopwords(code) | set(_FURTHER_STOP_WORDS.get(code, "").split()) for code in CODES]
    lists[ENGLISH] = english.amended(lists[ENGLISH])
    # Its term is "the", which would make Catalan of a short English text.
    lists[CODES.index("ca")].discard("t'he")
    entries = tokenise(pa.array([word for words in lists for word in words]))
    languages = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    codes, terms = codes_of(entries)
    entry_of = parent_indices(offsets_of(entries))
    kept = is_term(terms).take(codes)
    kept &= np.bincount(entry_of, kept).take(entry_of) == 1
    bits = np.zeros(len(terms), np.uint64)
    np.bitwise_or.at(bits, codes[kept], bit_of(languages.take(entry_of[kept])))
    return terms, bits
