"""The report's data as scripts, which a page opened from disk may load where it may not fetch JSON."""

from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from improbable.arrays.columns import offsets_of
from improbable.storage.files import filesystem

_DECIMALS = 5


def write_script(folder: str, name: str, value: Any) -> None:
    encoded = orjson.dumps(value, _plainer, orjson.OPT_SERIALIZE_NUMPY)
    with filesystem(folder).create(f"{folder}/{name}.js") as file:
        file.write(b'improbable.receive("%s",%s);\n' % (name.encode(), encoded))


def _plainer(value: pa.RecordBatch | pa.Array) -> Any:
    """A table is an object of columns, and a column of lists is its bounds and its items."""
    if isinstance(value, pa.StructArray):
        value = pa.RecordBatch.from_struct_array(value)
    if isinstance(value, pa.RecordBatch):
        return dict(zip(value.schema.names, value.columns, strict=True))
    if isinstance(value, pa.ListArray):
        return {"bounds": offsets_of(value), "items": value.flatten()}
    if isinstance(value, pa.FloatingPointArray):
        return np.round(value.to_numpy(), _DECIMALS)
    return value.to_numpy() if isinstance(value, pa.IntegerArray) else value.to_pylist()
