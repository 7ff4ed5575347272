"""The phrases that a document keeps saying and the others do not."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from improbable.phrases.language_codes import AUTO, code_of, codes
from workflows.base.parameters import Count, Setting, Switch
from workflows.base.result import Result
from workflows.base.stage import Stage
from workflows.base.task import CorpusTask
from workflows.prepare_files import PrepareFiles
from workflows.stop_words import StopWordsOption
from workflows.trigrams import TotalNumTerms

if TYPE_CHECKING:
    from jobs.base.shapes import Job

# Only the commonest words matter here. The size is fixed, since --term-table-size must never change a result.
COMMON_TERMS = 20_000


class Language(Setting):
    def convert(self, text: str) -> str:
        try:
            return code_of(text)
        except ValueError:
            self.expected = f"{AUTO}, or one of {', '.join(codes())}"
            raise

    def normalize(self, value: str) -> str:
        return self.parse(value)


class LanguageOption(CorpusTask):
    HELP_GROUP = "Phrases"

    language = Language(AUTO, "Whose stop words and stems to use, such as en or fr; auto decides for each document")


class KeyPhrasesOptions(LanguageOption, StopWordsOption):
    """Those that the report passes on."""

    HELP_GROUP = "Phrases"

    no_names = Switch("Leave names of people, places and the like out of phrases")

    def candidate_options(self, scratch: Path) -> dict[str, Any]:
        """For a job that finds candidates. Its task requires TotalNumTerms."""
        options = {"language": self.language, "no_names": int(self.no_names)}
        if self.stop_language:
            options["stop_language"] = self.stop_language
        elif self.stop_words:
            options["stop_words"] = self.write_stop_terms(scratch)
        return options | {"term_table": self.clone(TotalNumTerms).write_term_table(COMMON_TERMS, scratch)}


class KeyPhrases(KeyPhrasesOptions, Result):
    """Each document's key phrases, best first."""

    # Before DocumentLanguages, which can then take each document's language from here.
    priority = 1

    VERSION = 2

    top = Count(10, "Keep this many phrases of each document; 0 keeps all (default: 10)", shown=True)

    def requires(self) -> list[Stage]:
        return [self.clone(PrepareFiles), self.clone(TotalNumTerms)]

    def settings(self) -> dict[str, Any]:
        from importlib.metadata import version

        libraries = {library: version(library) for library in ("PyStemmer", "stopwordsiso")}
        return super().settings() | libraries | {"stop_words": self.stop_language or self.stop_terms()}

    def jobs(self, scratch: Path) -> list[Job]:
        from jobs.key_phrase_shortlist import Shortlist

        return [Shortlist.of(top=self.top, **self.candidate_options(scratch)), self.job(top=self.top)]
