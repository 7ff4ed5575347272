"""Which files make up the corpus, and in what state."""

import hashlib
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from improbable.corpus.assignment import Member
from improbable.errors import MissingInputError, OptionError
from improbable.readers.hidden import is_hidden
from improbable.storage.entry import Entry
from improbable.storage.files import filesystem, is_hdfs
from improbable.storage.publishing import PUBLISHED_NAMES
from improbable.storage.workspace import WORKING_FOLDER

_WILDCARD = re.compile(r"[*?\[{]")
_CLOCK_TICK_NS, _COARSE_CLOCK_TICK_NS = 20_000_000, 2_000_000_000


@dataclass(frozen=True)
class Corpus:
    location: str
    files: list[Member]
    dangling_links: list[str]

    @cached_property
    def digest(self) -> str:
        listing = "\0".join([self.location, *(f"{file.name}\0{file.stamp}" for file in self.files)])
        return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    def check_links_still_lead_to(self, read_before: Iterable[str]) -> None:
        """A link that has gone dead is more often an unmounted disk than a wish to drop its documents."""
        links = tuple(f"{link}/" for link in self.dangling_links)
        if links and (lost := min((name for name in read_before if f"{name}/".startswith(links)), default="")):
            raise MissingInputError(
                f"{lost} was in {self.location}, but the link to it now leads nowhere. Restore it, or remove the link."
            )


def list_corpus(location: str, output_dir: str) -> Corpus:
    if not location:
        raise MissingInputError(
            "No corpus was named. Pass --corpus PATH, or set corpus under [improbable] in luigi.cfg."
        )
    walk = _Walk(location, output_dir)
    entries, prefix = {entry.path: entry for entry in walk}, len(walk.folder.rstrip("/")) + 1
    dangling = [path for path, entry in entries.items() if entry.identity is None]
    for path in dangling:
        del entries[path]
    if not entries:
        raise MissingInputError(f"The corpus {location} holds no files. Check the path, and that its disk is mounted.")
    _let_clock_pass(max(entry.changed_ns for entry in entries.values()))
    listed = map(entries.__getitem__, sorted(entries))
    files = [Member(_name(each.path[prefix:]), each.path, each.size, each.stamp) for each in listed]
    return Corpus(location, files, [_name(path[prefix:]) for path in dangling])


class _Walk:
    def __init__(self, location: str, output_dir: str) -> None:
        self._files = filesystem(location)
        output = self._files.stat(output_dir) if is_hdfs(output_dir) == is_hdfs(location) else None
        self._output = output and output.identity
        # The folder that names are relative to. Those that lead to a pattern may have brackets in their own names.
        self.folder = location
        while _WILDCARD.search(self.folder) and not self._files.stat(self.folder):
            self.folder = self.folder.rpartition("/")[0]
        if self.folder != location:
            self._tops = self._matches(location[len(self.folder) + 1 :])
        elif entry := self._files.stat(location):
            self._tops, self.folder = [entry], location if entry.is_folder else location.rpartition("/")[0]
        else:
            raise MissingInputError(
                f"The corpus {location} does not exist. Pass a file, a folder or a glob as --corpus."
            )

    def __iter__(self) -> Iterator[Entry]:
        """Each folder is entered once, by its own name rather than a link's where it has both."""
        seen, found = {self._output}, self._tops
        waiting: deque[Entry] = deque()
        while True:
            yield from (entry for entry in found if not entry.is_folder)
            for folder in sorted(entry for entry in found if entry.is_folder):
                (waiting.append if folder.is_link else waiting.appendleft)(folder)
            if not waiting:
                return
            folder, found = waiting.popleft(), []
            if folder.identity not in seen:
                seen.add(folder.identity)
                is_left_out = self._left_out_of(folder.path)
                found = [
                    each for each in self._files.children(folder.path) if not is_left_out(each.path.rpartition("/")[2])
                ]

    def _left_out_of(self, folder: str) -> Callable[[str], bool]:
        """Another run's output folder may hold documents beside its results."""
        if self._files.stat(f"{folder}/{WORKING_FOLDER}"):
            return lambda name: is_hidden(name) or name in PUBLISHED_NAMES
        return is_hidden

    def _matches(self, pattern: str) -> list[Entry]:
        left_out_of = cache(self._left_out_of)

        @cache
        def is_open(folder: str) -> bool:
            if len(folder) <= len(self.folder):
                return True
            return is_wanted(folder) and getattr(self._files.stat(folder), "identity", 0) != self._output

        def is_wanted(path: str) -> bool:
            parent, _, name = path.rpartition("/")
            return path == self.folder or (is_open(parent) and not left_out_of(parent)(name))

        try:
            return [entry for entry in self._files.glob(self.folder, pattern) if is_wanted(entry.path)]
        except ValueError as error:
            raise OptionError(f"--corpus has a pattern that cannot be used, {pattern}: {error}.") from None


def _name(path: str) -> str:
    """A file name that is not UTF-8 keeps its odd bytes as \\xNN."""
    return path if path.isascii() else path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _let_clock_pass(changed_ns: int) -> None:
    """A file system dates changes by a coarse clock. Reading waits out the tick, so that any later edit shows."""
    tick = _CLOCK_TICK_NS if changed_ns % 1_000_000_000 else _COARSE_CLOCK_TICK_NS
    time.sleep(min(max(changed_ns + tick - time.time_ns(), 0), tick) / 1e9)
