"""The columns of the key-phrase jobs. docs/key-phrases.md defines each."""

import pyarrow as pa

from improbable.phrases.formula import FACTORS
from improbable.storage.schemas import KEY_PHRASES, NAME, columns

COUNTS = ("tf", "alone", "as_name", "as_acronym", "as_gerund", "first", "document_words", "words", "letters", "links")
_COUNTS = dict.fromkeys(COUNTS, pa.int32())

# A key is a language and stems. Each document also has a row of no words, keyed by its language alone,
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
