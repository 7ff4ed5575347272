"""The candidate phrases, found once for key phrases and distinctive phrases, and kept for unchanged documents."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from improbable.phrases.language_codes import AUTO, code_of, codes
from improbable.runtime.parallel import in_threads
from improbable.storage.workspace import Outcome
from workflows.base.parameters import Setting, Switch
from workflows.base.stage import Stage
from workflows.base.task import CorpusTask
from workflows.engines import Engine
from workflows.prepare_files import PrepareFiles
from workflows.stop_words import StopWordsOption
from workflows.trigrams import TotalNumTerms

if TYPE_CHECKING:
    from improbable.scoring.term_table import TermTable

# Only the commonest words matter here. The size is fixed, since --term-table-size must never change a result.
COMMON_TERMS = 20_000

# For each prepared part: the part of its candidates, and the languages' shares of the corpus when they were found.
Origins = dict[str, tuple[str, list[float]]]


class _Earlier(NamedTuple):
    """A part of the last run's candidates. `valid` and `stale` count its documents."""

    path: str
    shares: list[float]
    drift: float
    first_document: str
    valid: int
    stale: int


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
    """Those that decide the candidates."""

    HELP_GROUP = "Phrases"

    no_names = Switch("Leave names of people, places and the like out of phrases")

    def candidate_settings(self) -> dict[str, Any]:
        from importlib.metadata import version

        libraries = {library: version(library) for library in ("PyStemmer", "stopwordsiso")}
        return libraries | {"stop_words": self.stop_language or self.stop_terms()}


class PhraseCandidates(KeyPhrasesOptions, Stage):
    """Each document's language, and every run of words that could be a phrase, counted."""

    VERSION = 3
    # Before DocumentLanguages, which can then take each document's language from here.
    priority = 1

    def requires(self) -> list[Stage]:
        return [self.clone(PrepareFiles), self.clone(TotalNumTerms)]

    def settings(self) -> dict[str, Any]:
        """With the version, so that only candidates of this one are kept."""
        return super().settings() | self.candidate_settings() | {"version": self.VERSION}

    def compute(self, engine: Engine, scratch: Path) -> Outcome:
        from improbable.phrases.languages import corpus_shares
        from improbable.scoring.term_table import TermTable
        from improbable.storage.schemas import types_of

        workspace, (prepare, total) = self.workspace, self.needs()
        table_path = total.write_term_table(COMMON_TERMS, scratch)
        table, prepared = TermTable.load(table_path), prepare.receipt()
        shares = corpus_shares(table).tolist()
        earlier = self._earlier_parts(list(prepared.parts), table, shares)
        origins = {part: (each.path, each.shares) for part, each in earlier.items() if not each.stale}
        to_update = {
            each.first_document: (workspace.path(each.path), each.drift) for each in earlier.values() if each.stale
        }
        (scratch / "earlier.json").write_text(json.dumps(to_update))
        job = self.job(term_table=table_path, earlier=scratch / "earlier.json", **self._job_options(scratch))
        new = [part for part in prepared.parts if part not in origins]
        made = engine.run(job, list(map(workspace.path, new)), folder := workspace.new_path(self.stage))
        origins |= {part: (workspace.relative(own), shares) for part, own in zip(new, made.parts, strict=True)}
        workspace.write_json(path := f"{folder}/origins.json", origins)
        documents = prepared.counts["documents"]
        counts = {"rows": documents, "documents_searched": documents - sum(each.valid for each in earlier.values())}
        parts = [workspace.path(origins[part][0]) for part in prepared.parts]
        return Outcome(parts, counts, [path], types_of(job.OUTPUT))

    def _job_options(self, scratch: Path) -> dict[str, Any]:
        options = {"language": self.language, "no_names": int(self.no_names)}
        if self.stop_language:
            options["stop_language"] = self.stop_language
        elif self.stop_words:
            options["stop_words"] = self.write_stop_terms(scratch)
        return options

    def _earlier_parts(self, prepared: list[str], table: TermTable, shares: list[float]) -> dict[str, _Earlier]:
        """What the last run found in these parts, where a cold run would find the same for most of the documents."""
        from improbable.phrases.reuse import EVIDENCE, is_stale
        from improbable.storage.parts import read_part

        workspace = self.workspace
        receipt = next(filter(workspace.is_intact, self.earlier_receipts()), None)
        origins: Origins = (receipt and workspace.read_json(workspace.path(*receipt.attachments))) or {}

        def examine(part: str) -> _Earlier:
            own, shares_then = origins[part]
            drift = max(abs(now - then) for now, then in zip(shares, shares_then, strict=True))
            (evidence,) = read_part(workspace.path(own), EVIDENCE)
            stale = int(is_stale(evidence, drift, table).sum())
            return _Earlier(own, shares_then, drift, evidence["doc"][0].as_py(), len(evidence) - stale, stale)

        known = [part for part in prepared if part in origins]
        found = zip(known, in_threads(examine, known), strict=True)
        return {part: each for part, each in found if each.valid > each.stale}
