"""Pseudo-relevance feedback, RM3 (Abdul-Jaleel and others, 2004): the best documents' own words join the query."""

from collections import Counter, defaultdict

import numpy as np

from improbable.phrases.stemming import stemmer_of
from improbable.retrieval.corpus import Corpus, Part
from improbable.retrieval.languages import Languages
from improbable.retrieval.syntax import Match, Phrase, Word

DOCUMENTS, WORDS = 10, 20
# In terms. A book is about too many things to tell what a query meant.
LONGEST_DOCUMENT = 5000

_SHORTEST_WORD = 3


def feedback_words(corpus: Corpus, languages: Languages, docs: np.ndarray, scores: np.ndarray) -> dict[Phrase, float]:
    """The commonest stems of these documents, each in its commonest spelling, with weights that sum to 1."""

    def read(part: Part) -> list[tuple[int, list[str], int]]:
        terms = part.read("terms")["terms"]
        found = languages.of_documents(terms, part.rows).tolist()
        lists = terms.take(part.rows).to_pylist()
        return list(zip((part.rows + part.first).tolist(), lists, found, strict=True))

    texts = {doc: (terms, own) for found in corpus.each_part(read, np.sort(docs)) for doc, terms, own in found}
    by_stem: dict[str, Counter[str]] = defaultdict(Counter)
    for doc in docs.tolist():
        terms, own = texts[doc]
        stems_of = stemmer_of(next(code for code in languages.codes if languages.among(code) & own)) or list
        counts = Counter(term for term in terms if _may_tell(term) and not languages.listing(term))
        total = counts.total()
        for stem, (term, count) in zip(stems_of(list(counts)), counts.items(), strict=True):
            by_stem[stem][term] += scores[doc] * count / total
    best = sorted(by_stem.values(), key=Counter.total, reverse=True)[:WORDS]
    weights = {each.most_common(1)[0][0]: each.total() for each in best}
    return {(Word(term, term, Match.INFLECTION),): each / sum(weights.values()) for term, each in weights.items()}


def _may_tell(term: str) -> bool:
    return len(term.encode()) >= _SHORTEST_WORD and not term.isdecimal()
