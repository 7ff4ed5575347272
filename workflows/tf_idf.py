"""The tf-idf article's graph."""

from __future__ import annotations

import math
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from improbable.errors import MissingInputError, OptionError
from improbable.runtime.console import plural
from improbable.scoring.weights import IDF, NORM, TF
from improbable.storage.files import read_bytes
from workflows.base.parameters import Choice, Count, CountOrShare, Location, UnsharedCount
from workflows.base.result import Result
from workflows.base.run import current_run
from workflows.base.stage import Stage
from workflows.base.task import CorpusTask
from workflows.prepare_files import PrepareFiles

if TYPE_CHECKING:
    from jobs.base.shapes import Job


class DocumentCount(Stage):
    """How many documents there are."""

    def requires(self) -> Stage:
        return self.clone(PrepareFiles)


class TfIdfOptions(CorpusTask):
    HELP_GROUP = "tf-idf"

    tf = Choice("raw", TF, "A term's weight in a document")
    idf = Choice("plain", IDF, "Its weight in the corpus")
    norm = Choice("none", NORM, "How a document's scores are scaled")
    ngrams = Count(1, "Terms have from one to this many words", least=1, most=20)
    min_df = CountOrShare("1", "Drop terms in fewer documents than this count, or share")
    max_df = CountOrShare("1.0", "Drop terms in more documents than this count, or share")
    stop_words = Location("", "A file of words to leave out")


class TfIdf(TfIdfOptions, Result):
    """The weight of each term in each document."""

    top = UnsharedCount(0, "Keep this many terms of each document; 0 keeps all (default)")

    def requires(self) -> list[Stage]:
        return [self.clone(PrepareFiles), self.clone(DocumentCount)]

    def settings(self) -> dict[str, Any]:
        if self.min_df.isdecimal() == self.max_df.isdecimal() and float(self.min_df) > float(self.max_df):
            raise OptionError(f"--min-df {self.min_df} is above --max-df {self.max_df}, so no term could pass.")
        return super().settings() | {"stop_words": self.stop_terms()}

    def stop_terms(self) -> list[str]:
        """Read once a run, so that the fingerprint and the job see the same words."""
        return current_run().once(("stop words", self.stop_words), lambda: _read_terms(self.stop_words))

    def jobs(self, scratch: Path) -> list[Job]:
        from jobs.tf_idf_by_document import TfIdfByDocument

        documents = self.clone(DocumentCount).number()
        least, most = math.ceil(_as_count(self.min_df, documents)), math.floor(_as_count(self.max_df, documents))
        if max(least, 1) > most:
            raise OptionError(
                f"--min-df {self.min_df} is above --max-df {self.max_df} in a corpus of "
                f"{plural(documents, 'document')}, so no term could pass."
            )
        options = {"documents": documents, "tf": self.tf, "idf": self.idf, "ngrams": self.ngrams}
        if self.stop_words:
            options["stop_words"] = scratch / "stop_words.txt"
            options["stop_words"].write_text("\n".join(self.stop_terms()), "utf-8")
        jobs = [self.job(min_df=least, max_df=most, **options)]
        if self.top or self.norm != "none":
            jobs.append(TfIdfByDocument.of(norm=self.norm, top=self.top))
        return jobs


def _as_count(value: str, documents: int) -> Fraction:
    return Fraction(value) * (1 if value.isdecimal() else documents)


def _read_terms(path: str) -> list[str]:
    if not path:
        return []
    from improbable.readers.decoding import to_utf8
    from improbable.readers.limits import Refusal
    from improbable.text.tokeniser import terms_in

    try:
        return sorted(set(terms_in(to_utf8(read_bytes(path), "").decode())))
    except Refusal as refusal:
        raise OptionError(f"--stop-words {path}: {refusal}") from None
    except OSError as error:
        raise MissingInputError(
            f"--stop-words {path} cannot be read ({error.strerror}). Name a file of words."
        ) from None
