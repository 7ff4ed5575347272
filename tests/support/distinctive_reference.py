"""Distinctive phrases by log-likelihood in plain Python, and seeded corpora whose candidates it can find."""

import math
import random
import re
from collections import Counter

import numpy as np
from scipy.stats import chi2_contingency

# They are their own stems, and on no stop list.
WORDS = ["zorp", "quib", "blat", "frun", "snov", "glim", "drax", "plon", "krut", "vemb", "tosk", "jarn"]


def random_records(seed, count=60):
    """Each has a date or none, and any number of tags. A tag has words that it favours."""
    chance, records = random.Random(seed), []
    for number in range(count):
        tags = chance.sample("abcd", chance.choice([0, 1, 1, 1, 2]))
        words = [*WORDS, *(word for tag in tags for word in WORDS["abcd".index(tag) :: 4] * 3), *["and"] * 8, ".", ","]
        day = chance.choice(["", *(f"2026-03-0{each}" for each in range(1, 5))])
        text = " ".join(chance.choices(words, k=chance.choice([0, 5, 30, 120])))
        records.append({"id": f"r{number}", "tags": tags, "date": day, "text": text})
    return records


def phrases_in(text):
    runs = [run.split() for run in re.split(r"\band\b|[.,]", text)]
    return Counter(tuple(run[at : at + n]) for run in runs for n in range(1, 5) for at in range(len(run) - n + 1))


def g_squared(count, size, other_count, other_size):
    table = [[count, size - count], [other_count, other_size - other_count]]
    columns = [count + other_count, size + other_size - count - other_count]
    cells = [
        (seen, sum(row) * column / sum(columns)) for row in table for seen, column in zip(row, columns, strict=True)
    ]
    return 2 * sum(seen * math.log(seen / expected) for seen, expected in cells if seen)


def scipys_g_squared(count, size, other_count, other_size):
    table = [[count, size - count], [other_count, other_size - other_count]]
    return chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic


def distinctive(records, group_by, against):
    """{group: [(phrase, count, documents, other_count, other_documents, size, other_size)]}, best first."""
    values = {"": lambda each: [each["id"]], "tags": lambda each: each["tags"], "day": lambda each: [each["date"]]}
    documents = [
        (set(values[group_by](each)) - {""}, phrases_in(each["text"]), len(re.findall(r"\w+", each["text"])))
        for each in records
    ]
    found = {}
    for group in {name for names, _, _ in documents for name in names}:
        own = [each for each in documents if group in each[0]]
        others = [each for each in documents if _is_other(each[0], group, against)]
        size, other_size = (sum(terms for _, _, terms in side) for side in (own, others))
        counts, other_counts = (sum((phrases for _, phrases, _ in side), Counter()) for side in (own, others))
        held, other_held = (Counter(key for _, phrases, _ in side for key in phrases) for side in (own, others))
        scores = {
            phrase: g_squared(count, size, other_counts[phrase], other_size)
            for phrase, count in counts.items()
            if count > 1 and count * other_size > other_counts[phrase] * size
        }
        ranked = sorted(scores, key=lambda phrase: (-np.float32(scores[phrase]), -len(phrase), phrase))
        if listed := _without_pieces(ranked, counts):
            found[group] = [
                (" ".join(each), counts[each], held[each], other_counts[each], other_held[each], size, other_size)
                for each in listed
            ]
    return found


def _is_other(names, group, against):
    if against == "earlier":
        return any(name < group for name in names)
    return group not in names if against == "rest" else against in names


def _without_pieces(ranked, counts):
    def lies_in(short, long):
        return short != long and f" {' '.join(short)} " in f" {' '.join(long)} "

    def runs_into(first, second):
        overlaps = any(first[-n:] == second[:n] for n in range(2, min(len(first), len(second))))
        return overlaps and min(counts[first], counts[second]) >= 0.75 * max(counts[first], counts[second])

    listed = []
    for phrase in ranked:
        is_piece = any(lies_in(phrase, other) and 2 * counts[other] > counts[phrase] for other in ranked)
        pairs = [pair for other in listed for pair in ((phrase, other), (other, phrase))]
        if not is_piece and not any(lies_in(*pair) or runs_into(*pair) for pair in pairs):
            listed.append(phrase)
    return listed


def check_log_likelihood(rows, records, group_by, against):
    """`rows` are all that a run with --measure log-likelihood --top 0 --language en published."""
    expected = distinctive(records, group_by, against)
    assert {row["group"] for row in rows} == set(expected) != set()
    for group, listed in expected.items():
        own = [row for row in rows if row["group"] == group]
        assert [tuple(row.values())[3:] for row in own] == [each[:5] for each in listed]
        assert [row["rank"] for row in own] == list(range(1, len(own) + 1))
        for row, (_, count, _, other_count, _, size, other_size) in zip(own, listed, strict=True):
            for formula in (g_squared, scipys_g_squared):
                assert math.isclose(
                    row["score"], formula(count, size, other_count, other_size), rel_tol=1e-6, abs_tol=1e-6
                )
