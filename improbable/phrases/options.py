"""What decides a document's candidate phrases, besides its text."""

from collections.abc import Sequence
from typing import NamedTuple

from improbable.phrases.language_codes import AUTO, UNLISTED
from improbable.scoring.term_table import TermTable


class PhraseOptions(NamedTuple):
    common_terms: TermTable
    language: str = AUTO
    # A language whose list applies to every document, beside the document's own.
    stop_language: str = UNLISTED
    # Terms that no phrase may hold, however they are written.
    stop_words: Sequence[str] = ()
    no_names: bool = False
