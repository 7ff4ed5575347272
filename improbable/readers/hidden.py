"""Names that are no part of a corpus, in a folder or in an archive."""

from collections.abc import Collection

# Not every name with a leading underscore: `_index.txt` is somebody's document.
_MARKERS = ("_SUCCESS", "_FAILED", "_temporary", "_logs", "_metadata", "_common_metadata", "_spark_metadata")
_CLUTTER = frozenset([*_MARKERS, "_delta_log", "lost+found", "__MACOSX", "Thumbs.db", "desktop.ini"])


def is_hidden(name: str) -> bool:
    """`name` is one file's or folder's own, with no slash."""
    return name in _CLUTTER or name.startswith((".", "~$", "_started_", "_committed_")) or name.endswith("._COPYING_")


def is_maildir(names: Collection[str]) -> bool:
    """Whether a folder that holds these is one. It keeps its other folders as `.Sent` and the like."""
    return "cur" in names and "new" in names


def is_in_maildir_folder(parts: list[str]) -> bool:
    """For a path in an archive, where a folder's other contents may not be known yet."""
    return len(parts) > 2 and parts[-2] in ("cur", "new") and not any(map(is_hidden, [*parts[:-3], parts[-1]]))
