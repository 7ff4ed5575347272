"""Finding the list of records inside the object that an API wraps round it: `{"total": 2, "issues": [...]}`."""

from typing import Any

from improbable.readers.fields import has_text
from improbable.readers.options import ReadOptions

# An empty list shows no text field, so only its name tells that this is a page with no records.
_USUAL_NAMES = {"data", "documents", "hits", "issues", "items", "messages", "records", "results", "rows", "value"}
_DEEPEST = 4


def unwrapped(wrapper: dict[str, Any], options: ReadOptions) -> list[Any] | None:
    """The items of the least nested lists that hold records with text, or None if this wraps no records."""
    level, is_empty = [wrapper], False
    for _ in range(_DEEPEST):
        named = [pair for each in level for pair in each.items()]
        lists = [value for _, value in named if isinstance(value, list)]
        if found := [items for items in lists if any(has_text(item, options) for item in items)]:
            return [item for items in found for item in items]
        is_empty = is_empty or any(value == [] and name in _USUAL_NAMES for name, value in named)
        level = [value for _, value in named if isinstance(value, dict)]
    return [] if is_empty and "id" not in wrapper else None
