"""The Python interface, for notebooks and scripts."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from improbable.cli.settings import flag

if TYPE_CHECKING:
    import pyarrow as pa

Location = str | os.PathLike[str]


class RunError(Exception):
    """A run that failed. The message is what the command printed, and `exit_code` is its exit status."""

    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def run(
    task: str, corpus: Location, output_dir: Location = "output", **options: Location | int | float | None
) -> pa.Table:
    """Bring a task up to date and return its stage. Options are the command's: `top=3` is `--top 3`.

    `Report` and `Everything` have no rows of their own, and return a table with no columns.
    """
    import subprocess

    import pyarrow as pa

    from improbable.readers.options import ReadOptions
    from improbable.storage.schemas import STAGES

    switches = {name for name, default in vars(ReadOptions()).items() if default is False}
    flags = [
        flag(name, value, "=")
        for name, value in {"corpus": os.fspath(corpus), "output_dir": os.fspath(output_dir), **options}.items()
        if value is not None and (value is not False or name in switches)
    ]
    # In a process of its own, since a run forks and handles signals, which a notebook's kernel would not survive.
    command = [sys.executable, "-P", "-m", "luigi", "--module", "workflows", task, "--quiet", *flags]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RunError(done.stderr.strip(), done.returncode)
    stages = (stage for stage in STAGES if stage.replace("_", "") == task.lower())
    return next((read(stage, output_dir) for stage in stages), pa.table({}))


def read(stage: str, output_dir: Location = "output") -> pa.Table:
    """A stage, such as "tf_idf", as the latest successful run left it."""
    import pyarrow as pa

    from improbable.query.results import Results
    from improbable.storage.formats import plain, plain_schema

    schema, batches = Results(os.fspath(output_dir)).rows(stage)
    return pa.Table.from_batches(map(plain, batches), plain_schema(schema))
