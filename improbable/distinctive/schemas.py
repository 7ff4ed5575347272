"""The columns on the way to the distinctive phrases. docs/distinctive-phrases.md defines each.

A `weighted_` figure is the one that it is named for, with copies and letterhead discounted.
"""

import pyarrow as pa

from improbable.storage.schemas import NAME, STAGES, columns

_WHOLE, _REAL, _TEXT = pa.int64(), pa.float64(), pa.string()

CLAUSES = columns(key=NAME, doc=NAME, words=pa.int32(), is_heading=pa.bool_())
# `weight` is the share of the document that is its own. The lists have an entry for each of its listed clauses: what
# an occurrence there counts for, and how many documents that are not copies of this one have the clause too.
_WEIGHTS = {"weight": _REAL, "clause_weights": pa.list_(pa.float32()), "clause_documents": pa.list_(pa.float32())}
REPEATS = columns(doc=_TEXT, **_WEIGHTS)
MEMBERSHIPS = columns(doc=_TEXT, groups=pa.list_(_TEXT), terms=_WHOLE, **_WEIGHTS)

# A subcorpus is the documents of one group that are in one language.
SIZES = {"size": _WHOLE, "group_documents": _WHOLE, "weighted_size": _REAL, "weighted_group_documents": _REAL}
SUMS = {"count": _WHOLE, "documents": _WHOLE, "weighted_count": _REAL, "weighted_documents": _REAL}


def of_others(figures: dict[str, pa.DataType]) -> dict[str, pa.DataType]:
    return {f"other_{name}": kind for name, kind in figures.items()}


GROUP_NAMES = columns(group=_TEXT)
SUBCORPORA = columns(group=_TEXT, language=_TEXT, **SIZES, **of_others(SIZES))
# A phrase's sums over some of a subcorpus. `most` is the largest weighted count in one document, and `phrase` is spelt
# as it is there. A document in several groups is in several rows, of which only one is `in_total`.
PHRASE_COUNTS = columns(
    key=_TEXT,
    subcorpus=pa.int32(),
    in_total=pa.bool_(),
    phrase=_TEXT,
    most=_REAL,
    **SUMS | {"count": pa.int32(), "documents": pa.int32()},
)
_FIGURES = {"most": _REAL, **SUMS, **of_others(SUMS), **SIZES, **of_others(SIZES)}
SCORED = columns(group=_TEXT, score=_REAL, phrase=_TEXT, key=_TEXT, language=_TEXT, **_FIGURES)
# The published columns, and then those that `improbable explain` and the report use.
_PUBLISHED = STAGES["distinctive_phrases"]
EXPLAINED = pa.schema([*_PUBLISHED, *(each for each in SCORED if each.name not in _PUBLISHED.names)])
