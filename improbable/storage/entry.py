"""What a listing tells of a file or a folder."""

from typing import NamedTuple


class Entry(NamedTuple):
    path: str
    is_folder: bool
    size: int
    modified_ns: int
    # When the file's content last could have changed. Unlike `modified_ns`, a user cannot set it back.
    changed_ns: int
    # None for a link that leads nowhere.
    identity: object
    is_link: bool = False
    # The permission bits, and the owning group: a number on a disk, and a name on HDFS.
    mode: int = 0
    group: int | str | None = None

    @property
    def stamp(self) -> str:
        """Differs whenever the content may differ."""
        return stamp_of(self.size, self.modified_ns, self.changed_ns, self.identity)


def stamp_of(size: int, modified_ns: int, changed_ns: int, identity: object) -> str:
    return f"{size} {modified_ns} {changed_ns} {identity}"
