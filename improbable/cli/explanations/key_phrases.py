"""score = frequency × position × length × form × rarity"""

import math
from collections.abc import Iterator
from typing import Any

from improbable.cli.explanations import Explanation, Step, figure
from improbable.cli.explanations.traced import traced
from improbable.phrases import formula
from improbable.phrases.schemas import COUNTS, QUERIED_PHRASES
from improbable.query.document import Document
from improbable.text.tokeniser import terms_in, tokenise

_MEANINGS = {
    "tf": "occurrences here, in any inflection",
    "alone": "of those, with no content word on either side",
    "as_name": "of those, written as a name",
    "as_acronym": "of those, written as an acronym",
    "as_gerund": "of those, ending in -ing",
    "first": "words before the first of them",
    "document_words": "words in the document",
    "words": "words in the phrase",
    "letters": "letters in the phrase; a Han character counts as three",
    "links": "linking words in it, such as “of”",
    "df": "documents in this language with the phrase as a candidate",
    "documents": "documents in this language",
}


def explain(document: Document, phrase: str) -> Iterator[Explanation]:
    """Only the phrases that were kept have their counts on record."""
    rows, terms = document.rows("key_phrases", QUERIED_PHRASES), terms_in(phrase)
    spellings = tokenise(rows["phrase"]).to_pylist() if len(rows) else []
    places = [place for place, spelt in enumerate(spellings) if list(filter(None, spelt)) == terms]
    for row in (rows[place : place + 1].to_pylist()[0] for place in places):
        yield Explanation(row["phrase"], _steps(row))
    if not places:
        yield Explanation(" ".join(terms), [], "It is not among the document's key phrases.")


def _steps(row: dict[str, Any]) -> list[Step]:
    counts = {name: traced(row[name]) for name in (*COUNTS, "df", "documents")}
    factors = formula.own_factors(counts, traced(row["language"] == "en"))
    factors.append(formula.rarity(counts["df"], counts["documents"], counts["words"]))
    steps = [Step(name, row[name], "", _MEANINGS.get(name, "")) for name in counts]
    for name, factor in zip(formula.FACTORS, factors, strict=True):
        note = f"for its kind of phrase, in the language {row['language']}" * (name == "form")
        # Rows that an earlier release scored have another formula.
        working = traced(factor).text * math.isclose(traced(factor).value, row[name], rel_tol=1e-6)
        steps.append(Step(name, row[name], working, note))
    product = " × ".join(figure(row[name]) for name in formula.FACTORS)
    return [*steps, Step("score", row["score"], product), Step("rank", row["rank"])]
