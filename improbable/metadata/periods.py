"""The periods that `--group-by` takes, and the field behind any grouping. Tasks read these without NumPy or Arrow."""

from collections.abc import Callable
from datetime import date

from improbable.readers.fields import fold

# For each: how many characters of an ISO date it needs, and its name for a day. Names sort as their periods do.
PERIODS: dict[str, tuple[int, Callable[[date], str]]] = {
    "day": (10, date.isoformat),
    "week": (10, lambda day: "{:04}-W{:02}".format(*day.isocalendar())),
    "month": (7, lambda day: day.isoformat()[:7]),
    "year": (4, lambda day: f"{day.year:04}"),
    "decade": (4, lambda day: f"{day.year // 10:03}0s"),
}


def is_period(group_by: str) -> bool:
    return fold(group_by) in PERIODS


def field_behind(group_by: str) -> str:
    """The field whose values `groups_of` needs."""
    return "date" if is_period(group_by) else "file" if fold(group_by) == "folder" else group_by.strip()
