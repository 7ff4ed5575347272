"""Each document's groups and weights, stored beside its candidates: a small file for each part of those.

A mapper reads only the file for its own batch, so no process holds a table of all the documents.
"""

import hashlib

import pyarrow as pa

from improbable.distinctive.schemas import MEMBERSHIPS
from improbable.storage.parts import ARROW_SUFFIX, read_part


def path_for(folder: str, docs: pa.Array) -> str:
    """Named for the part's first document, which is all that a mapper knows of where its batch came from."""
    return f"{folder}/{hashlib.sha256(docs[0].as_py().encode()).hexdigest()[:32]}{ARROW_SUFFIX}"


def read(folder: str, docs: pa.Array) -> pa.RecordBatch:
    (memberships,) = read_part(path_for(folder, docs), MEMBERSHIPS)
    return memberships
