"""The definitions in plain Python, sharing nothing with the product."""

import math
import re
from collections import Counter

import regex
import unicodedata2 as unicodedata
from icu4py.breakers import WordBreaker

_UNSPACED = regex.compile(r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー〆\u3099\u309a]+)")
_DICTIONARY_LETTERS = {unicodedata.normalize("NFKC", letter): letter for letter in "ำຳໜໝ"}
_HYPHEN = regex.compile(r"([-‐]|\u00ad(?=[ \t\n\r\f]))([ \t\n\r\f]*)")
_CONJUNCTIONS = "and or nor to vs versus but as und oder bis bzw sowie wie als et ou en of och og eller ja tai lub albo"
_OPENERS = """all anti cross far first full half high ill large long low non old part second self short small so third
    well wholly wide world year one two three four five six seven eight nine ten twenty thirty forty fifty"""


def lines_of(text, mend=True):
    lines = [[]]
    for term in _mended(text) if mend else _stream(text):
        lines.append([]) if term == "\n" else lines[-1].append(term)
    return list(filter(None, lines))


def terms_of(line):
    spaced = []
    for character in unicodedata.normalize("NFKC", line).replace("İ", "i").lower():
        category = unicodedata.category(character)
        if character not in "'’ʼـ" and (category != "Cf" or character == "\u200b"):
            spaced.append(character if category[0] in "LMN" else " ")
    runs = [run for word in "".join(spaced).split() for run in _UNSPACED.split(word) if run]
    return [term for run in runs for term in (_dictionary_words(run) if _UNSPACED.match(run) else [run])]


def _dictionary_words(run):
    for parts, letter in _DICTIONARY_LETTERS.items():
        run = run.replace(parts, letter)
    return [unicodedata.normalize("NFKC", word) for word in WordBreaker(run, "und")]


def _stream(text):
    """Terms, with a line feed between lines."""
    return [term for line in re.split(r"\r\n|\r|\n", text) for term in ["\n", *terms_of(line)]][1:]


def _is_letter(character):
    return len(terms_of(f"a{character}a")) == 1 and terms_of(character) and not character.isdecimal()


def _mended(text):
    terms, breaks, typed, done = [], {}, [], 0
    for found in _HYPHEN.finditer(text):
        terms += _stream(text[done : found.start()])
        left, before, after, done = len(terms) - 1, text[: found.start()][-1:], text[found.end() :][:1], found.end()
        terms += _stream(found[2])
        if not found[2]:
            typed.append(len(terms))
        elif len(found[2]) <= 100 and _is_letter(before) and _is_letter(after):
            breaks[left, len(terms)] = found[1], _stream(found[2]).count("\n"), after.islower()
    terms += _stream(text[done:])
    typed = [place for place in typed if 0 < place < len(terms)]
    parts = {place for pair in breaks for place in pair}
    alone = Counter(term for place, term in enumerate(terms) if place not in parts)
    compounds = Counter(tuple(terms[place - 1 : place + 1]) for place in typed)

    def evidence(left, right):
        """1 for a broken word, -1 for a compound, 0 for neither, and None where no guess may be made."""
        if not all(len(part) > 1 and not re.search("[0-9]", part) for part in (left, right)):
            return None
        if right in _CONJUNCTIONS.split():
            return 1 if alone[left + right] > compounds[left, right] and not alone[left] else None
        return 1 if alone[left + right] > compounds[left, right] else -1 if compounds[left, right] else 0

    proofs = {(left, right): evidence(terms[left], terms[right]) for left, right in breaks}
    lead, chosen = sum(filter(None, proofs.values())), []
    for (left, right), (hyphen, line_ends, to_lower_case) in breaks.items():
        doubts = (alone[terms[left]] > 0 or terms[left] in _OPENERS.split()) + (alone[terms[right]] > 0)
        doubts += (line_ends > 1) + (left in typed or right + 1 in typed)
        is_likely = to_lower_case and ((doubts == 0 and lead > -3) or (doubts == 1 and lead > 0))
        if (hyphen == "\u00ad" and line_ends) or proofs[left, right] == 1 or (proofs[left, right] == 0 and is_likely):
            chosen.append((left, right))
    for left, right in reversed(chosen):
        if left not in {right for _, right in chosen}:
            terms[left : right + 1] = [terms[left] + terms[right]]
    return terms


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
