"""G² of a phrase's two-by-two table, and for `spread` the geometric mean of two of those"""

from typing import Any

import numpy as np

from improbable.cli.explanations import Explanation, Step, figure
from improbable.distinctive import SPREAD, measures
from improbable.distinctive.measures import Figures

_MEANINGS = {
    "count": "occurrences in the group, in any inflection",
    "documents": "documents of the group that hold it",
    "size": "terms in the group, in its language",
    "group_documents": "documents in the group, in its language",
}
_DISCOUNTED = "the same, with copies and letterhead discounted"


def explain(row: dict[str, Any], measure: str, rank: int | None, sides: tuple[str, str]) -> Explanation:
    """`row` has a phrase's figures in a group, and `sides` the names of the group and of the others."""
    figures = {name: np.array([value]) for name, value in row.items()}
    (score,) = _numbers(measures.MEASURES[measure](figures))
    steps = [Step(name, row[name], "", meaning) for name, meaning in _MEANINGS.items()]
    steps += [Step(f"other_{name}", row[f"other_{name}"]) for name in _MEANINGS]
    if measure == SPREAD:
        steps += _spread(row, figures, score)
    else:
        steps.append(_keyness("score", measures.plain_table(figures)))
    table = _table(sides, *_numbers(*measures.plain_table(figures)))
    if rank:
        return Explanation(row["phrase"], [*steps, Step("rank", rank)], "", table)
    return Explanation(row["phrase"], steps, _why_not(figures, score), table)


def _spread(row: dict[str, Any], figures: Figures, score: float) -> list[Step]:
    """Weighted figures are shown where they differ from the plain ones."""
    pairs = [(f"{side}weighted_{name}", f"{side}{name}") for side in ("", "other_") for name in _MEANINGS]
    steps = [Step(name, row[name], "", _DISCOUNTED) for name, plain in pairs if row[name] != row[plain]]
    (steady,) = _numbers(measures.steady_count(figures))
    count, most, documents = (figure(row[name]) for name in ("weighted_count", "most", "weighted_documents"))
    is_trimmed = steady not in (0, row["weighted_count"])
    working = f"({count} - {most}) × {documents}/({documents} - 1)" * is_trimmed
    steps += [
        Step("most", row["most"], "", "occurrences in the document that has most"),
        Step("steady_count", steady, working, "the count if that document were like the others that hold it"),
        by_count := _keyness("by_occurrences", measures.occurrence_table(figures)),
        by_documents := _keyness("by_documents", measures.document_table(figures)),
    ]
    working = f"({figure(by_count.value)} × {figure(by_documents.value)})^0.5"
    return [*steps, Step("score", score, working * bool(score))]


def _keyness(quantity: str, table: measures.Table) -> Step:
    (value,) = _numbers(measures.keyness(*table))
    if not value:
        return Step(quantity, 0, "", "its rate is no higher in the group")
    cells = (_numbers(*each) for each in measures.observed_and_expected(*table))
    # The large cells differ little from what is expected, so they need all their digits.
    terms = (f"{seen:.12g} × ln({seen:.12g}/{expected:.14g})" for seen, expected in cells if seen)
    return Step(quantity, value, f"2 × ({' + '.join(terms)})", "G²")


def _why_not(figures: Figures, score: float) -> str:
    if score:
        return "It is not listed: it is below --top, or a piece or a variant of a phrase that is."
    if not measures.is_commoner(*measures.plain_table(figures))[0]:
        return "It is not listed, as it is no commoner in the group than in the others."
    if not measures.steady_count(figures)[0]:
        return "It is not listed, as it comes from one document, from copies of one, or from letterhead."
    if not measures.keyness(*measures.document_table(figures))[0]:
        return "It is not listed, as the others' documents hold it as often."
    (least,) = _numbers(measures.least_evidence(figures["weighted_size"], figures["other_weighted_size"]))
    return f"It is not listed, as that takes a steady_count of 3, and by_occurrences of {least:.2f}."


def _table(sides: tuple[str, str], *table: float) -> list[tuple[str, ...]]:
    rows = [
        (side, f"{count:,.0f}", f"{size - count:,.0f}", f"{1e6 * count / max(size, 1):,.1f}")
        for side, count, size in zip(sides, table[::2], table[1::2], strict=True)
    ]
    return [("", "this phrase", "other terms", "per million"), *rows]


def _numbers(*arrays: np.ndarray) -> list[float]:
    return [float(each[0]) for each in arrays]
