"""Both branches, through Luigi, against the plain-Python reference."""

import random
import tempfile
from pathlib import Path

import luigi
import pytest
import reference
from harness import write_avro
from hypothesis import given, settings
from hypothesis import strategies as st

import improbable
from workflows import LeastFrequentTrigrams, TfIdf

WORDS = ["a", "b", "c", "D", "it's", "Bäume", "ΟΔΟΣ", "漢字", "ひら", "हिन्दी", "мир", "عربي", "ﬁn", "x-y", "7", "—"]
texts = st.lists(st.sampled_from([*WORDS, "\n", "\r\n", "\r"]), max_size=40).map(" ".join)
ids = st.text("ab/\\\t\n\r\0\"'é漢 \ufeff", min_size=1, max_size=4)


def check(corpus, top, **options):
    with tempfile.TemporaryDirectory() as folder:
        path, output = write_avro(Path(folder, "corpus.avro"), corpus, sync_interval=16), f"{folder}/output"
        options |= {"corpus": path, "output_dir": output, "quiet": True}
        assert luigi.build([LeastFrequentTrigrams(top=top, **options), TfIdf(**options)], local_scheduler=True)
        trigrams, tf_idf, survivors = (
            [tuple(row.values()) for row in improbable.read(stage, output).to_pylist()]
            for stage in ("least_frequent_trigrams", "tf_idf", "trigrams")
        )
    expected = reference.least_frequent_trigrams(corpus, top)
    reference.assert_same_rows(trigrams, expected)
    reference.assert_same_rows(tf_idf, reference.tf_idf(corpus))

    def order_within_documents(rows):
        return [row[3] for row in sorted(rows, key=lambda row: row[0])]

    assert order_within_documents(trigrams) == order_within_documents(expected)
    return len(survivors), len(expected)


@settings(max_examples=60)
@given(
    st.dictionaries(ids, texts, min_size=1, max_size=6),
    st.sampled_from([0, 1, 2, 10]),
    st.sampled_from([1, 2, 5, 1000]),
    st.sampled_from([1, 300, 0]),
)
def test_small_corpora(corpus, top, term_table_size, shard_size):
    check(corpus, top, term_table_size=term_table_size, shard_size=shard_size)


def zipf_corpus(seed):
    chance = random.Random(seed)
    words = [f"w{number}" for number in range(3000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]

    def text(length):
        lines = [" ".join(chance.choices(words, weights, k=chance.randrange(15))) for _ in range(length)]
        return "\n".join(lines + chance.choices(lines, k=length))

    return {f"d{number}": text(chance.choice([0, 1, 3, 40, 600])) for number in range(25)}


@pytest.mark.parametrize(("seed", "top", "term_table_size"), [(1, 1, 1), (2, 3, 30), (3, 10, 400), (4, 50, 10**6)])
def test_long_documents_with_repeated_lines(seed, top, term_table_size):
    check(zipf_corpus(seed), top, term_table_size=term_table_size, shard_size=50_000)


@pytest.mark.parametrize("top", [0, 2])
def test_thousands_of_short_documents_some_with_repeats(top):
    chance = random.Random(top)
    words = [f"w{number}" for number in range(40)]
    lines = (" ".join(chance.choices(words, k=chance.randrange(9))) + "\n" for _ in range(9000))
    check({f"d{number}": line * chance.choice([1, 1, 1, 2]) for number, line in enumerate(lines)}, top)


def test_little_more_than_the_result_reaches_the_join():
    survivors, wanted = check(zipf_corpus(5), 10)
    assert wanted <= survivors < 1.1 * wanted


def test_a_corpus_of_empty_documents():
    assert check({"a": "", "b": " .\n"}, 10) == (0, 0)
