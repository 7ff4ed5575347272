"""Print one document's page."""

from argparse import Namespace
from collections.abc import Iterator

import pyarrow as pa

from improbable.cli import sections, terminal
from improbable.cli.about_document import open_document, print_answer
from improbable.errors import place
from improbable.query.document import Document
from improbable.query.results import task_of
from improbable.results import RESULTS
from improbable.runtime.console import plural
from improbable.storage.schemas import columns

ROWS = columns(
    doc=pa.string(),
    section=pa.string(),
    rank=pa.int64(),
    score=pa.float64(),
    phrase=pa.string(),
    passage=pa.string(),
    similar=pa.string(),
)


_SECTIONS = [(stage, *section) for stage, declared in RESULTS.items() for section in declared.sections.items()]


def run(arguments: Namespace) -> None:
    document = open_document(arguments)
    print_answer(arguments.format, _page(document), ROWS, _rows(document))


def _rows(document: Document) -> Iterator[dict[str, object]]:
    for section in (section for stage, section, _ in _SECTIONS if document.has(stage)):
        for rank, score, name, passage, _ in getattr(sections, section)(document):
            phrase, similar = ("", name) if section == "similar" else (name, "")
            line = "".join(text for text, _ in passage).replace("\n", " ")
            values = document.id, section, rank, score, phrase, line, similar
            yield dict(zip(ROWS.names, values, strict=True))


def _page(document: Document) -> Iterator[str]:
    (source,) = document.prepared.select(["file", "record"]).to_pylist()
    facts, length, whole = document.facts(), int(document.texts.lengths[0]), sections.whole_text(document)
    byline = [facts["author"], facts.get("date"), facts["title"] and document.id, length and facts.get("language")]
    byline += [plural(length, "term"), place(source["file"], source["record"])]
    yield terminal.styled(facts["title"] or document.id, terminal.BOLD)
    yield terminal.styled(" · ".join(str(each) for each in byline if each), terminal.FAINT)
    if whole:
        yield from ["", *terminal.wrapped(whole, 0)]
    if not length:
        yield "\nThis document is empty." if whole == [] else "\nThis document has no words."
        return
    for stage, section, heading in _SECTIONS:
        yield "\n" + terminal.styled(heading, terminal.BOLD)
        if not document.has(stage):
            advice = f"    Not computed for this corpus. Run the task {task_of(stage)}."
            yield terminal.styled(advice, terminal.FAINT)
            continue
        findings = list(getattr(sections, section)(document))
        rows = [(f"{each.rank:2}", f"{each.score:.4f}", each.name, each.note) for each in findings]
        lines = terminal.table(rows, ">><<", (terminal.FAINT, "", terminal.BOLD, terminal.FAINT))
        for line, finding in zip(lines, findings, strict=True):
            yield line
            if whole is None or section == "similar":
                yield from terminal.wrapped(finding.passage, 6)
        if not findings:
            yield terminal.styled("    None.", terminal.FAINT)
