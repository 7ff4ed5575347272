"""Delta, Iceberg and Hudi tables, whose data files also hold the rows that were since deleted or replaced.

Only the table's log says which rows count, so its files are refused rather than read.
"""

import re
from collections.abc import Iterable
from functools import cache

from improbable.storage.files import filesystem

TABLE_FILES = (
    ".parquet",
    ".avro",
    ".orc",
    ".metadata.json",
    ".metadata.json.gz",
    "version-hint.text",
    ".puffin",
    ".stats",
    ".bin",
)

_MARKER = re.compile(
    r"(?:^|/)(?:(?P<Delta>_delta_log/)|(?P<Hudi>\.hoodie/)|(?P<Iceberg>metadata/v?\d[^/]*\.metadata\.json(?:\.gz)?$))"
)


def refusal(kind: str) -> str:
    return (
        f"it is {'an' if kind == 'Iceberg' else 'a'} {kind} table, whose files also hold deleted and replaced rows; "
        "export its current rows to plain Parquet or JSON Lines, with Spark for instance, and read those"
    )


def table_marked_by(path: str) -> tuple[str, str] | None:
    """The table's folder and kind, if this file is part of a table's log."""
    found = _MARKER.search(path)
    return (path[: found.start()], str(found.lastgroup)) if found else None


def tables_holding(paths: Iterable[str]) -> dict[str, tuple[str, str]]:
    """For each of these files that lies in a table, however deep: the table's folder and kind."""

    @cache
    def table_around(folder: str) -> tuple[str, str] | None:
        if not folder or (folder.startswith("hdfs://") and folder.count("/") < 3):
            return None
        kind = _kind_at(folder)
        return (folder, kind) if kind else table_around(folder.rpartition("/")[0])

    found = ((path, table_around(path.rpartition("/")[0])) for path in paths if path.endswith(TABLE_FILES))
    return {path: table for path, table in found if table}


def _kind_at(folder: str) -> str | None:
    files = filesystem(folder)
    try:
        signs = [f"{name}/" for name in ("_delta_log", ".hoodie") if files.stat(f"{folder}/{name}")]
        signs += (f"metadata/{entry.path.rpartition('/')[2]}" for entry in files.children(f"{folder}/metadata"))
    except OSError:
        return None
    return next((table[1] for table in map(table_marked_by, signs) if table), None)
