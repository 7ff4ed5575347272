"""How often the nearest novel is by the same author, and the nearest story on the same topic."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from benchmarks.corpora import SHARED, check_setup, novels
from benchmarks.timing import OUTPUT, luigi, print_table
from improbable.arrays.columns import codes_of, concat
from improbable.query.results import Results

_ROWS_AT_ONCE = 500


def ours(results: Results) -> dict[str, str]:
    rows = (row for batch in results.batches(results.receipt("similar_documents")) for row in batch.to_pylist())
    return {row["doc"]: row["similar"] for row in rows if row["rank"] == 1}


def by_plain_tf_idf(results: Results) -> dict[str, str]:
    """The exact cosine of the published rows, on every pair."""
    postings = concat(list(results.batches(results.receipt("tf_idf"))))
    (docs, names), weights = codes_of(postings["doc"]), postings["tf_idf"].to_numpy()
    lengths = np.sqrt(np.bincount(docs, weights**2)).clip(1e-9)
    matrix = csr_array((weights / lengths[docs], (docs, codes_of(postings["term"])[0])))
    nearest = []
    for first in range(0, len(names), _ROWS_AT_ONCE):
        cosines = (matrix[first : first + _ROWS_AT_ONCE] @ matrix.T).toarray()
        np.fill_diagonal(cosines[:, first:], 0)
        nearest += cosines.argmax(axis=1).tolist()
    return dict(zip(names.to_pylist(), names.take(nearest).to_pylist(), strict=True))


def rates(corpus: Path, labels_of: Callable[[str], set[str]]) -> list[str]:
    """A document with no neighbour is a miss."""
    luigi("SimilarDocuments", corpus).seconds()
    results = Results(str(OUTPUT))
    total = results.receipt("prepare_files").counts["documents"]
    found = (method(results).items() for method in (by_plain_tf_idf, ours))
    return [f"{sum(bool(labels_of(doc) & labels_of(other)) for doc, other in each) / total:.1%}" for each in found]


def main() -> None:
    check_setup()
    lines = map(json.loads, (SHARED / "data/reuters-topics.jsonl").read_text().splitlines())
    topics = {line["id"]: set(line["topics"]) for line in lines}
    rows = [
        ["novel is by the same author", *rates(novels(), lambda doc: {doc.partition("_")[0].lower()})],
        ["story shares a topic", *rates(SHARED / "data/reuters.avro", topics.__getitem__)],
    ]
    print_table(["The nearest", "Cosine of plain tf-idf", "`SimilarDocuments`"], rows)


if __name__ == "__main__":
    main()
