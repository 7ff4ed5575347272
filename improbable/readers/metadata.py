"""A document's metadata as one string, so that any fields fit one column and a document with none costs nothing.

Each value is an entry, `ENTRY name VALUE text`, and a list is an entry for each of its items. The two marks are ASCII's
record and unit separators. Text before the first entry is the author, which is all that format 1 kept in this column.

A plain name is a field that the file or its path states, or the author. A record's other fields are kept too, so that
asking for one later reads nothing again: flat columns under `COLUMN` and their name, and the rest as JSON under `JSON`.
"""

import re
from collections.abc import Mapping
from datetime import date
from urllib.parse import unquote

ENTRY, VALUE = "\x1e", "\x1f"
COLUMN, JSON = ".", "{}"

# A longer value is cut, and ends in `CUT`.
LONGEST_VALUE, CUT = 1000, "…"

_PARTITION = re.compile(r"(?:^|(?<=/))([^/=]+)=([^/]*)/")


def encode_metadata(fields: Mapping[str, object]) -> str:
    """A value is text, a number, a date or a list of those. Empty ones are left out."""
    return "".join(
        f"{ENTRY}{valid_text(name).casefold()}{VALUE}{text}"
        for name, value in fields.items()
        for item in (value if isinstance(value, list | tuple) else [value])
        if item is not None and (text := valid_text(item.isoformat() if isinstance(item, date) else str(item)).strip())
    )


def valid_text(text: str) -> str:
    """Without the marks, or the halves of characters that Arrow refuses."""
    if text.isprintable():
        return text
    return text.replace(ENTRY, " ").replace(VALUE, " ").encode(errors="replace").decode()


def partition_columns(path: str) -> dict[str, str]:
    """The fields that Hive and Spark move out of the records and into folder names: `country=NO/part-0.parquet`."""
    found = ((unquote(name), unquote(value)) for name, value in _PARTITION.findall(path))
    return {name: "" if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in found}
