"""Each document's telling terms, and the documents most like it. The driver computes both, on either engine."""

from itertools import chain
from pathlib import Path
from typing import Any

from improbable.runtime.parallel import prefetched
from improbable.storage.workspace import Outcome
from workflows.base.parameters import UnsharedCount
from workflows.base.result import Result
from workflows.base.stage import Stage
from workflows.documents import DocumentLanguages
from workflows.engines import Engine
from workflows.key_phrases import KeyPhrases
from workflows.passed_on import TaskSpecificOptions, given_for
from workflows.phrase_candidates import LanguageOption
from workflows.prepare_files import PrepareFiles
from workflows.tf_idf import TfIdf, TfIdfOptions

NEIGHBOURS = 5
_PART_BYTES = 8 << 20


class TellingTermsOptions(LanguageOption, TfIdfOptions):
    HELP_GROUP = "tf-idf"

    for_each_task = TaskSpecificOptions(TfIdf, KeyPhrases)

    def tf_idf(self) -> TfIdf:
        return self.clone(TfIdf, **{"top": 0} | given_for(TfIdf, self.for_each_task))

    def documents_language(self) -> str:
        """The key phrases', even where that is given as --KeyPhrases-language."""
        return given_for(KeyPhrases, self.for_each_task).get("language", self.language)


class TellingTerms(TellingTermsOptions, Stage):
    """Each document's top terms by tf-idf within its language."""

    def requires(self) -> list[Stage]:
        languages = self.clone(DocumentLanguages, language=self.documents_language())
        return [self.clone(PrepareFiles), self.tf_idf(), languages]

    def settings(self) -> dict[str, Any]:
        """Its options count through the fingerprints of the tasks that take them."""
        return {}

    def compute(self, engine: Engine, scratch: Path) -> Outcome:
        """The same pass gives the documents' vectors, which are its attachments."""
        from improbable.query.results import Results
        from improbable.similarity import weighing
        from improbable.similarity.schemas import TELLING_TERMS
        from improbable.storage.parts import ARROW_SUFFIX, BY_DOCUMENT, write_part
        from improbable.storage.schemas import types_of

        self.workspace.files.make_folder(folder := self.workspace.new_path(self.stage))
        counts = {"rows": 0, "vectors": 0, "weights": 0}
        parts: list[str] = []
        attachments: list[str] = []
        found = weighing.weigh_corpus(Results(self.output_dir), *(task.receipt() for task in self.needs()))
        for number, (terms, vectors) in enumerate(found):
            for name, batch, paths in ((BY_DOCUMENT, terms, parts), ("vectors", vectors, attachments)):
                if len(batch):
                    paths.append(f"{folder}/{name}-{number:07}{ARROW_SUFFIX}")
                    write_part(paths[-1], batch)
            counts["rows"] += len(terms)
            counts["vectors"] += len(vectors)
            counts["weights"] += len(vectors["weights"].flatten())
        return Outcome(parts, counts, attachments, types_of(TELLING_TERMS))


class SimilarDocuments(TellingTermsOptions, Result):
    """The documents most like each one, with the terms that they share."""

    VERSION = 2

    top = UnsharedCount(NEIGHBOURS, "Keep this many neighbours of each document (default: 5)", least=1, most=100)

    def requires(self) -> list[Stage]:
        return [self.clone(TellingTerms), self.clone(PrepareFiles)]

    def settings(self) -> dict[str, Any]:
        return {"top": self.top}

    def compute(self, engine: Engine, scratch: Path) -> Outcome:
        from improbable.arrays.columns import coalesce
        from improbable.similarity.blocks import blocks_of
        from improbable.similarity.neighbours import similar_documents
        from improbable.similarity.schemas import VECTORS
        from improbable.storage.parts import BY_KEY, read_part

        terms, prepared = (task.receipt() for task in self.needs())
        paths = map(self.workspace.path, sorted(terms.attachments))
        vectors = (batch for path in paths for batch in read_part(path, VECTORS))
        blocks = blocks_of(vectors, terms.counts["vectors"], terms.counts["weights"], scratch)
        # Setting up a search is mostly work for one core, so it goes on beside the search before.
        searches = prefetched(similar_documents(*block, self.top, prepared.counts["documents"]) for block in blocks)
        found = chain.from_iterable(searches)
        return self.store(coalesce(filter(len, found), _PART_BYTES), BY_KEY)
