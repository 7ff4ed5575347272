"""The task that cron runs."""

import luigi

from workflows.base.task import CorpusTask
from workflows.distinctive_phrases import DEFAULT_TOP, DistinctivePhrases, DistinctivePhrasesOptions
from workflows.documents import Documents
from workflows.key_phrases import KeyPhrases
from workflows.report import Report, ReportOptions


class Everything(ReportOptions, DistinctivePhrasesOptions, luigi.WrapperTask):
    """Every result, and the report."""

    def requires(self) -> list[CorpusTask]:
        report = self.clone(Report, **Report.own_options(Report.set_by_name()))
        # The documents' language is the key phrases', even where that is given as --KeyPhrases-language.
        (phrases,) = (task for task in report.requires() if isinstance(task, KeyPhrases))
        # --top is about documents. Distinctive phrases have their own, and share the key phrases' candidates.
        own = {"top": DEFAULT_TOP} | DistinctivePhrases.own_options(DistinctivePhrases.set_by_name())
        distinctive = phrases.clone(DistinctivePhrases, **{"against": self.against, "measure": self.measure} | own)
        return [report, self.clone(Documents, language=phrases.language), distinctive]
