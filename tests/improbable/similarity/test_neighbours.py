"""Telling terms and similar documents, against a plain statement of their formulas."""

import math
import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from harness import Project, shared

from improbable.arrays.columns import concat
from improbable.phrases.languages import stop_terms
from improbable.similarity import blocks, neighbours
from improbable.similarity.schemas import VECTORS

FUNCTION_WORDS = {"en": "the of and that with", "de": "der und nicht ich sie"}
LICENCE = "Donations to the Foundation are refundable under this trademark licence.\n" * 5


def book(title, text):
    marks = [f"*** {end} OF THE PROJECT GUTENBERG EBOOK ***\n" for end in ("START", "END")]
    return f"Project Gutenberg's {title}\nA header about lanterns\n{marks[0]}\n{text}\n\n{marks[1]}{LICENCE}"


@pytest.fixture(scope="module")
def texts():
    chance, texts = random.Random(0), {}
    for language, common in FUNCTION_WORDS.items():
        subjects = [f"{language}word{number}" for number in range(150)]
        for number in range(12):
            words = chance.choices(subjects, range(150, 0, -1), k=60) + common.split() * 20 + [f"{language}all"] * 9
            texts[f"{language}{number}"] = " ".join(chance.sample(words, len(words)))
    return texts


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, texts):
    files = {f"{doc}.txt": text for doc, text in texts.items()}
    project = Project(tmp_path_factory.mktemp("mixed")).write(files)
    project.run("SimilarDocuments", "--shard-size", 2000)
    return project


def idf_by_document(texts):
    counts = {doc: Counter(text.split()) for doc, text in texts.items()}
    df = Counter(term for each in counts.values() for term in each)
    return {
        doc: {term: (tf, math.log(13 / df[term])) for term, tf in each.items() if term not in stop_terms(doc[:2])}
        for doc, each in counts.items()
    }


def test_telling_terms_are_tf_idf_within_the_language(mixed, texts):
    found = mixed.rows("telling_terms")
    for doc, terms in idf_by_document(texts).items():
        best = sorted((-round(tf * idf, 4), term) for term, (tf, idf) in terms.items())[:10]
        own = [row for row in found if row["doc"] == doc]
        assert [row["term"] for row in own] == [term for _, term in best]
        assert [row["score"] for row in own] == pytest.approx([-score for score, _ in best], abs=1e-3)
    assert max(mixed.rows("tf_idf"), key=lambda row: row["tf_idf"])["term"] in " ".join(FUNCTION_WORDS.values())


def test_a_small_corpus_is_compared_exactly(mixed, texts):
    vectors = {}
    for doc, terms in idf_by_document(texts).items():
        weights = {term: (1 + math.log(tf)) * math.sqrt(idf) for term, (tf, idf) in terms.items()}
        vectors[doc] = {term: weight / math.hypot(*weights.values()) for term, weight in weights.items()}
    found = mixed.rows("similar_documents")
    for doc, own in vectors.items():
        products = {other: {t: own[t] * each[t] for t in own.keys() & each} for other, each in vectors.items()}
        best = sorted(products.keys() - {doc}, key=lambda other: -sum(products[other].values()))[:5]
        rows = [row for row in found if row["doc"] == doc]
        assert [(row["rank"], row["similar"]) for row in rows] == list(enumerate(best, 1))
        for row in rows:
            shares = products[row["similar"]]
            assert row["score"] == pytest.approx(sum(shares.values()), abs=1e-4)
            assert [shares[term] for term in row["shared"].split(", ")] == pytest.approx(
                sorted(shares.values())[:-6:-1]
            )


def test_a_licence_is_in_no_term_passage_or_likeness(project):
    files = {
        "a.txt": book("Tides", "The lanterns of the harbour, and the harbour wall."),
        "b.txt": book("Hives", "The bees are in the heather."),
        "c.txt": "It is a walk along the harbour.",
        "empty.txt": "",
    }
    project.write(files).run("SimilarDocuments", "--ngrams", 2)
    terms = [(row["term"], row["tf"]) for row in project.rows("telling_terms") if row["doc"] == "a"]
    assert sorted(terms) == [("harbour", 2), ("harbour wall", 1), ("lanterns", 1), ("wall", 1)]
    assert [(row["doc"], row["similar"], row["shared"]) for row in project.rows("similar_documents")] == [
        ("a", "c", "harbour"),
        ("c", "a", "harbour"),
    ]
    shown = project.improbable("show", "a").stdout
    assert "The lanterns of the harbour" in next(line for line in shown.split("\n") if "\tlanterns\t" in line)


