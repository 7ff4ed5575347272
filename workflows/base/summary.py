"""What a successful run ends by saying: what it read, where the results are, and a taste of them."""

import os
import shlex
from itertools import islice

from improbable.corpus.shards import read_log_of
from improbable.runtime.console import plural, printable
from improbable.storage.files import is_hdfs
from improbable.storage.publishing import REPORT_STAGE
from workflows.base.result import Result
from workflows.base.run import current_run
from workflows.base.stage import Stage
from workflows.base.task import CorpusTask

_SHOWN_ROWS = 5
_SCANNED_ROWS = 2000
_WIDEST_ID = 40
# For each result, the column of phrases and the column by whose size they stand out.
_PHRASE_COLUMNS = {
    "least_frequent_trigrams": ("trigram", "log_p"),
    "tf_idf": ("term", "tf_idf"),
    "key_phrases": ("phrase", "score"),
}


def summarise(task: CorpusTask) -> str:
    stages = [each for each in task.lineage() if isinstance(each, Stage)]
    results = [each for each in stages if isinstance(each, Result)]
    lines = _what_was_read(stages[0])
    for result in results:
        lines += ["", f"{result.task_family}: {_shortened(result.publication.path)}"]
        lines += _preview(result) if result.stage != REPORT_STAGE else []
    if not results:
        lines += [
            "",
            f"See it with: improbable cat {task.stage} --output-dir {shlex.quote(_shortened(task.output_dir))}",
        ]
    return "\n".join(map(printable, lines))


def _what_was_read(prepare: Stage) -> list[str]:
    corpus = current_run().corpus(prepare.corpus, prepare.output_dir)
    size = f"{corpus.size / 1e6:,.1f} MB" if corpus.size >= 1e6 else f"{corpus.size / 1e3:,.1f} kB"
    files = f"{plural(len(corpus.files), 'file')} ({size}) in {_shortened(prepare.corpus)}"
    receipt = prepare.workspace.receipt(prepare.stage, prepare.fingerprint)
    if not receipt:
        return [f"Nothing has changed in the {files}."]
    lines = [f"{plural(receipt.counts['documents'], 'document')} from {files}."]
    read = receipt.counts["files_read"] if receipt.run == current_run().id else 0
    if read < len(corpus.files):
        lines[0] += (
            f" {read:,} of the files had to be read; the others are unchanged." if read else " No file had to be read."
        )
    return lines + read_log_of(prepare.workspace, receipt).summary()


def _preview(result: Result) -> list[str]:
    """The most striking of the first rows, for each of the first few documents."""
    phrase, score = _PHRASE_COLUMNS[result.stage]
    with result.workspace.files.open(result.publication.path) as file:
        names, *rows = (line.decode().removesuffix("\n").split("\t") for line in islice(file, _SCANNED_ROWS))
    best: dict[str, dict[str, str]] = {}
    for row in (dict(zip(names, values, strict=True)) for values in rows):
        if abs(float(row[score])) > abs(float(best.setdefault(row["doc"], row)[score])):
            best[row["doc"]] = row
    shown = [row for _, row in sorted(best.items())[:_SHOWN_ROWS]]
    width = min(max((len(row["doc"]) for row in shown), default=0), _WIDEST_ID)
    return [f"  {row['doc']:<{width}}  {float(row[score]):8.2f}  {row[phrase]:.100}" for row in shown] or [
        "  (no rows)"
    ]


def _shortened(path: str) -> str:
    relative = path if is_hdfs(path) else os.path.relpath(path)
    return path if relative.startswith("..") else relative
