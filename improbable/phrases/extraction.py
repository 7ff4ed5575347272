"""From a batch of prepared documents to their candidate phrases, counted. Every task about phrases starts here."""

import numpy as np
import pyarrow as pa

from improbable.phrases import candidates, languages
from improbable.phrases.candidates import Candidates
from improbable.phrases.formula import Counts
from improbable.phrases.options import PhraseOptions
from improbable.phrases.prose import prose_of
from improbable.phrases.roles import roles_of
from improbable.phrases.schemas import COUNTS
from improbable.phrases.tokens import Tokens


class CountedCandidates:
    """One entry for each candidate of each document: its row in `docs`, and its value in each column of `counts`.

    `languages` and `language_tags` have each document's language, as an index into CODES and as a code.
    """

    def __init__(self, documents: pa.RecordBatch, options: PhraseOptions) -> None:
        """`documents` has a row or more, with the columns `title`, `text` and `terms`."""
        self._tokens = tokens = Tokens(*prose_of(documents))
        self.languages, seconds = languages.of_documents(tokens, options.language, options.common_terms)
        self.language_tags = pa.array(languages.CODES).take(self.languages)
        self._roles = roles_of(tokens, self.languages, seconds, options)
        self._stem_codes, self._stems = candidates.stems_of(tokens, self._roles, self.languages)
        self._by_length = candidates.find(tokens, self._roles, self._stem_codes)
        self.docs = np.concatenate([tokens.docs.take(each.firsts) for each in self._by_length])
        parts = list(map(self._count, self._by_length))
        self.counts: Counts = {name: np.concatenate([part[name] for part in parts], dtype=np.int32) for name in COUNTS}

    def keys(self) -> pa.Array:
        """What each is known by in every document: the tag of its language, and its stems."""
        given = self._tokens, self.language_tags, self._stem_codes, self._stems
        return pa.concat_arrays([candidates.keys_of(each, *given) for each in self._by_length])

    def spellings(self, is_chosen: np.ndarray) -> pa.Array:
        """How the chosen ones are most often written in their documents."""
        masks = np.split(is_chosen, np.cumsum([len(each.tf) for each in self._by_length])[:-1])
        chosen = map(Candidates.where, self._by_length, masks)
        return pa.concat_arrays([candidates.commonest_spellings(each, self._tokens) for each in chosen])

    def _count(self, phrases: Candidates) -> Counts:
        tokens, roles, firsts = self._tokens, self._roles, phrases.firsts
        docs = tokens.docs.take(firsts)
        return {
            "tf": phrases.tf,
            "alone": candidates.stand_alone(phrases, roles),
            "as_name": candidates.as_name(phrases, tokens, roles),
            "as_acronym": phrases.count(roles.is_acronym.take(phrases.places)),
            "as_gerund": phrases.count(tokens.at(phrases.lasts, tokens.spellings.is_gerund)),
            "first": tokens.words_before.take(firsts) - tokens.words_before.take(tokens.bounds).take(docs),
            "document_words": tokens.lengths.take(docs),
            "words": np.full(len(firsts), phrases.words),
            "letters": sum(tokens.spellings.weighted_letters.take(codes) for codes in phrases.parts(tokens.codes)),
            "links": np.sum(phrases.parts(roles.is_link), axis=0),
        }