def vectors_of(weights):
    rows = [sorted(each.items(), key=lambda item: -item[1]) for each in weights]
    terms = pa.array([[term for term, _ in row] for row in rows])
    units = [[weight / math.hypot(*(each for _, each in row)) for _, weight in row] for row in rows]
    lists = pa.ListArray.from_arrays(terms.offsets, terms.flatten().dictionary_encode())
    return pa.record_batch([[f"{number:04}" for number in range(len(rows))], lists, units], schema=VECTORS)


def similar(vectors, scratch, batches=3):
    size = len(vectors) // batches + 1
    pieces = [vectors[first : first + size] for first in range(0, len(vectors), size)]
    held = list(blocks.blocks_of(pieces, len(vectors), len(vectors["weights"].flatten()), scratch))
    found = [rows for block in held for rows in neighbours.similar_documents(*block, 5, len(vectors))]
    return concat(found).to_pylist(), [len(block) for block, _ in held]


def test_near_copies_are_one_entry_and_crowd_out_nothing(tmp_path):
    notice = {f"notice{number}": 1 for number in range(12)}
    copies = [notice | {f"sender{number % 1500}": 0.8} for number in range(3000)]
    others = [{"notice0": 1, "pier": 1, "tide": 1}, {"pier": 1, "gull": 5}, {"gull": 0.001, "bees": 1}]
    rows, _ = similar(vectors_of([*copies, *others]), tmp_path)
    by_doc = {
        doc: [(row["similar"], row["copies"]) for row in rows if row["doc"] == doc] for doc in ("0000", "0007", "3000")
    }
    assert by_doc == {
        "0000": [("0001", 2998), ("3000", 0)],
        "0007": [("0000", 2998), ("3000", 0)],
        "3000": [("0000", 2999), ("3001", 0)],
    }
    assert not [row for row in rows if "3002" in (row["doc"], row["similar"])]


@pytest.fixture(scope="module")
def pairs():
    """Each even vector has the same heaviest terms as the next, and they differ in the rest."""
    chance = random.Random(1)
    rest = [{f"common{chance.randrange(300)}": 0.5 + chance.random() for _ in range(8)} for _ in range(2400)]
    return vectors_of([each | {f"a{n // 2}": 3, f"b{n // 2}": 2} for n, each in enumerate(rest)])


def test_a_large_corpus_finds_planted_pairs_however_it_is_divided(pairs, tmp_path):
    rows, _ = similar(pairs, tmp_path)
    assert [int(row["similar"]) for row in rows if row["rank"] == 1] == [number ^ 1 for number in range(len(pairs))]
    assert similar(pairs.take(np.arange(len(pairs))[::-1]), tmp_path, batches=7)[0] == rows


def test_blocks_bound_what_is_held_and_keep_the_pairs(pairs, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_WEIGHTS_IN_A_BLOCK", 9000)
    rows, sizes = similar(pairs, tmp_path)
    assert max(sizes) < len(pairs) / 3
    assert sorted((int(row["doc"]), int(row["similar"])) for row in rows if row["rank"] == 1) == [
        (number, number ^ 1) for number in range(len(pairs))
    ]
    assert similar(pairs, tmp_path, batches=7)[0] == rows
    _, sizes = similar(vectors_of([{"same": 1}] * 5000), tmp_path)
    assert max(sizes) <= 1500


@pytest.mark.trial
def test_the_news_gets_nearly_the_best_neighbours(tmp_path):
    from scipy.sparse import csr_array

    from improbable.query.results import Results
    from improbable.storage.parts import read_part

    (project := Project(tmp_path, corpus=shared("data/reuters.avro"))).run("SimilarDocuments")
    results = Results(str(tmp_path / "output"))
    paths = map(results.workspace.path, sorted(results.receipt("telling_terms").attachments))
    vectors = concat([batch for path in paths for batch in read_part(path, VECTORS)])
    matrix = csr_array((vectors["weights"].flatten(), vectors["terms"].flatten().indices, vectors["terms"].offsets))
    cosines = (matrix[::10] @ matrix.T).toarray()
    np.fill_diagonal(cosines[:, ::10], 0)
    exact = cosines.max(axis=1)
    nearest = {row["doc"]: row["score"] for row in project.rows("similar_documents") if row["rank"] == 1}
    found = np.array([nearest.get(doc, 0) for doc in vectors["doc"].to_pylist()[::10]])
    assert (found <= exact + 1e-4).all()
    assert np.mean(found > exact - 1e-4) > 0.7
    assert found.sum() / exact.sum() > 0.96


def test_what_is_left_of_markup_is_no_telling_term(project):
    project.write({"tweet.txt": "RT scones &amp; jam &amp; cream https://harbour", "other.txt": "the tide is out"})
    project.run("SimilarDocuments")
    told = {row["term"] for row in project.rows("telling_terms") if row["doc"] == "tweet"}
    assert told == {"scones", "jam", "cream", "harbour"}
