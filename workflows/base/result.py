"""A stage that users read: it is also published, as one file with a receipt."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from improbable.corpus.shards import read_log_of
from improbable.runtime.console import Progress
from improbable.runtime.parallel import in_threads
from improbable.storage.publishing import Publication
from workflows.base.run import current_run
from workflows.base.stage import Stage
from workflows.base.targets import PublishedTarget


class Result(Stage):
    @property
    def publication(self) -> Publication:
        return Publication(self.workspace, self.stage)

    def output(self) -> PublishedTarget:
        return PublishedTarget(self.publication, self.staged(), self.fingerprint, self.forced_run)

    def make(self, progress: Progress) -> None:
        self.publication.check_ours()
        if not self.output().exists():
            super().make(progress)
            progress.say("publishing")
            self.publication.publish(self.content(), self.public_receipt())

    def content(self) -> Iterator[bytes | memoryview]:
        from improbable.storage import tsv
        from improbable.storage.parts import read_encoded_part
        from improbable.storage.schemas import STAGES

        schema = STAGES[self.stage]
        batches = (batch for part in self.parts() for batch in read_encoded_part(part, schema))
        yield "\t".join(schema.names).encode() + b"\n"
        yield from chain.from_iterable(in_threads(lambda batch: list(tsv.encode(batch)), batches))

    def public_receipt(self) -> dict[str, Any]:
        stored = (self.workspace.receipt(task.stage, task.fingerprint) for task in self.lineage())
        receipts = {receipt.stage: receipt for receipt in stored if receipt}
        prepared, own = receipts["prepare_files"], self.receipt()
        return {
            "stage": self.stage,
            "task": self.name,
            "fingerprint": self.fingerprint,
            "run": current_run().id,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "engine": self.engine_name,
            "corpus": self.corpus,
            "settings": self.options(),
            "counts": {name: prepared.counts[name] for name in ("files", "bytes", "documents")} | own.counts,
            "skipped": read_log_of(self.workspace, prepared).problems(),
            "skipped_count": prepared.counts["skipped"],
            "seconds": {stage: receipt.seconds for stage, receipt in receipts.items()},
        }
