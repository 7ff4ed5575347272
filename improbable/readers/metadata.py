"""A document's metadata as one string, so that any fields fit one column and a document with none costs nothing.

Each value is an entry, `ENTRY name VALUE text`, and a list is an entry for each of its items. The two marks are ASCII's
record and unit separators. Text before the first entry is the author, which is all that format 1 kept in this column.
"""

from collections.abc import Mapping
from datetime import date

ENTRY, VALUE = "\x1e", "\x1f"


def encode_metadata(fields: Mapping[str, object]) -> str:
    """A value is text, a number, a date or a list of those. Empty ones are left out."""
    return "".join(
        f"{ENTRY}{valid_text(name)}{VALUE}{text}"
        for name, value in fields.items()
        for item in (value if isinstance(value, list | tuple) else [value])
        if item is not None and (text := valid_text(item.isoformat() if isinstance(item, date) else str(item)).strip())
    )


def valid_text(text: str) -> str:
    """Without the marks, or the halves of characters that Arrow refuses."""
    return text.replace(ENTRY, " ").replace(VALUE, " ").encode(errors="replace").decode()
