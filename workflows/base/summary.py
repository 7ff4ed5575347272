"""What a successful run ends by saying: what it read, where the results are, and a preview of them."""

import os
import shlex

from improbable.corpus.shards import read_log_of
from improbable.runtime.console import plural, printable
from improbable.storage.files import is_hdfs
from workflows.base.result import Result
from workflows.base.run import current_run
from workflows.base.stage import Stage
from workflows.base.task import CorpusTask

_WIDEST_ID = 40


def summarise(task: CorpusTask) -> str:
    stages = [each for each in task.lineage() if isinstance(each, Stage)]
    results = [each for each in stages if isinstance(each, Result)]
    lines = _what_was_read(stages[0]) + [note for stage in stages for note in stage.notes()]
    for result in results:
        lines += ["", f"{result.task_family}: {_shortened(result.publication.path)}"]
        lines += _preview(result)
    if not results:
        lines += [
            "",
            f"See it with: improbable cat {task.stage} --output-dir {shlex.quote(_shortened(task.output_dir))}",
        ]
    return "\n".join(map(printable, lines))


def _what_was_read(prepare: Stage) -> list[str]:
    receipt = prepare.receipt()
    count, size = receipt.counts["files"], receipt.counts["bytes"]
    amount = f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.1f} kB"
    files = f"{plural(count, 'file')} ({amount}) in {_shortened(prepare.corpus)}"
    lines = [f"{plural(receipt.counts['documents'], 'document')} from {files}."]
    read = receipt.counts["files_read"] if receipt.run == current_run().id else 0
    if read < count:
        lines[0] += (
            f" {read:,} of the files had to be read; the others are unchanged." if read else " No file had to be read."
        )
    return lines + read_log_of(prepare.workspace, receipt).summary()


def _preview(result: Result) -> list[str]:
    preview = (result.publication.receipt() or {}).get("preview")
    if not preview:
        return []
    if not preview["rows"]:
        return ["  (no rows)"]
    width = min(max(len(key) for key, _, _ in preview["rows"]), _WIDEST_ID)
    rows = [f"  {key:<{width}}  {score:8.2f}  {label:.100}" for key, score, label in preview["rows"]]
    return [f"  {preview['caption']}:", *rows]


def _shortened(path: str) -> str:
    relative = path if is_hdfs(path) else os.path.relpath(path)
    return path if relative.startswith("..") else relative
