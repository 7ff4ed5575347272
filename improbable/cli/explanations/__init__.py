"""The arithmetic behind each result's scores, a step at a time, in a module of the result's name."""

from collections.abc import Sequence
from typing import NamedTuple


class Step(NamedTuple):
    quantity: str
    value: float
    # Arithmetic on plain numbers that gives the value; empty for a count.
    working: str = ""
    note: str = ""


class Explanation(NamedTuple):
    """For one phrase. Without steps, `remark` says why it has no score."""

    phrase: str
    steps: list[Step]
    remark: str = ""
    # Shown above the steps: a heading, and rows that each start with a name.
    table: Sequence[Sequence[str]] = ()


def figure(value: float) -> str:
    """With digits enough for a step to be checked to about five places."""
    return str(int(value)) if value == int(value) else f"{value:.7g}"
