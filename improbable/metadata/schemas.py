"""The columns on the way to the documents' table. They are named without Arrow, as the results' are."""

from collections.abc import Iterable
from zlib import crc32

from improbable.results import RESULTS

# The further fields follow these, each a list of values as the author is.
# `unread_date` is a date as it was written, where it could not be read.
FIELDS = {
    "doc": "string",
    "title": "string",
    "author": "string[]",
    "date": "string",
    "terms": "int64",
    "file": "string",
    "unread_date": "string",
}
LANGUAGES = {"doc": "string", "language": "string"}

# Fields of these names fill the columns that every document has.
STANDARD = ("title", "author", "date")


def kept_columns(paths: Iterable[str]) -> dict[str, str]:
    """Each further field's path, by the name of its column. A record's own `language` is `language_field`."""
    taken = {*FIELDS, *RESULTS["documents"].columns}
    by_folded: dict[str, str] = {}
    for path in paths:
        by_folded.setdefault(path.casefold(), path)
    return {path + "_field" * (name in taken): path for name, path in by_folded.items() if name not in STANDARD}


def counter_of(path: str) -> str:
    """Counts the documents that have this field. Hadoop cuts long names, and takes commas for its own."""
    return f"has {crc32(path.encode()):x}"
