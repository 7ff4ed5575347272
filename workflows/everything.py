"""The task that cron runs."""

import luigi

from workflows.base.task import CorpusTask
from workflows.report import Report, ReportOptions


class Everything(ReportOptions, luigi.WrapperTask):
    """The report, and so every result."""

    def requires(self) -> list[CorpusTask]:
        return [self.clone(Report, **Report.own_options(Report.set_by_name()))]
