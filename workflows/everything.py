"""The task that cron runs."""

import luigi

from workflows.base.task import CorpusTask
from workflows.report import Report, ReportOptions


class Everything(ReportOptions, luigi.WrapperTask):
    """Every result, and the report."""

    def requires(self) -> list[CorpusTask]:
        report = self.clone(Report, **Report.own_options(Report.set_by_name()))
        return [report, report.distinctive_phrases()]
