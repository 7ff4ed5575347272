"""The problems and notices met in reading the corpus: counts and a few examples a file, however many there were.

They are kept by file beside each shard, so that a rerun still tells of the files that it did not read again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import TypedDict

from improbable.errors import UnreadableError, UserError
from improbable.readers.notices import UNREADABLE, WORDING, Notice, Total

SCREENFUL = 20

_PROBLEMS_A_FILE, _DETAILS_A_FILE = 5, 40
_PROBLEMS_IN_A_RECEIPT = 1000
_LONGEST_DETAIL = 4000


class LogEntry(TypedDict):
    file: str
    topic: str
    detail: str
    count: int


class ReadLog:
    """What one task has met."""

    def __init__(self) -> None:
        self._counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.bad_files: set[str] = set()

    def add(self, file: str, item: Notice | UnreadableError) -> None:
        if isinstance(item, UnreadableError):
            self.bad_files.add(file)
            item = Notice(UNREADABLE, str(item))
        counts, detail = self._counts[file, item.topic], item.detail[:_LONGEST_DETAIL]
        is_full = len(counts) >= (_PROBLEMS_A_FILE if item.topic == UNREADABLE else _DETAILS_A_FILE)
        counts["" if is_full and detail not in counts else detail] += item.count

    def entries(self) -> list[LogEntry]:
        return [
            LogEntry(file=file, topic=topic, detail=detail, count=count)
            for (file, topic), counts in self._counts.items()
            for detail, count in counts.items()
        ]


class LogTotals:
    """What all the tasks have met, by topic."""

    def __init__(self, entries: Iterable[LogEntry]) -> None:
        self.topics: defaultdict[str, Total] = defaultdict(Total)
        self._problems: defaultdict[str, list[str]] = defaultdict(list)
        for entry in sorted(entries, key=lambda entry: entry["file"]):
            total = self.topics[entry["topic"]]
            total.details[entry["detail"]] += entry["count"]
            total.files[entry["file"]] = None
            if entry["topic"] == UNREADABLE and entry["detail"]:
                self._problems[entry["file"]].append(entry["detail"])

    @property
    def skipped(self) -> int:
        return self.topics[UNREADABLE].count

    def problems(self, most: int = _PROBLEMS_IN_A_RECEIPT) -> list[str]:
        """Examples, shared evenly among the bad files."""
        share = min(max(most // max(len(self._problems), 1), 1), _PROBLEMS_A_FILE)
        return list(islice((each for problems in self._problems.values() for each in problems[:share]), most))

    def summary(self) -> list[str]:
        lines = [f"Skipped {problem}" for problem in self.problems(SCREENFUL)]
        if more := self.skipped - len(lines):
            lines.append(f"Skipped {more:,} more: {self.skipped:,} in all, in {self.topics[UNREADABLE].some_files()}.")
        return lines + [word(self.topics[topic]) for topic, word in WORDING.items() if self.topics[topic].count]

    def failure(self) -> UserError:
        """Names the first problem of each bad file."""
        firsts = [problems[0] for problems in self._problems.values()]
        if len(firsts) == 1:
            return UserError(firsts[0])
        # A task stops at a screenful, so there may be more than were met.
        count = f"{'At least ' * (len(firsts) >= SCREENFUL)}{len(firsts):,}"
        heading = f"{count} files cannot be read. Mend them, or pass --skip-unreadable to go on without them."
        lines = [*firsts[:SCREENFUL], *["…"] * (len(firsts) > SCREENFUL)]
        return UserError("\n  ".join([heading, *lines]))
