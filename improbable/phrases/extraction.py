"""From a batch of prepared documents to their candidate phrases, counted. Every task about phrases starts here."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa

from improbable.arrays.encoded import encoded_batch, narrowed
from improbable.phrases import candidates, languages, reuse
from improbable.phrases.candidates import Candidates
from improbable.phrases.clauses import Clauses
from improbable.phrases.formula import Counts
from improbable.phrases.options import PhraseOptions
from improbable.phrases.prose import prose_of
from improbable.phrases.roles import Roles, roles_of
from improbable.phrases.schemas import CANDIDATES, WHOLE_COUNTS
from improbable.phrases.tokens import Tokens


def candidates_of(documents: pa.RecordBatch, options: PhraseOptions) -> pa.RecordBatch:
    """`documents` has a row or more, with `doc`, `title`, `text` and `terms`. Gives CANDIDATES, in few bits."""
    tokens = Tokens(*prose_of(documents))
    detected = languages.of_documents(tokens, options.language, options.common_terms)
    roles = roles_of(tokens, detected.first, detected.second, options)
    stems = candidates.stems_of(tokens, roles, detected.first)
    found, clauses = candidates.find(tokens, roles, stems.of_token, detected.first), Clauses(tokens)
    every, whole = [each for each, _ in found], [each.where(is_whole) for each, is_whole in found]
    of_every, of_whole = _by_document(every, tokens), _by_document(whole, tokens)

    counts = [_counts(each, tokens, roles) for each in whole]
    return encoded_batch(
        CANDIDATES,
        documents["doc"],
        pa.array(languages.CODES).take(detected.first),
        tokens.lengths,
        of_every(candidates.keys_of(every, tokens, detected.first, stems)),
        of_every(pa.concat_arrays([candidates.commonest_spellings(each, tokens) for each in every])),
        of_every(_joined([each.tf for each in every])),
        of_every(_joined([clauses.at(each.firsts) for each in every])),
        of_every(_joined([clauses.at(each.finals) for each in every])),
        of_every(pa.array(np.concatenate([is_whole for _, is_whole in found]))),
        *(of_whole(_joined([each[name] for each in counts])) for name in WHOLE_COUNTS),
        *clauses.columns(),
        *reuse.evidence(tokens, detected, options.common_terms),
    )


def _by_document(by_length: list[Candidates], tokens: Tokens) -> Callable[[pa.Array], pa.ListArray]:
    """From a value for each of these candidates to a list for each document."""
    docs = np.concatenate([tokens.docs.take(each.firsts) for each in by_length])
    order = pa.array(np.argsort(narrowed(docs), kind="stable"))
    bounds = np.append(0, np.cumsum(np.bincount(docs, minlength=len(tokens.lengths))))
    lists = partial(pa.ListArray.from_arrays, bounds.astype(np.int32))
    return lambda values: lists(values.take(order))


def _joined(numbers: list[np.ndarray]) -> pa.Array:
    return pa.array(narrowed(np.concatenate(numbers)))


def _counts(phrases: Candidates, tokens: Tokens, roles: Roles) -> Counts:
    firsts = phrases.firsts
    return {
        "alone": candidates.stand_alone(phrases, roles),
        "as_name": candidates.as_name(phrases, tokens, roles),
        "as_acronym": phrases.count(roles.is_acronym.take(phrases.places)),
        "as_gerund": phrases.count(tokens.at(phrases.lasts, tokens.spellings.is_gerund)),
        "first": tokens.words_before.take(firsts) - tokens.words_before.take(tokens.bounds).take(tokens.docs[firsts]),
        "words": np.full(len(firsts), phrases.words),
        "letters": sum(tokens.spellings.weighted_letters.take(codes) for codes in phrases.parts(tokens.codes)),
        "links": np.sum(phrases.parts(roles.is_link), axis=0),
    }
