"""The definitions in plain Python, sharing nothing with the product."""

import math
import re
import unicodedata
from collections import Counter

import regex

_ALONE = regex.compile(r"\p{Han}|\p{Hiragana}")


def lines_of(text):
    return [terms for line in re.split(r"\r\n|\r|\n", text) if (terms := terms_of(line))]


def terms_of(line):
    spaced = []
    for character in unicodedata.normalize("NFKC", line).lower():
        category = unicodedata.category(character)
        if character in "'’ʼ" or (category == "Cf" and character != "\u200b"):
            continue
        if category[0] not in "LMN":
            spaced.append(" ")
        else:
            spaced.append(f" {character} " if _ALONE.match(character) else character)
    return "".join(spaced).split()


def least_frequent_trigrams(texts, top):
    lines = {doc: lines_of(text) for doc, text in texts.items()}
    counts = Counter(term for each in lines.values() for line in each for term in line)
    rows = []
    for doc, each in lines.items():
        trigrams = {tuple(line[start : start + 3]) for line in each for start in range(len(line) - 2)}
        ranked = sorted((math.prod(counts[term] for term in trigram), " ".join(trigram)) for trigram in trigrams)
        first_with = {}
        for place, (product, trigram) in enumerate(ranked, 1):
            rank = first_with.setdefault(product, place)
            if not top or rank <= top:
                rows.append((doc, rank, math.log(product) - 3 * math.log(counts.total()), trigram))
    return rows


def tf_idf(texts):
    counts = {doc: Counter(term for line in lines_of(text) for term in line) for doc, text in texts.items()}
    df = Counter(term for each in counts.values() for term in each)
    return [
        (term, doc, tf, df[term], tf * math.log(len(texts) / df[term]))
        for doc, each in counts.items()
        for term, tf in each.items()
    ]


def assert_same_rows(found, expected):
    """In any order, with floats equal to nine places."""
    assert len(found) == len(expected)
    if not expected:
        return
    (inexact,) = [place for place, value in enumerate(expected[0]) if isinstance(value, float)]
    ours = {row[:inexact] + row[inexact + 1 :]: row[inexact] for row in found}
    for row in expected:
        assert abs(ours[row[:inexact] + row[inexact + 1 :]] - row[inexact]) < 1e-9, row
