"""(doc, title, text) → (doc, key, phrase, df, counts...), for each document's likeliest phrases"""

from functools import cached_property
from typing import ClassVar

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import batch_of, coded, codes_of, compact
from improbable.arrays.top_k import ranks_in_groups
from improbable.phrases import candidates, formula, languages
from improbable.phrases.candidates import Candidates
from improbable.phrases.language_codes import AUTO
from improbable.phrases.prose import texts_of
from improbable.phrases.roles import Roles, roles_of
from improbable.phrases.schemas import COUNTS, KEYED, SHORTLISTED
from improbable.phrases.tokens import Tokens
from improbable.scoring.term_table import TermTable
from improbable.storage.schemas import PREPARED, TERM_FREQUENCIES
from jobs.base.shapes import JoinJob, Keyed


class Shortlist(JoinJob):
    INPUTS = (PREPARED,)
    SHUFFLED = KEYED
    OUTPUT = SHORTLISTED
    OPTIONS: ClassVar = {"top": 10, "language": AUTO}
    SIDE_FILES = ("term_table",)

    @cached_property
    def term_table(self) -> TermTable:
        return TermTable.load(self.options.term_table)

    def map_batch(self, batch: pa.RecordBatch) -> Keyed:
        """Every candidate counts toward df, but only those that rarity could lift to the top travel on."""
        if not len(batch):
            return Keyed()
        tokens = Tokens(texts_of(batch["title"], batch["text"]))
        language, second = languages.of_documents(tokens, self.options.language, self.term_table)
        roles = roles_of(tokens, language, second, self.term_table)
        stem_codes, stems = candidates.stems_of(tokens, roles, language)
        found = candidates.find(tokens, roles, stem_codes)

        docs = np.concatenate([tokens.docs.take(each.firsts) for each in found])
        counts = _stack([_counts_of(each, tokens, roles) for each in found])
        chosen = _likeliest(docs, counts, language.take(docs) == languages.ENGLISH, self.options.top)
        by_length = np.split(chosen, np.cumsum([len(each.tf) for each in found])[:-1])
        spelled = [candidates.commonest_spellings(a.where(b), tokens) for a, b in zip(found, by_length, strict=True)]

        tags = pa.array(languages.CODES).take(language)
        keys = [candidates.keys_of(each, tokens, tags, stem_codes, stems) for each in found]
        key_codes, keys = codes_of(pa.concat_arrays([*keys, tags]))
        rows = [
            compact(np.append(key_codes[: len(docs)][chosen], key_codes[len(docs) :]), keys),
            coded(np.append(docs[chosen], np.arange(len(batch))), batch["doc"]),
            pa.concat_arrays([*spelled, pa.repeat("", len(batch))]),
            *(np.append(counts[name][chosen], np.zeros(len(batch), np.int32)) for name in COUNTS),
        ]
        return Keyed(batch_of(TERM_FREQUENCIES, keys, np.bincount(key_codes)), batch_of(self.SHUFFLED, *rows))

    def reduce_batch(self, counts: np.ndarray, rows: pa.RecordBatch) -> pa.RecordBatch:
        key, doc, phrase, *others = rows.columns
        return batch_of(self.OUTPUT, doc, key, phrase, counts.take(codes_of(key)[0]), *others)


def _counts_of(phrases: Candidates, tokens: Tokens, roles: Roles) -> formula.Counts:
    firsts = phrases.firsts
    docs = tokens.docs.take(firsts)
    return {
        "tf": phrases.tf,
        "alone": candidates.stand_alone(phrases, roles),
        "as_name": candidates.as_name(phrases, tokens, roles),
        "as_acronym": phrases.sum_of(roles.is_acronym.take(phrases.places)),
        "as_gerund": phrases.sum_of(tokens.spellings.is_gerund.take(tokens.codes.take(phrases.lasts))),
        "first": tokens.words_before.take(firsts) - tokens.words_before.take(tokens.bounds).take(docs),
        "document_words": tokens.lengths.take(docs),
        "words": np.full(len(firsts), phrases.words),
        "letters": np.sum([tokens.spellings.letters.take(codes) for codes in phrases.parts(tokens.codes)], axis=0),
        "links": np.sum(phrases.parts(roles.is_link), axis=0),
    }


def _stack(parts: list[formula.Counts]) -> formula.Counts:
    return {name: np.concatenate([part[name] for part in parts], dtype=np.int32) for name in COUNTS}


def _likeliest(docs: np.ndarray, counts: formula.Counts, is_english: np.ndarray, top: int) -> np.ndarray:
    """A longer document has a longer list, since it repeats more of the words that every document has."""
    if not top:
        return np.ones(len(docs), bool)
    scores = np.prod(formula.own_factors(counts, is_english), axis=0)
    order = formula.best_first(docs, scores, counts)
    ranks = np.empty(len(docs), np.int64)
    ranks[order] = ranks_in_groups(docs.take(order))
    return ranks <= max(50, 5 * top) + counts["document_words"] // 100


if __name__ == "__main__":
    Shortlist.run()
