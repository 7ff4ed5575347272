"""Names that are no part of a corpus, in a folder or in an archive."""

# Not every name with a leading underscore: `_index.txt` is somebody's document.
_MARKERS = ("_SUCCESS", "_FAILED", "_temporary", "_logs", "_metadata", "_common_metadata", "_spark_metadata")
_CLUTTER = frozenset([*_MARKERS, "_delta_log", "lost+found", "__MACOSX", "Thumbs.db", "desktop.ini"])


def is_hidden(name: str) -> bool:
    """`name` is one file's or folder's own, with no slash."""
    return name in _CLUTTER or name.startswith((".", "~$", "_started_", "_committed_")) or name.endswith("._COPYING_")
