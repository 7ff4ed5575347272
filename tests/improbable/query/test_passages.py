"""Finding phrases in the original text."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from improbable.arrays.columns import slices_of
from improbable.query import page
from improbable.query.passages import passage_of
from improbable.query.texts import Texts
from improbable.text import offsets, tokeniser
from improbable.text.tokeniser import terms_in
from jobs.prepare_files import add_terms


def prepared(*bodies, title="", span="line"):
    count = len(bodies)
    columns = {"doc": list(map(str, range(count))), "title": [title] * count, "metadata": [""] * count}
    columns |= {"file": [""] * count, "record": [0] * count, "text": pa.array(bodies, pa.large_string())}
    return add_terms(pa.table(columns), span, 1)


def texts_of(*bodies, **options):
    return Texts(prepared(*bodies, **options))


def rows_of(phrases, rows=None):
    ranks = np.arange(1, len(phrases) + 1, dtype=np.int32)
    return pa.record_batch([rows or [0] * len(phrases), phrases, -ranks * 1.0, ranks], schema=page.RANKED)


def place_terms(texts, terms, stop_words):
    return page.place_terms(texts, terms, stop_words, np.zeros(len(texts), int))


def shown(texts, placed):
    passages = (passage_of(texts, row) for row in placed.to_pylist())
    return ["".join(f"[{text}]" if marked else text for text, marked in passage) for passage in passages]


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("a tobacco-pouch, Flint, TINDER, and", "pouch flint tinder", "a tobacco-[pouch, Flint, TINDER], and"),
        ("Try Peerless Cocktails--Levy's!", "peerless cocktails levys", "Try [Peerless Cocktails--Levy's]!"),
        ("“’Tis O’Brien’s dogs’,” she said", "tis obriens dogs", "“’[Tis O’Brien’s dogs]’,” she said"),
        ("the ﬁnal ofﬁce—door", "final office", "the [ﬁnal ofﬁce]—door"),
        ("\ufeffan im\u00adprob\u00adable end", "improbable", "\ufeffan [im\u00adprob\u00adable] end"),
        ("我们在北京、上海工作。", "北京 上海", "我们在[北京、上海]工作。"),
        ("ＡＢＣ社のテスト", "abc 社", "[ＡＢＣ社]のテスト"),
        ("add ½ cup of İzmir figs", "cup of izmir", "add ½ [cup of İzmir] figs"),
        ("add ½ cup", "2 cup", "add [½ cup]"),
        ("ΟΔΟΣ. हिन्दी 😀 Ba\u0308ume", "हिन्दी bäume", "ΟΔΟΣ. [हिन्दी 😀 Ba\u0308ume]"),
        (unicodedata.normalize("NFD", "がぎ、ぐ cat！"), "ぐ cat", unicodedata.normalize("NFD", "がぎ、[ぐ cat]！")),
        ("his whis-\r\n  kers bristled", "whiskers bristled", "his [whis- kers bristled]"),
        ("red\nfox, then the Red Fox", "red fox", "red fox, then the [Red Fox]"),
        ("scatter the cat", "cat", "scatter the [cat]"),
        ("no such thing", "such luck", ""),
    ],
)
def test_a_phrase_is_shown_as_it_was_written(text, phrase, expected):
    texts = texts_of(f"{phrase} elsewhere", text)
    assert shown(texts, place_terms(texts, rows_of([phrase], [1]), []))[0].removesuffix(" …") == expected


@pytest.mark.parametrize("block_bytes", [8, 13, 30, 1000])
def test_terms_are_placed_alike_wherever_the_text_is_cut(block_bytes, monkeypatch):
    monkeypatch.setattr(offsets, "BLOCK_BYTES", block_bytes)
    text = "’Tis мой дом’ ’on the Bäume’s\nside, 北京 д’Арк dogs’ " * 5
    texts = texts_of(text)
    positions = np.flatnonzero(tokeniser.is_term(texts.vocabulary).take(texts.codes))
    found = slices_of(texts.data, *texts.bytes_at(np.zeros(len(positions), int), positions, positions))
    assert found.to_pylist() == re.findall(r"\w+(?:’\w+)*", text)


def test_terms_that_other_rules_made_get_no_passage_rather_than_a_wrong_one():
    documents = prepared("one two three", "four five")
    texts = Texts(
        documents.set_column(
            documents.schema.names.index("text"), "text", pa.array(["on two three", "four five"], pa.large_string())
        )
    )
    assert shown(texts, place_terms(texts, rows_of(["two", "five"], [0, 1]), []))[1] == "four [five]"
    assert "[" not in shown(texts, place_terms(texts, rows_of(["two"]), []))[0]


@given(
    st.lists(st.text("ab \n", max_size=30), min_size=1, max_size=3),
    st.lists(st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=3), max_size=4),
)
def test_all_occurrences_across_line_ends_equal_a_plain_count(bodies, phrases):
    asked = [(row, phrase) for row in range(len(bodies)) for phrase in phrases]
    rows, joined = np.array([row for row, _ in asked], int), pa.array([" ".join(each) for _, each in asked], "string")
    found = texts_of(*bodies).find_all(rows, joined, [tokeniser.LINE_END])
    assert np.bincount(found.phrases, minlength=len(asked)).tolist() == [
        sum(bodies[row].split()[at : at + len(phrase)] == phrase for at in range(30)) for row, phrase in asked
    ]


def test_a_passage_keeps_to_the_title_or_the_text():
    texts = texts_of("Bees swarm.", title="On Honey")
    assert shown(texts, place_terms(texts, rows_of(["honey", "bees"]), [])) == ["On [Honey]", "[Bees] swarm."]


def test_a_trigram_of_a_paragraph_may_be_wrapped():
    texts = texts_of("one two\r\n\r\nthree. One\r\n  two\r\nThree!", span="paragraph")
    assert shown(texts, page.place_trigrams(texts, rows_of(["one two three"]))) == ["one two\nthree. [One two Three]!"]


def test_a_term_of_several_words_may_span_stop_words():
    texts = texts_of("The Bank of the West")
    assert shown(texts, place_terms(texts, rows_of(["bank west"]), ["of", "the"])) == ["The [Bank of the West]"]


@pytest.mark.parametrize("filler", ["lengthy ", "網絡"])
def test_a_long_text_is_cut_between_words_or_characters(filler):
    texts = texts_of(filler * 200 + "needle " + filler * 200)
    (passage,) = shown(texts, place_terms(texts, rows_of(["needle"]), []))
    assert len(passage) < 300
    assert passage.replace(filler.strip(), " ").split() == ["…", "[needle]", "…"]


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("Oil. Prices fell as Oil Prices do", "Oil Prices", "Oil. Prices fell as [Oil Prices] do"),
        ("the crude \r\n   oil market", "crude oil", "the [crude oil] market"),
        ("crude\n\noil, crude\noil", "crude oil", "crude\noil, [crude oil]"),
        ("crude\u00a0oil", "crude oil", "[crude oil]"),
        ("a well-\nknown fact", "well-known fact", "a [well- known fact]"),
        ("artéries, arts, “art”", "art", "artéries, arts, “[art]”"),
        ("voici l’homme", "homme", "voici l’[homme]"),
        ("Moore's law", "Moore", "[Moore]'s law"),
        ("我们在北京工作", "北京", "我们在[北京]工作"),
        ("the Harbour\n  Office's pilot", "Harbour Office", "the [Harbour Office]'s pilot"),
        ("de l’énergie\nsolaire", "énergie solaire", "de l’[énergie solaire]"),
    ],
)
def test_a_key_phrase_is_found_by_its_spelling(text, phrase, expected):
    texts = texts_of(f"{phrase}  \n \n", text)
    assert shown(texts, page.place_key_phrases(texts, rows_of([phrase], [1]))) == [expected]


def test_trigrams_merge_where_they_overlap_and_only_there():
    texts = texts_of("A b C d E f g h\nb c x", "a b c")
    merged = page.place_trigrams(texts, rows_of(["f g h", "c d e", "b c x", "a b c", "a b c"], [0, 0, 0, 0, 1]))
    assert merged.select(["row", "rank", "phrase"]).to_pydict() == {
        "row": [0, 0, 0, 1],
        "rank": [1, 2, 3, 5],
        "phrase": ["f g h", "a b c d e", "b c x", "a b c"],
    }
    assert [(each["word"], each["rank"]) for each in merged["members"][1].as_py()] == [(0, 4), (2, 2)]
    assert shown(texts, merged)[1] == "[A b C d E] f g h b c x"


AWKWARD = st.sampled_from([*"aZ9 \n\r'’-.=<漢かカﬁ½™´Σİ㈱ﾞﷺ\u00ad\u200b\u200d\u0301\u0338\u3099\0"])


@settings(max_examples=300)
@given(st.lists(st.text(AWKWARD | st.characters(codec="utf-8"), max_size=30), min_size=1, max_size=3))
def test_every_term_lies_in_the_bytes_given_for_it(bodies):
    texts = texts_of(*bodies)
    for row, body in enumerate(bodies):
        terms = sorted(set(terms_in(body)))
        rows = np.full(len(terms), row)
        starts, ends = texts.bytes_at(rows, *texts.find(rows, pa.array(terms, pa.string())))
        for term, start, end in zip(terms, starts, ends, strict=True):
            assert texts.bounds[row] <= start < end < texts.bounds[row + 1]
            # Whether a sigma is final depends on what surrounds it.
            assert term.replace("ς", "σ") in [
                each.replace("ς", "σ") for each in terms_in(texts.data[start:end].tobytes().decode())
            ]
