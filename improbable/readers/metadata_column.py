"""Writing and reading the metadata of many documents at once. `metadata.py` gives the format."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import bytes_of, offsets_of
from improbable.readers.metadata import CUT, ENTRY, LONGEST_VALUE, VALUE, valid_text


def entries(name: str, values: pa.Array) -> pa.Array:
    """An entry for each of these strings, or nothing for one that is empty."""
    values = pc.ascii_trim_whitespace(values.cast(pa.string()).fill_null(""))
    data = bytes_of(values)[0]
    if not len(data):
        return values
    if (data >> 1 == ord(ENTRY) >> 1).any():  # The two marks differ in their last bit alone.
        values = pc.replace_substring_regex(values, f"[{ENTRY}{VALUE}]", " ")
    return pc.if_else(pc.equal(values, ""), "", pc.binary_join_element_wise(ENTRY + valid_text(name), values, VALUE))


def shortened(values: pa.Array) -> pa.Array:
    if (pc.max(pc.binary_length(values)).as_py() or 0) <= LONGEST_VALUE:
        return values
    cut = pc.binary_join_element_wise(pc.utf8_slice_codeunits(values, 0, LONGEST_VALUE), CUT, "")
    return pc.if_else(pc.greater(pc.utf8_length(values), LONGEST_VALUE), cut, values)


def field_values(metadata: pa.Array, name: str) -> pa.ListArray:
    """Each document's values under exactly this name: none, one, or a list's several."""
    if name == "author":
        bare = f"^([^{ENTRY}])"
        metadata = pc.replace_substring_regex(metadata, bare, rf"{ENTRY}author{VALUE}\1", max_replacements=1)
    pieces = pc.split_pattern(metadata, f"{ENTRY}{name}{VALUE}")
    is_value = np.ones(len(pieces.values), bool)
    is_value[offsets_of(pieces)[:-1]] = False
    values = pc.list_element(pc.split_pattern(pieces.values.filter(is_value), ENTRY, max_splits=1), 0)
    return pa.ListArray.from_arrays(offsets_of(pieces) - np.arange(len(metadata) + 1, dtype=np.int32), values)


def field_text(metadata: pa.Array, name: str) -> pa.Array:
    """One field as it is shown: a list's items are joined by commas."""
    return pc.binary_join(field_values(metadata, name), ", ")
