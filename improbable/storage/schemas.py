"""Each stage's columns, declared once: both engines' readers and writers follow from these."""

import pyarrow as pa

# Strings that repeat travel as integer codes into a batch's own dictionary.
NAME = pa.dictionary(pa.int32(), pa.string())
# Among a document's terms, the empty string marks the end of a line, the last line's too.
TERMS = pa.list_(NAME)
TRIGRAM = pa.list_(NAME, 3)


def columns(**types: pa.DataType) -> pa.Schema:
    return pa.schema(types)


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
LEAST_FREQUENT_TRIGRAMS = columns(doc=NAME, rank=pa.int32(), log_p=pa.float64(), trigram=TRIGRAM)
DOCUMENT_COUNT = columns(documents=pa.int64())
TF_IDF = columns(term=NAME, doc=NAME, tf=pa.int32(), df=pa.int64(), tf_idf=pa.float64())
KEY_PHRASES = columns(doc=NAME, rank=pa.int32(), score=pa.float64(), phrase=pa.string())

STAGES = {
    "prepare_files": PREPARED,
    "term_frequencies": TERM_FREQUENCIES,
    "total_num_terms": TOTAL_NUM_TERMS,
    "trigrams": TRIGRAMS,
    "exploded_trigrams": EXPLODED_TRIGRAMS,
    "trigram_mle_frequencies": TRIGRAM_MLE_FREQUENCIES,
    "trigram_frequency_sum": TRIGRAM_FREQUENCY_SUM,
    "least_frequent_trigrams": LEAST_FREQUENT_TRIGRAMS,
    "document_count": DOCUMENT_COUNT,
    "tf_idf": TF_IDF,
    "key_phrases": KEY_PHRASES,
}
