"""List every occurrence of a phrase, with the text on either side."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from improbable.cli import terminal
from improbable.cli.queries import print_note, print_rows, selected
from improbable.retrieval.api import WIDTH
from improbable.retrieval.concordance import LINES, Finder, lines_of
from improbable.runtime.console import plural

# In a sorted table, each line ends in this much of its document's id.
_ID_CELLS = 24


def run(arguments: Namespace) -> None:
    fields, is_allowed = selected(arguments)
    finder = Finder(fields.corpus, phrase := terminal.typed(" ".join(arguments.phrase)), arguments.variants)
    if not terminal.wants_table(arguments.format):
        width = WIDTH if arguments.width is None else arguments.width
        print_rows(arguments.format, LINES, lines_of(finder, is_allowed, width, arguments.sort))
        return
    id_cells = min(_ID_CELLS, terminal.columns() // 5) if arguments.sort else 0
    # The match has brackets, and a line is indented or has a gap before its id.
    match_cells = _cells(phrase) + 2
    fitting = max((terminal.columns() - match_cells - id_cells - 3) // 2, 10)
    width = fitting if arguments.width is None else arguments.width
    lines, docs = 0, set[str]()
    for doc, rows in groupby(_rows(lines_of(finder, is_allowed, width, arguments.sort)), itemgetter("doc")):
        if not arguments.sort:
            print("\n" * bool(docs) + terminal.styled(doc, terminal.BOLD))
        docs.add(doc)
        if _cells(name := terminal.safe(doc)) > id_cells > 0:
            name = "…" + _end(name, id_cells - 1)
        for row in rows:
            lines += 1
            left, match, right = (terminal.visible(row[name]) for name in ("left", "match", "right"))
            room = width + match_cells - 2 - _cells(match)
            line = _end(left, width) + terminal.marked(match) + _start(right, max(room, 0))
            print(f"{line}  {terminal.styled(name, terminal.FAINT)}" if arguments.sort else f"  {line}".rstrip())
    if lines:
        print()
        print_note(f"{plural(lines, 'occurrence')} in {plural(len(docs), 'document')}.")
    else:
        print_note(
            "No occurrence found." + " --variants also finds other forms of the words." * (not arguments.variants)
        )


def _rows(batches: Iterator[pa.RecordBatch]) -> Iterator[dict[str, str]]:
    return (row for batch in batches for row in batch.to_pylist())


def _cells(text: str) -> int:
    """A Chinese character takes two, and a combining mark none."""
    from rich.cells import cell_len

    return len(text) if text.isascii() else cell_len(text)


def _start(text: str, cells: int) -> str:
    text = text[: 2 * cells]
    while (over := _cells(text) - cells) > 0:
        text = text[: -max(over // 2, 1)]
    return text + " " * -over


def _end(text: str, cells: int) -> str:
    return _start(text[::-1], cells)[::-1]
