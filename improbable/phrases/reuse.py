"""Whether candidates that were found in an earlier corpus are those that would be found now.

The rest of the corpus bears on a document's candidates in two ways. It has a vote on the document's language. And
where the language has no stop list, the corpus's common words stand in for one. A part records how it rested on both.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import mask_of, offsets_of
from improbable.phrases.formula import BOOK
from improbable.phrases.language_codes import UNLISTED
from improbable.phrases.roles import LONGEST_COMMON, is_common_in_corpus, rests_on_corpus
from improbable.phrases.schemas import of_candidates
from improbable.phrases.tokens import Tokens
from improbable.scoring.term_table import TermTable

EVIDENCE = of_candidates("doc", "language", "document_words", "language_margin", "common_terms", "rare_terms")
_ROUNDING = 1e-9


def evidence(tokens: Tokens, languages: np.ndarray, table: TermTable) -> list[pa.Array]:
    """The common terms and the rare terms of EVIDENCE. The first row lists them for the whole batch."""
    unlisted = np.flatnonzero(rests_on_corpus(tokens, languages))
    terms = tokens.spellings.terms
    is_used = np.bincount(tokens.at(unlisted, tokens.spellings.term_codes), minlength=len(terms)) > 0
    terms = terms.filter(is_used)
    terms = terms.filter(pc.utf8_length(terms).to_numpy() <= LONGEST_COMMON)
    is_common, rows = is_common_in_corpus(terms, table), np.arange(len(tokens.bounds), dtype=np.int32)
    kinds = (terms.filter(is_common), terms.filter(~is_common))
    return [pa.ListArray.from_arrays(rows.clip(0, 1) * len(each), each) for each in kinds]


def of_sections(sections: Sequence[list[pa.Array]]) -> list[pa.Array]:
    """The same for one document, from its sections'."""
    kinds = (pa.concat_arrays(each).flatten() for each in zip(*sections, strict=True))
    return [pa.ListArray.from_arrays([0, len(each)], each) for each in kinds]


def is_stale(part: pa.RecordBatch, drift: float, table: TermTable) -> np.ndarray:
    """For each document. `drift` is the most that any language's share of the corpus has moved since the part was made.

    Those that rest on the corpus's common words share their evidence. They, and the rows that list it, are stale
    whenever any document is.
    """
    may_differ = (part["language_margin"].to_numpy() <= drift + _ROUNDING) & (drift > 0)
    lists = part["common_terms"], part["rare_terms"]
    common, rare = (is_common_in_corpus(each.flatten(), table) for each in lists)
    if may_differ.any() or rare.any() or not common.all():
        may_differ |= mask_of(pc.equal(part["language"], UNLISTED)) & (part["document_words"].to_numpy() <= BOOK)
        may_differ |= np.diff(offsets_of(lists[0]) + offsets_of(lists[1])) > 0
    return may_differ


def still_valid(part: pa.RecordBatch, stale: np.ndarray, drift: float) -> pa.RecordBatch:
    """The other documents' rows, with the margins that are left to them."""
    kept = part.filter(~stale)
    margins = pc.subtract(kept["language_margin"], drift)
    return kept.set_column(kept.schema.get_field_index("language_margin"), "language_margin", margins)
