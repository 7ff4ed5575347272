"""The task that cron runs."""

import luigi

from workflows.base.task import CorpusTask
from workflows.documents import Documents
from workflows.key_phrases import KeyPhrases
from workflows.report import Report, ReportOptions


class Everything(ReportOptions, luigi.WrapperTask):
    """Every result, and the report."""

    def requires(self) -> list[CorpusTask]:
        report = self.clone(Report, **Report.own_options(Report.set_by_name()))
        # The documents' language is the key phrases', even where that is given as --KeyPhrases-language.
        (phrases,) = (task for task in report.requires() if isinstance(task, KeyPhrases))
        return [report, self.clone(Documents, language=phrases.language)]
