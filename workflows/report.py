"""The task that writes the report. The driver builds it, on either engine."""

import json
from argparse import SUPPRESS
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from improbable.report.site import Site
from improbable.runtime.console import Progress
from improbable.storage.workspace import Outcome
from workflows.base.parameters import Count, Setting
from workflows.base.result import Result
from workflows.base.run import current_run
from workflows.base.stage import Stage
from workflows.base.targets import PublishedTarget, SiteTarget
from workflows.engines import Engine
from workflows.key_phrases import KeyPhrases, KeyPhrasesOptions
from workflows.prepare_files import PrepareFiles
from workflows.tf_idf import TfIdf, TfIdfOptions
from workflows.trigrams import LeastFrequentTrigrams, TermFrequencies


class TaskSpecificOptions(Setting):
    """What --TfIdf-idf or [KeyPhrases] says, as JSON. Being an option of the report, it reaches the receipt."""

    def _value_iterator(self, task_name: str, param_name: str) -> Iterator[tuple[Any, Any]]:
        given = {kind.name: kind.own_options(kind.set_by_name()) for kind in (LeastFrequentTrigrams, TfIdf, KeyPhrases)}
        yield json.dumps({name: options for name, options in given.items() if options}), None


class ReportOptions(TfIdfOptions, KeyPhrasesOptions):
    top = Count(10, "How many trigrams and key phrases each document keeps (default: 10)", shown=True)
    report_documents = Count(100_000, "How many documents get a page in the report; 0 is all (default: 100000)")
    for_each_task = TaskSpecificOptions("{}", SUPPRESS)


class Report(ReportOptions, Result):
    """A site to browse: each document's phrases in their passages."""

    def requires(self) -> list[Stage]:
        given = json.loads(self.for_each_task)
        return [
            self.clone(PrepareFiles),
            self.clone(TermFrequencies),
            self.clone(LeastFrequentTrigrams, **given.get(LeastFrequentTrigrams.name, {})),
            self.clone(TfIdf, **{"top": 0} | given.get(TfIdf.name, {})),
            self.clone(KeyPhrases, **given.get(KeyPhrases.name, {})),
        ]

    def settings(self) -> dict[str, Any]:
        """The other options count through the fingerprints of the tasks that take them."""
        return {"report_documents": self.report_documents}

    def output(self) -> PublishedTarget:
        return SiteTarget(self.publication, self.staged(), self.fingerprint, self.forced_run)

    @property
    def draft(self) -> str:
        """Where the data files are written. A run that dies leaves them to be swept up."""
        return current_run().once(("draft", self.fingerprint), lambda: self.workspace.new_path(self.stage))

    def make(self, progress: Progress) -> None:
        """The site is published from a draft that does not outlast its run, so an earlier run's stage is of no use."""
        if self.output().exists():
            return
        site = Site(self.publication)
        site.check_ours()
        progress.say("building")
        self.build(progress)
        progress.say("publishing")
        site.publish(self.draft, f"{current_run().id}{self.fingerprint[:8]}", self.public_receipt())

    def compute(self, engine: Engine, scratch: Path) -> Outcome:
        from improbable.query.results import Results
        from improbable.report.builder import Builder

        receipts = {task.stage: task.receipt() for task in self.needs()}
        builder = Builder(Results(self.output_dir), receipts, self.report_documents)
        return builder.build(self.corpus, self.draft, self.workspace.new_path(self.stage))
