"""Rank the documents that match a query."""

import re
from argparse import Namespace
from collections.abc import Iterator
from itertools import count

from improbable.cli import terminal
from improbable.cli.queries import print_note, print_rows, selected
from improbable.query.passages import cut_short
from improbable.retrieval.hits import HITS, Hit, as_batch, hits_of
from improbable.retrieval.ranking import Ranking
from improbable.retrieval.syntax import spelled
from improbable.runtime.console import plural

_ROWS_IN_A_TABLE, _LONGEST_TITLE = 10, 80
_SEVERAL_WORDS = re.compile(r'([-+]?)([^\s"]+(?: [^-+\s"][^\s"]*)+)')


def run(arguments: Namespace) -> None:
    fields, is_allowed = selected(arguments)
    ranking = Ranking(fields.corpus, terminal.typed(_query_of(arguments.query)), is_allowed)
    if not terminal.wants_table(arguments.format):
        print_rows(arguments.format, HITS, map(as_batch, hits_of(ranking, arguments.top or 0)))
        return
    top, places = _ROWS_IN_A_TABLE if arguments.top is None else arguments.top, count(1)
    for hits in hits_of(ranking, top):
        rows = [(f"{next(places):2}", f"{hit.score:.2f}", hit.doc, _title_of(hit)) for hit in hits]
        for hit, line in zip(hits, terminal.table(rows, ">><<", (terminal.FAINT, "", terminal.BOLD, "")), strict=True):
            print(line, *terminal.wrapped(hit.passage, 4), "", sep="\n")
    for note in _notes(ranking, top):
        print_note(note)


def _query_of(arguments: list[str]) -> str:
    """The shell takes the quotes from `coffee -"new york"`, so they are put back. One argument is the whole query."""
    if len(arguments) == 1:
        return arguments[0]
    return " ".join(
        found.expand(r'\1"\2"') if (found := _SEVERAL_WORDS.fullmatch(each)) else each for each in arguments
    )


def _title_of(hit: Hit) -> str:
    """Nothing, if the passage is about to say it."""
    is_said = hit.title.removesuffix("…") in " ".join("".join(run for run, _ in hit.passage).split())
    return "" if is_said else cut_short(hit.title, _LONGEST_TITLE)


def _notes(ranking: Ranking, top: int) -> Iterator[str]:
    absent = ranking.absent()
    if not ranking.sought:
        yield "The query has no word to look for."
    elif ranking.found:
        more = f"; these are the first {top:,}, and --top 0 shows all" * (0 < top < ranking.found)
        yield f"{plural(ranking.found, 'document')} found{more}."
    elif not absent:
        yield "No document matches."
    if absent:
        yield f"No document found for: {', '.join(map(spelled, absent))}."
