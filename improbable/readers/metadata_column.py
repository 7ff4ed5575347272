"""Writing and reading the metadata of many documents at once. `metadata.py` gives the format."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.readers.metadata import ENTRY, VALUE, valid_text


def entries(name: str, values: pa.Array) -> pa.Array:
    """An entry for each of these strings, or nothing for one that is empty."""
    values = pc.replace_substring_regex(values.cast(pa.string()), f"[{ENTRY}{VALUE}]", " ")
    return pc.if_else(pc.equal(values, ""), "", pc.binary_join_element_wise(ENTRY + valid_text(name), values, VALUE))


def field_values(metadata: pa.Array, name: str) -> pa.ListArray:
    """Each document's values of one field: none, one, or a list's several."""
    if name == "author":
        metadata = pc.replace_substring_regex(
            metadata, f"^([^{ENTRY}])", rf"{ENTRY}author{VALUE}\1", max_replacements=1
        )
    pieces = pc.split_pattern(metadata, f"{ENTRY}{name}{VALUE}")
    is_value = np.ones(len(pieces.values), bool)
    is_value[pieces.offsets.to_numpy()[:-1]] = False
    values = pc.extract_regex(pieces.values.filter(is_value), f"^(?P<value>[^{ENTRY}]*)").field(0)
    return pa.ListArray.from_arrays(pieces.offsets.to_numpy() - np.arange(len(metadata) + 1, dtype=np.int32), values)


def field_text(metadata: pa.Array, name: str) -> pa.Array:
    """One field as it is shown: a list's items are joined by commas."""
    return pc.binary_join(field_values(metadata, name), ", ")
