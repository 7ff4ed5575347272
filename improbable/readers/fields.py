"""Finding a document's fields among a record's, by name or dotted path, and turning their values to text."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from improbable.readers.limits import Refusal
from improbable.readers.options import ReadOptions

_LISTED_FIELDS = 30
_LISTED_DEPTH = 3

# Python's `surrogateescape` marks each byte that it cannot decode with one of these.
_UNDECODED = re.compile("[\udc80-\udcff]")
_HALF_PAIR = re.compile("[\ud800-\udfff]")

BAD_BYTES = "it holds bytes that are not valid in the file's encoding; mend them, or name the encoding with --encoding"


class Place(NamedTuple):
    """Where a path leads: to the field of this name, and then along the rest of the path, if there is more."""

    path: str
    name: str
    below: str = ""


class Fields(NamedTuple):
    """The places of those that a file has."""

    id: Place | None
    title: Place | None
    author: Place | None
    texts: list[Place]

    def places(self) -> list[Place]:
        return [place for place in (self.id, self.title, self.author, *self.texts) if place]


def fold(name: str) -> str:
    return name.strip().casefold()


def split_names(names: str) -> list[str]:
    """Those of an option that lists several, with commas."""
    return list(dict.fromkeys(filter(None, map(str.strip, names.split(",")))))


def locate(names: Collection[str], path: str) -> Place | None:
    """A name may hold dots too, so the longest wins. Exact beats one that differs in case or surrounding blanks."""
    head = path
    while head:
        name = head if head in names else next((name for name in names if fold(name) == fold(head)), None)
        if name is not None:
            return Place(path, name, path[len(head) + 1 :])
        head = head.rpartition(".")[0]
    return None


def follow(value: Any, path: str, remove: bool = False) -> Any:
    """What lies along a path, or None. In a list, a number picks an item, and a name is followed in every item."""
    if not path:
        return value
    name, _, below = path.partition(".")
    if isinstance(value, dict):
        if name not in value or (below and path in value):
            if not (place := locate(value, path)):
                return None
            _, name, below = place
        if remove and not below:
            return value.pop(name)
        return follow(value[name], below, remove)
    if not isinstance(value, list):
        return None
    if name.isdecimal():
        return follow(value[int(name)], below, remove) if int(name) < len(value) else None
    return [found for item in value if (found := follow(item, path, remove)) is not None] or None


def match_fields(names: Collection[str], options: ReadOptions) -> Fields:
    whole = locate(names, options.text_field)  # A column's own name may hold a comma.
    paths = [options.text_field] if whole and not whole.below else split_names(options.text_field)
    texts = [place for path in paths if (place := locate(names, path))]
    title = locate(names, options.title_field)
    # With `--text-field title`, the titles must not be counted twice.
    title = None if title and title[1:] in [text[1:] for text in texts] else title
    return Fields(locate(names, options.id_field), title, locate(names, options.author_field), texts)


def has_text(record: object, options: ReadOptions) -> bool:
    places = match_fields(record, options).texts if isinstance(record, dict) else []
    return any(not place.below or follow(record, place.path) is not None for place in places)


def require_fields(names: list[str], options: ReadOptions) -> Fields:
    fields = match_fields(names, options)
    if not fields.texts:
        raise no_text_field(names, options)
    return fields


def no_text_field(names: Iterable[str], options: ReadOptions) -> Refusal:
    listed = list_names(names)
    return Refusal(
        f"it has no field {options.text_field!r}; its fields are {listed}; "
        "name the right one with --text-field, or leave the file out with --exclude"
    )


def list_names(names: Iterable[str]) -> str:
    names = list(dict.fromkeys(names))
    listed = ", ".join(repr(name[:60]) for name in names[:_LISTED_FIELDS]) or "none"
    return f"{listed} and {len(names) - _LISTED_FIELDS} more" if len(names) > _LISTED_FIELDS else listed


def paths_in(record: dict[str, Any], depth: int = _LISTED_DEPTH) -> Iterator[str]:
    """The paths of a record's values, the shortest first."""
    nested = {}
    for name, value in record.items():
        inner = value[0] if isinstance(value, list) and value else value
        if isinstance(inner, dict) and inner and depth > 1:
            nested[name] = inner
        elif value is not None:
            yield name
    for name, inner in nested.items():
        yield from (f"{name}.{path}" for path in paths_in(inner, depth - 1))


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
            raise Refusal(
                f"its {field} is a nested record of {list_names(paths_in(value))}, not text; "
                f"give --{field}-field the dotted path to one of those"
            )
    return str(value)
