"""What `show` and `explain` share: opening the document that was asked about, and printing the answer."""

from argparse import Namespace
from collections.abc import Iterable

import pyarrow as pa

from improbable.cli import terminal
from improbable.query.document import Document
from improbable.query.results import Results, task_of
from improbable.runtime import console
from improbable.storage import formats


def open_document(arguments: Namespace) -> Document:
    results = Results(arguments.output_dir)
    newest, *older = results.newest_first()
    receipts = {newest.stage: newest}
    for receipt in older:
        if receipt.sources["prepare_files"] == newest.sources["prepare_files"]:
            receipts[receipt.stage] = receipt
        else:
            console.error(
                f"Left out {receipt.stage}: the corpus, or how it is read, differs for the newer {newest.stage}. "
                f"Run {task_of(receipt.stage)} again, or Everything."
            )
    return Document(results, receipts, terminal.typed(arguments.doc))


def print_answer(
    format_name: str | None, lines: Iterable[str], schema: pa.Schema, rows: Iterable[dict[str, object]]
) -> None:
    """Lines for a person or rows for a program. The others are never asked for, so both may be lazy."""
    if terminal.wants_table(format_name):
        print(*lines, sep="\n")
    else:
        formats.write(
            terminal.data_stream(), format_name or "tsv", schema, [pa.RecordBatch.from_pylist(list(rows), schema)]
        )
