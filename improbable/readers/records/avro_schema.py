"""A writer's schema, adjusted so that fastavro reads all that Java does, and no slower than it must."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from fastavro.read import LOGICAL_READERS

_LENIENT = "lenient "


def lenient_schema(text: bytes) -> Any:
    """Defaults serve only readers with another schema, so a mistyped one does no harm."""

    def adjust(part: dict[str, Any]) -> dict[str, Any]:
        part.pop("default", None)
        if isinstance(part.get("logicalType"), str):
            part["logicalType"] = _LENIENT + part["logicalType"]
        return part

    return json.loads(text, object_hook=adjust)


def fields_of(kind: Any) -> list[dict[str, Any]]:
    """Those of a record, or of the records in a union: Pig and others write a union of null and the record."""
    branches = kind if isinstance(kind, list) else [kind]
    return [field for branch in branches if isinstance(branch, dict) for field in branch.get("fields", [])]


def undecoded(kind: Any) -> Any:
    """Strings are laid out as bytes are, and Arrow wants them in UTF-8, so Python need not decode them."""
    if isinstance(kind, list):
        return [undecoded(branch) for branch in kind]
    is_string = kind == "string" or (isinstance(kind, dict) and kind["type"] == "string")
    return "bytes" if is_string else kind


def _or_as_written(convert: Callable[..., Any], value: Any, *schemas: Any) -> Any:
    """`Long.MAX_VALUE` is a usual way to say "never", and is past Python's last date."""
    try:
        return convert(value, *schemas)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return value


# Under names of their own, so that other users of fastavro in this process see no change.
LOGICAL_READERS.update(
    {name.replace("-", "-" + _LENIENT, 1): partial(_or_as_written, read) for name, read in LOGICAL_READERS.items()}
)
