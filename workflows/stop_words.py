"""--stop-words, which tf-idf and the phrase tasks share."""

from pathlib import Path
from typing import Any

from improbable.errors import MissingInputError, OptionError
from improbable.phrases.language_codes import codes
from improbable.storage.files import read_bytes
from workflows.base.parameters import Location
from workflows.base.run import current_run
from workflows.base.task import CorpusTask


class FileOrLanguage(Location):
    metavar = "FILE|CODE"

    def normalize(self, path: Any) -> str:
        """A file that happens to be named as a language is still a file."""
        code = str(path).lower()
        is_language = len(code) == 2 and not Path(path).is_file() and code in codes()
        return code if is_language else super().normalize(path)


class StopWordsOption(CorpusTask):
    HELP_GROUP = "Phrases"

    stop_words = FileOrLanguage("", "Words to leave out of tf-idf and phrases: a file, or a language's code such as en")

    @property
    def stop_language(self) -> str:
        return "" if "/" in self.stop_words else self.stop_words

    def stop_terms(self) -> list[str]:
        """Read once a run, so that the fingerprint and the job see the same words."""
        key = ("stop words", self.stop_words, self.output_dir)
        return current_run().once(key, self._read_terms) if self.stop_words else []

    def write_stop_terms(self, scratch: Path) -> Path:
        (path := scratch / "stop_words.txt").write_text("\n".join(self.stop_terms()), "utf-8")
        return path

    def _read_terms(self) -> list[str]:
        if self.stop_language:
            from improbable.phrases.languages import stop_terms

            return stop_terms(self.stop_language)
        from improbable.readers.decoding import to_utf8
        from improbable.readers.limits import Refusal
        from improbable.text.tokeniser import terms_in

        try:
            # Receipts hold the words, which may be the very names that are to be kept out of sight.
            current_run().limit_to_readers_of(self.stop_words, self.output_dir)
            return sorted(set(terms_in(to_utf8(read_bytes(self.stop_words), "").decode())))
        except Refusal as refusal:
            raise OptionError(f"--stop-words {self.stop_words}: {refusal}") from None
        except OSError as error:
            raise MissingInputError(
                f"--stop-words {self.stop_words} cannot be read ({error.strerror}). Name a file of words, "
                "or a language by its two-letter code."
            ) from None
