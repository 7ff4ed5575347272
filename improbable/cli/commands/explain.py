"""Print the counts and the arithmetic behind a phrase's scores, so that they can be checked by hand."""

from argparse import Namespace
from collections.abc import Iterator
from importlib import import_module

import pyarrow as pa

from improbable.cli import terminal
from improbable.cli.about_document import open_document, print_answer
from improbable.cli.explanations import Working, figure
from improbable.errors import MissingInputError
from improbable.results import RESULTS
from improbable.storage.schemas import columns

ROWS = columns(
    result=pa.string(),
    phrase=pa.string(),
    quantity=pa.string(),
    value=pa.float64(),
    working=pa.string(),
    note=pa.string(),
)

Workings = list[tuple[str, Working]]


def run(arguments: Namespace) -> None:
    phrase = terminal.typed_words(arguments.phrase)
    document = open_document(arguments)
    workings = [
        (stage, working)
        for stage, declared in RESULTS.items()
        if declared.explained_as and stage in document.receipts
        for working in import_module(f"improbable.cli.explanations.{stage}").work_out(document, phrase)
    ]
    if not any(working.steps for _, working in workings):
        reasons = " ".join(f"{working.phrase}: {working.remark}" for _, working in workings)
        raise MissingInputError(
            f"{phrase!r} has no score in {document.id!r}. {reasons or 'A trigram has three terms.'} "
            "`improbable show` lists a document's phrases."
        )
    print_answer(arguments.format, _lines(workings), ROWS, _rows(workings))


def _rows(workings: Workings) -> Iterator[dict[str, object]]:
    for stage, (phrase, steps, remark) in workings:
        for step in steps:
            note = "; ".join(filter(None, [step.note, remark * (step is steps[-1])]))
            yield {"result": stage, "phrase": phrase, **step._asdict(), "value": float(step.value), "note": note}


def _lines(workings: Workings) -> Iterator[str]:
    for place, (stage, (phrase, steps, remark)) in enumerate(workings):
        yield "\n" * (place > 0) + f"{RESULTS[stage].explained_as}: {terminal.styled(phrase, terminal.BOLD)}"
        lines = terminal.table([(step.quantity, figure(step.value)) for step in steps], "<>")
        for line, step in zip(lines, steps, strict=True):
            working = f"= {step.working}" * (step.working not in ("", figure(step.value)))
            yield "  ".join(["", line, *filter(None, [working, terminal.styled(step.note, terminal.FAINT)])])
        if remark:
            yield "  " + terminal.styled(remark, terminal.FAINT)
