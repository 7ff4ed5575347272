"""What zip and tar archives share: a member reads as though the archive had been unpacked where it lies."""

import posixpath
from collections.abc import Callable, Iterator
from typing import IO

from improbable.readers.file import File, Item, explain, read_file
from improbable.readers.hidden import is_hidden


def member_path(name: str) -> str | None:
    """The path in plain form and valid Unicode, or None for a member that is passed over."""
    name = name.encode(errors="surrogateescape").decode(errors="backslashreplace") if not name.isascii() else name
    parts = [part for part in name.split("/") if part not in ("", ".", "..")]
    return None if not parts or any(map(is_hidden, parts)) else "/".join(parts)


def read_member(archive: File, path: str, number: int, unpack: Callable[[], IO[bytes]]) -> Iterator[Item]:
    """`number` is the member's place in the archive's listing, from 1."""
    place, name = f"{archive.place}/{path}", posixpath.join(archive.name.rpartition("/")[0], path)
    file = File(archive.source, place, name, name, archive.options, archive.budget, None, number, archive.depth + 1)
    try:
        with unpack() as unpacked:
            yield from read_file(file.budget.meter(unpacked), file)
    except Exception as problem:
        yield file.error(0, explain(problem))
    if archive.budget.spent:
        raise archive.error(0, f"it expands too far; unpack it first (the members after {path} are lost)")
