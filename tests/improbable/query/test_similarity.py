"""Similar documents, against scikit-learn's exact cosines."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from harness import Project, shared
from scipy.sparse import csr_matrix
from sklearn.metrics.pairwise import cosine_similarity

from improbable.arrays import top_k
from improbable.arrays.columns import codes_of, concat
from improbable.query.results import Results
from improbable.query.similarity import MOST_SIMILAR, Vectors, exact_neighbours
from improbable.storage.schemas import TF_IDF


def postings_of(folder, corpus):
    Project(folder, corpus=shared(corpus)).run("TfIdf")
    results = Results(str(folder / "output"))
    return concat(list(results.batches(results.receipt("tf_idf"))))


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    return postings_of(tmp_path_factory.mktemp("news"), "data/reuters.avro")


def neighbours_of(postings, batches=7):
    rows, names = codes_of(postings["doc"])
    vectors, size = Vectors(len(names)), len(postings) // batches + 1
    for first in range(0, len(postings), size):
        vectors.add(*vectors.digest(postings[first : first + size], rows[first : first + size]))
    return [column.to_numpy() for column in vectors.neighbours().columns]


def exact_cosines(postings, rows):
    matrix = csr_matrix((postings["tf_idf"].to_numpy(), (codes_of(postings["doc"])[0], codes_of(postings["term"])[0])))
    cosines = cosine_similarity(matrix[rows], matrix)
    cosines[np.arange(len(rows)), rows] = 0
    return cosines


def test_a_small_corpus_is_compared_exactly(tmp_path):
    postings = postings_of(tmp_path, "data/eight-texts")
    rows, others, cosines = neighbours_of(postings)
    exact = exact_cosines(postings, np.arange(8))
    assert others.reshape(8, -1).tolist() == np.argsort(-exact)[:, :MOST_SIMILAR].tolist()
    assert cosines == pytest.approx(exact[rows, others], abs=1e-5)


def test_a_large_corpus_gets_nearly_the_best_neighbours(news):
    rows, others, cosines = neighbours_of(news)
    sampled = rows % 10 == 0
    exact = exact_cosines(news, np.arange(0, 10_788, 10))
    best = -np.sort(-exact)[:, :MOST_SIMILAR]
    true, cosines, rows = exact[rows[sampled] // 10, others[sampled]], cosines[sampled], rows[sampled] // 10

    assert (true >= best[rows, -1] - 1e-6).sum() / (best > 0).sum() > 0.8
    assert true.sum() / best.sum() > 0.97
    assert (cosines <= true + 1e-5).all()
    assert np.mean(np.abs(cosines - true) < 1e-5) > 0.95


def test_neighbours_do_not_depend_on_how_postings_arrive(news, monkeypatch):
    expected = neighbours_of(news)
    monkeypatch.setattr(top_k, "_SPARE_ROWS", 0)
    shuffled = neighbours_of(news.take(np.random.default_rng(0).permutation(len(news))), batches=23)
    assert np.array_equal(shuffled[1], expected[1])


def test_one_documents_neighbours_are_exact(news):
    names = news["doc"].dictionary
    own = news.filter(pc.equal(news["doc"].indices, 5))
    found = exact_neighbours(names[5].as_py(), own, [news[:300_000], news[300_000:]])
    (exact,) = exact_cosines(news, [5])
    best = np.argsort(-exact)[:MOST_SIMILAR]
    assert found["similar"].to_pylist() == names.take(best).to_pylist()
    assert found["cosine"].to_pylist() == pytest.approx(exact[best], abs=1e-6)


def test_many_identical_documents_each_get_neighbours():
    count = 50_000
    columns = [["same"] * count, list(map(str, range(count))), [1] * count, [count] * count, [0.5] * count]
    rows, others, cosines = neighbours_of(pa.record_batch(columns, schema=TF_IDF))
    assert np.bincount(rows).tolist() == [MOST_SIMILAR] * count
    assert (rows != others).all()
    assert set(cosines) == {1}
