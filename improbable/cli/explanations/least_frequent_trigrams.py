"""log_p(a b c) = ln(count(a)/total) + ln(count(b)/total) + ln(count(c)/total)"""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from improbable.cli.explanations import Explanation, Step
from improbable.query.document import Document
from improbable.query.selection import select
from improbable.query.texts import NOT_FOUND
from improbable.storage import row_writer
from improbable.text.tokeniser import terms_in

_STAGE = "least_frequent_trigrams"


def explain(document: Document, phrase: str) -> Iterator[Explanation]:
    """A longer phrase, such as a super SIP, is each of its trigrams in turn."""
    terms = terms_in(phrase)
    trigrams = list(dict.fromkeys(" ".join(terms[first : first + 3]) for first in range(len(terms) - 2)))
    if not trigrams:
        return
    results, receipt = document.results, document.receipts[_STAGE]
    places, _ = document.texts.find(np.zeros(len(trigrams), np.int32), pa.array(trigrams))
    frequencies = select(results, results.receipt("term_frequencies", receipt), "term", terms)
    counts = dict(zip(*frequencies.to_pydict().values(), strict=True))
    totals = results.batches(results.receipt("total_num_terms", receipt))
    total = sum(each for batch in totals for each in batch["total"].to_pylist())
    rows = document.rows(_STAGE)
    ranks = dict(zip(row_writer.blank_joined(rows["trigram"]).to_pylist(), rows["rank"].to_pylist(), strict=True))
    for trigram, place in zip(trigrams, places, strict=True):
        if place == NOT_FOUND:
            yield Explanation(trigram, [], "These terms do not stand together in one line of the document.")
            continue
        steps = _steps(trigram.split(" "), counts, total)
        if trigram in ranks:
            rank = Step("rank", ranks[trigram], "", "1 + the trigrams with a smaller product")
            yield Explanation(trigram, [*steps, rank])
        else:
            yield Explanation(trigram, steps, f"Its rank is beyond --top {receipt.settings['top']}.")


def _steps(terms: list[str], counts: dict[str, int], total: int) -> list[Step]:
    own = [counts[term] for term in terms]
    logs = [f"ln({count}/{total})" for count in own]
    steps = [Step("total", total, "", "terms in the corpus")]
    steps += [Step(f"count({term})", counts[term], "", "in the corpus") for term in dict.fromkeys(terms)]
    steps += [
        Step(f"ln p({term})", math.log(counts[term] / total), f"ln({counts[term]}/{total})")
        for term in dict.fromkeys(terms)
    ]
    log_p = sum(math.log(count / total) for count in sorted(own))
    product = Step("product", math.prod(own), " × ".join(map(str, own)), "what trigrams are ranked by")
    return [*steps, Step("log_p", log_p, " + ".join(logs)), product]
