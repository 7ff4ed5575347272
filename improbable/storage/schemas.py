"""Each stage's columns, declared once: both engines' readers and writers follow from these."""

import re
from collections.abc import Mapping

import pyarrow as pa

from improbable.results import RESULTS

# Strings that repeat travel as integer codes into a batch's own dictionary.
NAME = pa.dictionary(pa.int32(), pa.string())
# Among a document's terms, the empty string marks the end of a line, the last line's too.
TERMS = pa.list_(NAME)
TRIGRAM = pa.list_(NAME, 3)


def columns(**types: pa.DataType) -> pa.Schema:
    return pa.schema(types)


def schema_of(types: Mapping[str, str]) -> pa.Schema:
    """From the names that declarations and receipts give to types."""
    return pa.schema({name: _type_called(kind) for name, kind in types.items()})


def types_of(schema: pa.Schema) -> dict[str, str]:
    return {each.name: _name_of(each.type) for each in schema}


def _type_called(name: str) -> pa.DataType:
    if items := re.fullmatch(r"(.+)\[(\d*)\]", name):
        return pa.list_(_type_called(items[1]), int(items[2] or -1))
    return NAME if name == "name" else pa.type_for_alias(name)


def _name_of(kind: pa.DataType) -> str:
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return f"{_name_of(kind.value_type)}[{getattr(kind, 'list_size', '')}]"
    return "name" if kind == NAME else str(kind)


DOCUMENT_IDS = columns(doc=pa.string())
PLACES = columns(doc=pa.string(), file=pa.string(), record=pa.int64())
DOCUMENT_TERMS = columns(doc=pa.string(), terms=TERMS)
PREPARED = columns(
    doc=pa.string(),
    terms=TERMS,
    title=pa.string(),
    metadata=pa.string(),
    file=pa.string(),
    record=pa.int64(),
    text=pa.large_string(),
)
TERM_FREQUENCIES = columns(term=pa.string(), count=pa.int64())
TOTAL_NUM_TERMS = columns(total=pa.int64())
TRIGRAMS = columns(doc=NAME, trigram=TRIGRAM)
EXPLODED_TRIGRAMS = columns(term=NAME, doc=NAME, trigram=TRIGRAM)
TRIGRAM_MLE_FREQUENCIES = columns(doc=NAME, trigram=TRIGRAM, log_p=pa.float64(), count=pa.int64())
TRIGRAM_FREQUENCY_SUM = columns(doc=NAME, trigram=TRIGRAM, log_p=pa.float64(), counts=pa.list_(pa.int64(), 3))
DOCUMENT_COUNT = columns(documents=pa.int64())

STAGES = {
    "prepare_files": PREPARED,
    "term_frequencies": TERM_FREQUENCIES,
    "total_num_terms": TOTAL_NUM_TERMS,
    "trigrams": TRIGRAMS,
    "exploded_trigrams": EXPLODED_TRIGRAMS,
    "trigram_mle_frequencies": TRIGRAM_MLE_FREQUENCIES,
    "trigram_frequency_sum": TRIGRAM_FREQUENCY_SUM,
    "document_count": DOCUMENT_COUNT,
    **{stage: schema_of(declared.columns) for stage, declared in RESULTS.items()},
}
LEAST_FREQUENT_TRIGRAMS = STAGES["least_frequent_trigrams"]
TF_IDF = STAGES["tf_idf"]
KEY_PHRASES = STAGES["key_phrases"]
