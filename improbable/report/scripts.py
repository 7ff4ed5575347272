"""The report's data as scripts, which a page opened from disk may load where it may not fetch JSON."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from improbable.arrays.columns import offsets_of
from improbable.storage.files import filesystem

_SCALE = 100_000


def write_script(folder: str, name: str, value: Any) -> None:
    with filesystem(folder).create(f"{folder}/{name}.js") as file:
        file.write(b'improbable.receive("%s",%s);\n' % (name.encode(), _encode(value)))


def _encode(value: Any) -> bytes:
    """JSON, with a table as an object of columns, and a column of lists as its bounds and its items."""
    if isinstance(value, np.ndarray):
        value = pa.array(value)
    if isinstance(value, pa.StructArray):
        value = pa.RecordBatch.from_struct_array(value)
    if isinstance(value, pa.RecordBatch):
        value = dict(zip(value.schema.names, value.columns, strict=True))
    if isinstance(value, pa.ListArray):
        value = {"bounds": offsets_of(value), "items": value.flatten()}
    if isinstance(value, pa.FloatingPointArray):
        # Integers are several times quicker to write.
        value = {"scale": _SCALE, "scaled": np.rint(value.to_numpy() * _SCALE).astype(np.int64)}
    if isinstance(value, Mapping):
        return b"{%s}" % b",".join(b'"%s":%s' % (name.encode(), _encode(each)) for name, each in value.items())
    if isinstance(value, pa.IntegerArray):
        whole = pa.ListArray.from_arrays([0, len(value)], value.cast(pa.string()))
        return b"[%s]" % pc.binary_join(whole, ",").cast(pa.binary())[0].as_py()
    plain = value.to_pylist() if isinstance(value, pa.Array) else value
    # A path that is not UTF-8 holds lone surrogates, which JavaScript reads as escapes.
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
