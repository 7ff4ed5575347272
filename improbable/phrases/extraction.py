"""From a batch of prepared documents to their candidate phrases, counted. Every task about phrases starts here."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from improbable.arrays.columns import mask_of
from improbable.arrays.encoded import concat_encoded, encoded_batch
from improbable.phrases import clauses, languages, reuse, sections
from improbable.phrases.clauses import Clauses
from improbable.phrases.counts import count_candidates
from improbable.phrases.keys import Stems
from improbable.phrases.language_codes import AUTO
from improbable.phrases.languages import Detected
from improbable.phrases.options import PhraseOptions
from improbable.phrases.prose import prose_of
from improbable.phrases.roles import roles_of
from improbable.phrases.schemas import CANDIDATES, WHOLE_COUNTS
from improbable.phrases.tokens import Tokens
from improbable.runtime.parallel import in_threads
from improbable.scoring.term_table import TermTable


class _Found(NamedTuple):
    # A row for each candidate. The rest have an entry for each document.
    rows: pa.RecordBatch
    lengths: np.ndarray
    clauses: list[pa.Array]
    evidence: list[pa.Array]


def candidates_of(documents: pa.RecordBatch, options: PhraseOptions) -> pa.RecordBatch:
    """`documents` has a row or more, with `doc`, `title`, `text` and `terms`. Gives CANDIDATES, in few bits."""
    runs = sections.runs_by_length(documents["text"])
    return concat_encoded([_candidates(documents[run], is_long, options) for run, is_long in runs])


def updated(earlier: pa.RecordBatch, drift: float, documents: pa.RecordBatch, options: PhraseOptions) -> pa.RecordBatch:
    """The same, from their candidates in an earlier corpus. Only the stale documents, which are some, are searched."""
    stale = reuse.is_stale(earlier, drift, options.common_terms)
    both = concat_encoded([reuse.still_valid(earlier, stale, drift), candidates_of(documents.filter(stale), options)])
    return both.take(np.argsort(np.argsort(stale, kind="stable")))


def languages_of(documents: pa.RecordBatch, common_terms: TermTable) -> pa.Array:
    """As `candidates_of` would find them."""
    found = []
    for run, is_long in sections.runs_by_length(documents["text"]):
        tokens = _telling_tokens(prose_of(documents[run]), is_long)
        found.append(languages.of_documents(tokens, AUTO, common_terms).first)
    return pa.array(languages.CODES).take(np.concatenate(found))


def _telling_tokens(prose: sections.Prose, is_long: bool) -> Tokens:
    """Those by which the language is told: all of them, unless the document is long."""
    return Tokens(*(sections.as_document(sections.excerpts_of(prose[0])) if is_long else prose))


def _candidates(documents: pa.RecordBatch, is_long: bool, options: PhraseOptions) -> pa.RecordBatch:
    tokens = _telling_tokens(prose := prose_of(documents), is_long)
    detected = languages.of_documents(tokens, options.language, options.common_terms)
    if is_long:
        pieces = sections.sections_of(prose[0])
        del prose, tokens
        found = _in_sections(pieces, detected, options)
    else:
        del prose
        found = _in_tokens(tokens, detected, options)
    whole = found.rows.select(["doc", *WHOLE_COUNTS]).take(np.flatnonzero(mask_of(found.rows["is_whole"])))
    of_every = "key", "key_hash", "tokens", "tf", "first_clause", "final_clause", "is_whole"
    return encoded_batch(
        CANDIDATES,
        documents["doc"],
        pa.array(languages.CODES).take(detected.first),
        found.lengths,
        *_lists(found.rows, len(documents), *of_every),
        *_lists(whole, len(documents), *WHOLE_COUNTS),
        *found.clauses,
        pa.array(detected.margin),
        *found.evidence,
    )


def _in_tokens(tokens: Tokens, detected: Detected, options: PhraseOptions) -> _Found:
    roles, listed = roles_of(tokens, detected.first, detected.second, options), Clauses(tokens)
    columns, evidence = listed.columns(), reuse.evidence(tokens, detected.first, options.common_terms)
    rows = count_candidates(tokens, roles, Stems(tokens, roles.is_content, detected.first), listed)
    return _Found(rows, tokens.lengths, columns, evidence)


def _in_sections(pieces: list[np.ndarray], detected: Detected, options: PhraseOptions) -> _Found:
    """It empties `pieces`, so that the text is freed before the counts are merged."""

    def search(text: sections.Prose) -> tuple[Any, ...]:
        rows, *others = _in_tokens(Tokens(*text), detected, options)
        return sections.in_buckets(rows), *others

    texts = (sections.as_document(pieces.pop(0)) for _ in range(len(pieces)))
    buckets, words, listed, evidence = zip(*in_threads(search, texts, sections.AT_ONCE), strict=True)
    rows = sections.merged(buckets, np.concatenate(words))
    return _Found(rows, np.sum(words, axis=0), clauses.of_sections(listed), reuse.of_sections(evidence))


def _lists(rows: pa.RecordBatch, documents: int, *names: str) -> list[pa.ListArray]:
    bounds = np.searchsorted(rows["doc"].to_numpy(), np.arange(documents + 1)).astype(np.int32)
    return [pa.ListArray.from_arrays(bounds, rows[name]) for name in names]
