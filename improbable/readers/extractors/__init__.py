"""From one file's bytes to its text, a module for each format, each with `extract(data, options)`.

They run in the process that `isolation.py` starts, and import neither Arrow nor NumPy so that it starts quickly.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Extracted(NamedTuple):
    text: bytes  # In UTF-8.
    title: str = ""
    metadata: Mapping[str, object] | None = None
    unpacked_bytes: int = 0
    # What was left out, for the run's summary.
    passed_over: tuple[str, ...] = ()
