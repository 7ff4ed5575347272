"""The columns of the stored candidates and of the key-phrase jobs. docs/key-phrases.md defines each."""

import pyarrow as pa

from improbable.phrases.formula import FACTORS
from improbable.storage.schemas import KEY_PHRASES, NAME, columns

COUNTS = ("tf", "alone", "as_name", "as_acronym", "as_gerund", "first", "document_words", "words", "letters", "links")
_COUNTS = dict.fromkeys(COUNTS, pa.int32())

# The counts that only key phrases use, and only of whole phrases.
WHOLE_COUNTS = tuple(name for name in COUNTS if name not in ("tf", "document_words"))
_NUMBERS = pa.list_(pa.int32())

# A row for each document. The lists from `key` to `is_whole` have an entry for each of its candidates.
CANDIDATES = columns(
    doc=pa.string(),
    language=pa.string(),
    document_words=pa.int32(),
    # A key is a language and stems.
    key=pa.list_(NAME),
    key_hash=pa.list_(pa.uint32()),
    # The phrase as it is most often written. Few are ever shown, so they are left for `phrases_at` to join.
    tokens=pa.list_(pa.list_(NAME)),
    tf=_NUMBERS,
    # Where in `clauses` its first and its final occurrence lie.
    first_clause=_NUMBERS,
    final_clause=_NUMBERS,
    is_whole=pa.list_(pa.bool_()),
    **dict.fromkeys(WHOLE_COUNTS, _NUMBERS),
    # See clauses.py.
    clauses=pa.list_(pa.uint64()),
    clause_words=_NUMBERS,
    heading_clauses=pa.int32(),
    # See reuse.py.
    language_margin=pa.float64(),
    common_terms=pa.list_(pa.string()),
    rare_terms=pa.list_(pa.string()),
)


def of_candidates(*names: str) -> pa.Schema:
    return pa.schema(map(CANDIDATES.field, names))


# Each document also has a row of no words, keyed by its language alone,
# whose df is the number of documents in that language.
KEYED = columns(key=NAME, doc=NAME, phrase=pa.string(), **_COUNTS)
SHORTLISTED = columns(doc=NAME, key=NAME, phrase=pa.string(), df=pa.int64(), **_COUNTS)
# The published columns, and then the arithmetic that `improbable explain` shows.
EXPLAINED_PHRASES = columns(
    **dict(zip(KEY_PHRASES.names, KEY_PHRASES.types, strict=True)),
    **dict.fromkeys(FACTORS, pa.float64()),
    language=pa.string(),
    documents=pa.int64(),
    df=pa.int64(),
    **_COUNTS,
)
# What queries read. Folders in format 1 have no `key`.
QUERIED_PHRASES = EXPLAINED_PHRASES.remove(EXPLAINED_PHRASES.get_field_index("key"))
