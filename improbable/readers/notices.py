"""What readers have to tell the user beside their documents, and how the summary words it.

A reader yields a `Notice` wherever it would yield a document. Notices are added up by topic and detail over the corpus.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from improbable.runtime.console import plural

# Topics. The detail is the whole message.
UNREADABLE = "unreadable"
# The detail is the kind of file, in the singular.
PASSED_OVER = "passed over"
# The detail is two lines: the text field's name, and the fields that the records have instead.
NO_TEXT = "no text"
STILL_WRITTEN = "still written"


@dataclass(frozen=True)
class Notice:
    topic: str
    detail: str = ""
    count: int = 1


@dataclass
class Total:
    """One topic's notices over the corpus."""

    # The counts by detail. Those past a file's share of distinct details are counted under "".
    details: Counter[str] = field(default_factory=Counter)
    files: dict[str, None] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return self.details.total()

    def some_files(self) -> str:
        first, *others = self.files
        return f"{first} and {plural(len(others), 'other file')}" if others else first


def _passed_over(total: Total) -> str:
    return f"Passed over {', '.join(plural(count, kind) for kind, count in total.details.most_common())}."


def _no_text(total: Total) -> str:
    details = [detail.split("\n", 1) for detail in total.details if detail]
    names = dict.fromkeys(name for _, listed in details for name in listed.split(", "))
    have, counts = ("has", "counts") if total.count == 1 else ("have", "count")
    return (
        f"{plural(total.count, 'record')} in {total.some_files()} {have} no {details[0][0]}, and {counts} as empty. "
        f"Fields found there: {', '.join(list(names)[:30])}. --text-field may name several, with commas."
    )


def _still_written(total: Total) -> str:
    return f"The last record of {total.some_files()} is still being written, and is left for the next run."


# Each topic's line in the summary. A topic with none is only counted, for a check of the whole corpus.
WORDING: dict[str, Callable[[Total], str]] = {
    PASSED_OVER: _passed_over,
    NO_TEXT: _no_text,
    STILL_WRITTEN: _still_written,
}
