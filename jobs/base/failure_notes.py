"""How a failed Hadoop task's exception reaches the driver: through HDFS, since a cluster's logs may be out of reach."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from improbable.errors import UserError
from improbable.storage.files import filesystem, read_bytes, replacing

FOLDER_VARIABLE = "IMPROBABLE_FAILURES"
USER_ERROR, CRASH = ".user-error", ".traceback"


@contextmanager
def leaving_failure_note() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if folder := os.environ.get(FOLDER_VARIABLE):
            attempt = f"{bytes.fromhex(folder).decode()}/{os.environ['mapreduce_task_attempt_id']}"  # noqa: SIM112
            kind, note = (USER_ERROR, str(error)) if isinstance(error, UserError) else (CRASH, traceback.format_exc())
            with replacing(attempt + kind, attempt) as file:
                file.write(note.encode(errors="backslashreplace"))
        raise


def environment_for(folder: str) -> dict[str, str]:
    # Hadoop Streaming cuts a variable's value at the first blank.
    return {FOLDER_VARIABLE: folder.encode().hex()}


def first_note(folder: str, kind: str) -> str | None:
    notes = sorted(entry.path for entry in filesystem(folder).children(folder) if entry.path.endswith(kind))
    return read_bytes(notes[0]).decode() if notes else None
