"""The columns on the way to the similar documents."""

import pyarrow as pa

from improbable.storage.schemas import NAME, TERMS, TF_IDF, columns

MOST_TERMS = 10

# The leading columns of tf_idf.
POSTINGS = TF_IDF.remove(TF_IDF.get_field_index("tf_idf"))
TELLING_TERMS = columns(doc=NAME, term=pa.string(), tf=pa.int32(), df=pa.int64(), score=pa.float64())
VECTORS = columns(doc=pa.string(), terms=TERMS, weights=pa.list_(pa.float32()))
