"""Mending the words that typesetting broke."""

import pyarrow as pa
import pytest
import reference
from harness import shared
from hypothesis import given, settings
from hypothesis import strategies as st

from improbable.text.tokeniser import tokenise
from jobs.prepare_files import add_terms


def mended(*texts):
    return [" ".join(filter(None, terms)) for terms in tokenise(pa.array(texts), mend=True).to_pylist()]


@pytest.mark.parametrize("gap", ["- ", "-\n", "-\r\n", "- \r   ", "\u2010\n", "\u00ad\n", "-\n\f"])
def test_a_word_is_mended_however_it_was_broken(gap):
    assert mended(f"The law{gap}yer was spó{gap}źniony.") == ["the lawyer was spóźniony"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("some- thing, some thing, something", "something some thing something"),
        ("some- thing, some thing", "some thing some thing"),
        ("re-\ncover, re-cover, recover", "re cover re cover recover"),
        ("INTER-\nNATIONAL and international", "international and international"),
        ("Baden-\nWürttemberg", "baden württemberg"),
        ("short- and long-term", "short and long term"),
        ("Ein- und Ausgang", "ein und ausgang"),
        ("a thous-\nand, a thousand", "a thousand a thousand"),
        ("well-\nknown", "well known"),
        ("state-of-the-\nart", "state of the art"),
        ("pages 12-\n14, an e- mail, a dash - here, or-- there", "pages 12 14 an e mail a dash here or there"),
        ("amia-\n\nbility", "amia bility"),
        ("amia-\n\nbility, ner-\n\nvous, nervous", "amiability nervous nervous"),
        ("北京- 上海", "北京 上海"),
    ],
)
def test_the_documents_own_evidence_decides(text, expected):
    assert mended(text) == [expected]


def test_no_other_document_is_evidence_or_is_joined():
    texts = "some- thing, some thing", "something law-", " yer"
    assert mended(*texts) == ["some thing some thing", "something law", "yer"]


@pytest.mark.parametrize("span", ["line", "paragraph"])
def test_a_title_is_not_joined_to_the_text(span):
    columns = {"doc": ["d"], "title": ["Law-"], "metadata": [""], "file": [""], "record": [0]}
    table = pa.table(columns | {"text": pa.array(["yer tur-\n  bine"], pa.large_string())})
    assert add_terms(table, span, 1)["terms"].to_pylist() == [["law", "", "yer", "turbine", ""]]


WORDS = st.sampled_from(["ab", "cd", "abcd", "Cd", "éf", "abéf", "and", "aband", "self", "x", "7a", "gh", "北京"])
GAPS = st.sampled_from([" ", "-", "‐", "- ", "- ", "-\n", "-\r\n ", "-\n\n", "\u00ad\n", "\n", "-- ", "”- ", "-'"])


@settings(max_examples=400)
@given(st.lists(st.lists(st.tuples(WORDS, GAPS).map("".join), max_size=14).map("".join), min_size=1, max_size=3))
def test_equals_the_rules_in_plain_python(texts):
    found = (" ".join(term or "\n" for term in terms) for terms in tokenise(pa.array(texts), mend=True).to_pylist())
    lines = [[line.split() for line in each.split("\n") if line.strip()] for each in found]
    assert lines == list(map(reference.lines_of, texts))


def test_the_shared_case():
    terms = set(mended(shared("cases/broken-words.txt").read_text())[0].split())
    assert terms >= {"turbine", "remarkable", "mooring", "inspection", "righting", "short", "determining"}
    assert not terms & {"tur", "able", "ing", "tion", "selfrighting", "shortand", "pricedetermining"}


def test_keep_broken_words_and_back(project):
    project.write({"a.txt": "A law-\nyer."})
    for options, terms in [([], {"a", "lawyer"}), (["--keep-broken-words"], {"a", "law", "yer"})]:
        project.run("TermFrequencies", *options)
        assert {row["term"] for row in project.rows("term_frequencies")} == terms
