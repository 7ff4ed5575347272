"""Finding a document's fields among a record's, and turning their values to text."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from improbable.readers.limits import Refusal
from improbable.readers.options import ReadOptions

_LISTED_FIELDS = 30

# Python's `surrogateescape` marks each byte that it cannot decode with one of these.
_UNDECODED = re.compile("[\udc80-\udcff]")
_HALF_PAIR = re.compile("[\ud800-\udfff]")

BAD_BYTES = "it holds bytes that are not valid in the file's encoding; mend them, or name the encoding with --encoding"


class Fields(NamedTuple):
    """The file's own name for each field, or None where it has none."""

    id: str | None
    title: str | None
    author: str | None
    text: str | None


def fold(name: str) -> str:
    return name.strip().casefold()


def match_fields(names: Iterable[str], options: ReadOptions) -> Fields:
    """An exact match wins; failing that, the first that differs only in case or surrounding blanks."""
    names = list(names)

    def find(wanted: str) -> str | None:
        if not wanted:
            return None
        return wanted if wanted in names else next((name for name in names if fold(name) == fold(wanted)), None)

    title, text = find(options.title_field), find(options.text_field)
    # With `--text-field title`, the titles must not be counted twice.
    return Fields(find(options.id_field), None if title == text else title, find(options.author_field), text)


def require_fields(names: list[str], options: ReadOptions) -> Fields:
    fields = match_fields(names, options)
    if fields.text is None:
        raise no_text_field(names, options)
    return fields


def no_text_field(names: list[str], options: ReadOptions) -> Refusal:
    listed = ", ".join(repr(name[:60]) for name in names[:_LISTED_FIELDS]) or "none"
    more = f" and {len(names) - _LISTED_FIELDS} more" if len(names) > _LISTED_FIELDS else ""
    return Refusal(
        f"it has no field {options.text_field!r}; its fields are {listed}{more}; name the right one with --text-field"
    )


def as_text(value: object, field: str) -> str:
    """Any value of one of the `Fields`, as valid Unicode."""
    match value:
        case None:
            return ""
        case bytes():
            return as_text(value.decode(errors="surrogateescape"), field)
        case str():
            if _UNDECODED.search(value):
                raise Refusal(BAD_BYTES)
            return _HALF_PAIR.sub("\ufffd", value)  # JSON from programs that cut an emoji in two.
        case bool():
            return str(value).lower()
        case float():  # A data frame turns whole numbers to floats, and gaps to NaN, when a column has gaps.
            return "" if math.isnan(value) else str(value).removesuffix(".0")
        case list() | tuple():
            return ("\n" if field == "text" else ", ").join(as_text(part, field) for part in value)
        case dict() if field == "author":  # It is only shown, so its shape is no reason to refuse a document.
            return as_text([part for part in value.values() if part], field)
        case dict() if field == "id" and len(value) == 1:  # MongoDB exports {"$oid": ...}.
            return as_text(next(iter(value.values())), field)
        case dict():
            raise Refusal(f"its {field} is a nested record, not text; flatten it, or name another with --{field}-field")
    return str(value)
