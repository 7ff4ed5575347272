"""A document that is searched for phrases in sections, against the same document taken whole."""

import random

import numpy as np
import pyarrow as pa
import pytest
from distinctive_reference import WORDS, phrases_in

from improbable.arrays.encoded import decoded_batch
from improbable.phrases import sections
from improbable.phrases.extraction import candidates_of, languages_of
from improbable.phrases.options import PhraseOptions
from improbable.phrases.schemas import CANDIDATES, WHOLE_COUNTS
from improbable.scoring.term_table import TermTable
from improbable.text.tokeniser import tokenise

NO_CORPUS = TermTable.of(list, 1, 1)
GERMAN = "Die Sonnenuhren sind in dem Garten, und er hat eine Sonnenuhr.\n\n"


def paragraphs(count, seed=0):
    chance = random.Random(seed)
    return "".join(" ".join(chance.choices([*WORDS[:5], "and", ","], k=12)) + ".\n\n" for _ in range(count))


def prepared(*texts):
    columns = {"doc": list(map(str, range(len(texts)))), "title": [""] * len(texts)}
    terms = tokenise(pa.array([f"\0\n{text}\0\n" for text in texts]), mend=True)
    return pa.record_batch(columns | {"text": pa.array(texts, "large_string"), "terms": terms})


def found_in(*texts):
    rows = decoded_batch(candidates_of(prepared(*texts), PhraseOptions(NO_CORPUS, "en")), CANDIDATES).to_pylist()
    return [row | {"phrase": ["".join(each).rstrip() for each in row["tokens"]]} for row in rows]


def whole_counts(row):
    keys = [key for key, is_whole in zip(row["key"], row["is_whole"], strict=True) if is_whole]
    return dict(zip(keys, zip(*(row[name] for name in WHOLE_COUNTS), strict=True), strict=True))


@pytest.fixture
def shorten(monkeypatch):
    def patch():
        monkeypatch.setattr(sections, "LONG_DOCUMENT", 2000)
        monkeypatch.setattr(sections, "SECTION", 1000)

    return patch


def test_counts_are_exact_across_sections(shorten):
    texts = paragraphs(3), paragraphs(300, 1), paragraphs(200, 2), paragraphs(2, 3)
    taken_whole = found_in(*texts)
    shorten()
    for text, row, expected in zip(texts, found_in(*texts), taken_whole, strict=True):
        assert dict(zip((tuple(each.split()) for each in row["phrase"]), row["tf"], strict=True)) == phrases_in(text)
        assert (row["document_words"], row["clauses"][0]) == (expected["document_words"], expected["clauses"][0])
        assert (len(row["clauses"]) == 1) == (len(text) > 2000)
        counts, expected = whole_counts(row), whole_counts(expected)
        assert len(shared := counts.keys() & expected.keys()) > 3
        assert {key: counts[key] for key in shared} == {key: expected[key] for key in shared}


@pytest.mark.parametrize(
    ("sentence", "phrase"), [("The harbour wall and the tower. ", "harbour wall"), ("東京の天気。", "天気")]
)
def test_one_long_line_is_cut_between_sentences(shorten, sentence, phrase):
    shorten()
    (row,) = found_in(sentence * 1000)
    assert row["tf"][row["phrase"].index(phrase)] == 1000


def test_text_with_no_blank_or_mark_is_cut_between_characters(shorten):
    shorten()
    pieces = sections.sections_of(np.frombuffer(("東京の天気" * 1000).encode(), np.uint8))
    assert max(map(len, pieces)) < 4000
    assert "".join(bytes(each).decode() for each in pieces) == "東京の天気" * 1000


def test_a_phrase_that_comes_late_keeps_its_place_and_its_spelling(shorten):
    shorten()
    (row,) = found_in(paragraphs(100) + "The Harbour Wall fell.\n\n" + "A harbour wall.\n\n" * 200)
    words = len(paragraphs(100).replace(",", "").replace(".", "").split())
    assert whole_counts(row)["en harbour wall"][WHOLE_COUNTS.index("first")] == words + 1
    assert row["phrase"][row["key"].index("en harbour wall")] == "harbour wall"


def test_the_language_is_that_of_most_of_the_document(shorten):
    shorten()
    documents = prepared("It is in the garden, and he has one of them.\n\n" * 60 + GERMAN * 600, GERMAN)
    assert languages_of(documents, NO_CORPUS).to_pylist() == ["de", "de"]
    assert candidates_of(documents, PhraseOptions(NO_CORPUS))["language"].to_pylist() == ["de", "de"]


def test_a_collection_of_gutenberg_books_is_not_cut_off_at_the_first_licence(monkeypatch):
    book = "*** START OF THE PROJECT GUTENBERG EBOOK X ***\n\nThe {}.\n\n*** END OF THE PROJECT GUTENBERG EBOOK X ***\n"
    text = book.format("harbour wall") + book.format("signal tower")
    monkeypatch.setattr("improbable.phrases.prose._LONGEST_BOOK", len(text) - 1)
    assert {"harbour wall", "signal tower"} <= set(found_in(text)[0]["phrase"])
