"""The prefix filter against folding every term."""

import random

import pyarrow as pa
import pytest

from improbable.retrieval.folding import fold
from improbable.retrieval.prefixes import END, PrefixFilter


@pytest.mark.parametrize("seed", range(20))
def test_it_passes_every_term_that_starts_so_and_few_others(seed):
    chance = random.Random(seed)
    terms = ["".join(chance.choices("abséệßςσй한𠀀\u0301\u05b8", k=chance.randint(0, 5))) for _ in range(2000)]
    prefixes = {fold(term) + chance.choice(["", END]) for term in chance.sample(terms, 6) if fold(term)}
    passed = set(PrefixFilter(prefixes).find(pa.array(terms)).tolist())
    wanted = {place for place, term in enumerate(terms) if (fold(term) + END).startswith(tuple(prefixes))}
    assert wanted <= passed
    assert all("ß" in terms[place] for place in passed - wanted)
