"""Which of the corpus's terms stand for a query's words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import pyarrow as pa

from improbable.phrases.stemming import stemmer_of
from improbable.retrieval.folding import ELISIONS, KOREAN_PARTICLE, fold
from improbable.retrieval.languages import Languages
from improbable.retrieval.prefixes import END, PrefixFilter
from improbable.retrieval.syntax import Match, Word
from improbable.text.rules import APOSTROPHES

_VOWELS = tuple("aehiouy")
# The Arabic stemmer takes these off the front: the article, and the particles that are joined to it.
_ARABIC_PREFIXES = ("", "ال", "وال", "بال", "كال", "فال", "لل", "و", "ب", "ل")
_HANGUL, _HAN_WORD = re.compile("[가-힣]"), re.compile("[\u3400-\u9fff]{2,}")
_SHORT_WORD, _LONG_WORD = 3, 6


class Variant(NamedTuple):
    word: Word
    # It stands for the word in documents of these languages.
    languages: int
    # And wherever the text shows this pattern. Terms have no apostrophes, so only the text tells l'arme from larme.
    written: str = ""
    # The languages in which a long document is worth reading through for that.
    written_in: int = 0


class Variants:
    def __init__(self, words: Iterable[Word], languages: Languages) -> None:
        self.words, self.languages = list(dict.fromkeys(words)), languages
        self._by_key: dict[tuple[str, str], list[Word]] = defaultdict(list)
        self._stemmers = {code: stems_of for code in languages.codes if (stems_of := stemmer_of(code))}
        self._prefix_lengths: set[int] = set()
        self._filter = PrefixFilter({root for word in self.words for root in self._enter(word)})
        self.of = cache(self._variants_of)

    def in_vocabulary(self, vocabulary: pa.Array) -> Iterator[tuple[int, str, list[Variant]]]:
        """Each term that stands for any word, with its code."""
        codes = self._filter.find(vocabulary)
        for code, term in zip(codes.tolist(), vocabulary.take(codes).to_pylist(), strict=True):
            if variants := self.of(term):
                yield code, term, variants

    def _enter(self, word: Word) -> set[str]:
        """File the word under its keys. Returns the ways in which its variants may start, once folded."""
        whole, bare = fold(word.term), fold(word.bare)
        self._by_key["term", word.term].append(word)
        if word.match is Match.TERM or not bare:
            return {whole + END}
        keys = {("folded", whole), ("folded", bare), *(("base", each) for each in _without_particles(bare))}
        roots = {each for _, each in keys if len(each) >= _SHORT_WORD or not each.isascii()}
        roots |= {each + ending + END for each in (whole, bare) for ending in ("", "s")}
        if word.match is Match.PREFIX or (word.match is Match.INFLECTION and _HAN_WORD.fullmatch(bare)):
            keys |= {("prefix", whole), ("prefix", bare)}
            roots |= {whole, bare}
            self._prefix_lengths |= {len(whole), len(bare)}
        elif word.match is Match.INFLECTION:
            inflects = ~self.languages.listing(word.bare) if len(bare) <= _SHORT_WORD else self.languages.all
            stems = {(code, stem) for code, stem in self._stems(word.bare) if self.languages.among(code) & inflects}
            keys |= stems
            roots |= {root for code, stem in stems for root in _roots_of(code, stem)}
        for key in keys:
            self._by_key[key].append(word)
        if len(bare) > _SHORT_WORD or not self.languages.listing(word.bare):
            roots |= {elided + root for root in roots if root.startswith(_VOWELS) for elided in ELISIONS}
        return roots

    def _stems(self, term: str) -> set[tuple[str, str]]:
        """Stemmers go by the accents, which the query or the text may lack."""
        spellings = list({term, fold(term)})
        return {(code, fold(stem)) for code, stems_of in self._stemmers.items() for stem in stems_of(spellings)}

    def _variants_of(self, term: str) -> list[Variant]:
        found = {word: Variant(word, languages) for word, languages in self._plain_matches(term).items()}
        cuts = [len(each) for each in ELISIONS if term.startswith(each) and fold(term[len(each) :]).startswith(_VOWELS)]
        joined = [(cut, word) for cut in cuts for word in self._plain_matches(term[cut:])]
        if term.endswith("s"):
            joined += [(-1, word) for word in self._by_key.get(("folded", fold(term[:-1])), ())]
        for cut, word in joined:
            languages = found[word].languages if word in found else 0
            if word.match is not Match.TERM and languages != self.languages.all:
                # In English, `over` would have every book read through for l'over.
                is_likely = cut < 0 or len(word.bare) > _LONG_WORD
                where = self.languages.all if is_likely else self.languages.among("ca", "fr", "it")
                found[word] = Variant(word, languages, _with_apostrophe(term[:cut], term[cut:]), where)
        return list(found.values())

    def _plain_matches(self, term: str) -> dict[Word, int]:
        folded = fold(term)
        keys = [("term", term), ("folded", folded), ("base", folded)]
        keys += [("prefix", folded[:length]) for length in self._prefix_lengths]
        keys += [(kind, each) for each in _without_particles(folded, 1) for kind in ("folded", "base")]
        found = {word: self.languages.all for key in keys for word in self._by_key.get(key, ())}
        for code, stem in self._stems(term):
            for word in self._by_key.get((code, stem), ()):
                found[word] = found.get(word, 0) | self.languages.among(code)
        return found


def _roots_of(code: str, stem: str) -> list[str]:
    """A stem's last letter is often not the word's: `hope` is that of hoping, and `fli` that of fly."""
    if code == "ar":
        return [prefix + stem[: max(len(stem) - 1, 2)] for prefix in _ARABIC_PREFIXES]
    if len(stem) == _SHORT_WORD:
        return [stem, stem[:-1] + "i", stem[:-1] + "y"] if stem[-1] in "eiy" else [stem]
    return [stem[:-1]] if len(stem) > _SHORT_WORD else [stem + END]


def _without_particles(term: str, shortest: int = 2) -> list[str]:
    if not _HANGUL.match(term[-1:]):
        return []
    cuts = range(max(shortest, len(term) - 6), len(term))
    return [term[:cut] for cut in cuts if KOREAN_PARTICLE.fullmatch(term, cut)]


def _with_apostrophe(before: str, after: str) -> str:
    """A pattern for RE2. A term holds no sign that would need escaping."""
    forms = {unicodedata.normalize(form, f"{before}[{APOSTROPHES}]{after}") for form in ("NFC", "NFD")}
    return f"(?i)(?:{'|'.join(sorted(forms))})(?:[^a-z]|$)"
