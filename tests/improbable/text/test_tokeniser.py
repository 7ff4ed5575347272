import re
import subprocess
import sys
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pytest
import reference
import unicodedata2 as unicodedata
from hypothesis import given, settings
from hypothesis import strategies as st

from improbable.errors import UserError
from improbable.text import TABLE_VERSIONS, tokeniser
from improbable.text.offsets import TermOffsets
from improbable.text.tokeniser import terms_in, tokenise

ASCII_MARKS = ".:^`'<=>-_"
# Characters whose fate depends on their neighbours.
AWKWARD = (
    ASCII_MARKS
    + "aAeE1 \t\n\r\0\x0b\x85’ʼΣΑσİıßﬁ½…\u0301\u0338\u00ad\u200b\u200d\ufeff\u2028"
    + "ـทำ漢々ひカｶﾞ\u1100\u1161हि\U0001d400😀"
)


def lines(texts, threads=1):
    joined = (
        " ".join(term or "\n" for term in terms) for terms in tokenise(pa.array(texts), threads, True).to_pylist()
    )
    return [[line.split() for line in each.split("\n") if line.strip()] for each in joined]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Cocktails--Levy's", ["cocktails", "levys"]),
        ("metalab.unc.edu", ["metalab", "unc", "edu"]),
        ("Bäume", ["bäume"]),
        ("हिन्दी", ["हिन्दी"]),
        ("日本語のテキスト", ["日本語", "の", "テキスト"]),
        ("保护网络。Linux系统", ["保护", "网络", "linux", "系统"]),
        ("ฉันทำงานที่บ้าน", ["ฉัน", "ท\u0e4d\u0e32งาน", "ที่", "บ้าน"]),
        ("ພາສາລາວ", ["ພາສາ", "ລາວ"]),
        ("ភាសាខ្មែរជាភាសា", ["ភាសាខ្មែរ", "ជា", "ភាសា"]),
        ("မြန်မာဘာသာစကား", ["မြန်မာဘာသာ", "စကား"]),
        ("İzmir I\u0307zmir izmir", ["izmir"] * 3),
        ("جميل جمـــيل", ["جميل"] * 2),
        ("soft\u00adly ﬁne a\u200bb", ["softly", "fine", "a", "b"]),
        ("ΟΔΟΣ Ε.Σ.Υ.", ["οδος", "ε", "σ", "υ"]),
    ],
)
def test_known_terms(text, terms):
    assert terms_in(text) == terms


@settings(max_examples=400)
@given(st.lists(st.text(AWKWARD, max_size=30), min_size=1, max_size=4))
def test_equals_the_rules_applied_line_by_line(texts):
    assert lines(texts) == list(map(reference.lines_of, texts))


@given(st.lists(st.text(ASCII_MARKS + "aaaaaaaaAęĘ’ \n", max_size=60), min_size=1, max_size=4))
def test_words_on_either_side_of_eight_bytes(texts):
    assert lines(texts) == list(map(reference.lines_of, texts))
    vocabulary = tokenise(pa.array(texts)).values.dictionary.to_pylist()
    assert len(vocabulary) == len(set(vocabulary))


def test_every_assigned_character():
    characters = [
        chr(code) for code in range(sys.maxunicode) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")
    ]
    texts = [f"a{character}b" for character in characters if not 0x20100 < ord(character) < 0xE0000]
    assert lines(texts) == list(map(reference.lines_of, texts))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_term_is_traced_to_its_bytes_after_any_character(form):
    characters = [chr(code) for code in range(0x20000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")]
    texts = pa.array([unicodedata.normalize(form, f"a{character} z") for character in characters])
    terms = tokenise(texts)
    lasts = terms.offsets.to_numpy()[1:] - 1
    starts, ends = TermOffsets(texts, terms).spans(np.arange(len(texts)), lasts, lasts)
    assert (starts + 1 == ends).all()
    assert ends.tolist() == list(accumulate(len(each.encode()) for each in texts.to_pylist()))


@pytest.mark.parametrize("pair", ["\u0316\u0301", "\u0f73\u0f71", "\uff9e\u0301"])
def test_stacked_marks_are_normalised_in_short_runs(pair, monkeypatch):
    """Python sorts a run of marks in quadratic time."""
    normalize, seen = unicodedata.normalize, []
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: seen.append(text) or normalize(form, text))
    *terms, last = terms_in("x" + pair * 1000 + " end")
    assert (sorted("".join(terms)), last) == (sorted(normalize("NFKC", "x" + pair * 1000)), "end")
    assert max(len(run) for text in seen for run in re.findall(f"[{pair}]*", text)) == 30


def test_other_text_never_loads_the_dictionaries():
    script = "import sys; from improbable.text.tokeniser import *; terms_in('Bäume 한국 हिन्दी'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "improbable.text.rules" in modules
    assert "icu4py" not in modules


def test_a_node_with_other_dictionaries_refuses(monkeypatch):
    monkeypatch.setitem(TABLE_VERSIONS, "icu4py", "1.0")
    with pytest.raises(UserError, match="icu4py has tables of version"):
        terms_in("网络")


def test_a_large_text_is_cut_into_blocks_between_terms(monkeypatch):
    monkeypatch.setattr(tokeniser, "BLOCK_BYTES", 40)
    monkeypatch.setattr(tokeniser, "STEP_BYTES", 8)
    texts = ["Grüße aus der\r\nStadt, it's late\n" * 9, "", "x" * 70 + " y z", "one two"]
    assert lines(texts, threads=2) == list(map(reference.lines_of, texts))
