"""Stray bytes, and short files in old encodings."""

import pytest
from reading import read_skipping, refusal, texts

from benchmarks.saving import as_csv, as_jsonl


@pytest.mark.parametrize("text", ["the café near the château.\n", "one café ", "Ein Bär ", "\ufeffplain "])
def test_a_stray_byte_in_utf8_is_named(text):
    place = len(text.encode()) + 3
    assert refusal("d.txt", text.encode() + b"It\x92s late").startswith(f"d.txt: byte {place} is not valid utf-8")


@pytest.mark.parametrize(
    "text", ["£500", "It cost £500.", "The repair cost £500 in all.", "Price: £500", "They are €20 each.", "It’s late."]
)
def test_a_lone_sign_in_a_short_western_file(text):
    assert texts("d.txt", text.encode("cp1252")) == {"d": text}
    assert texts("r.csv", as_csv([{"id": "d", "text": text}], encoding="cp1252")) == {"d": text}


def test_a_whole_file_whose_accents_come_late():
    text = "plain words\n" * 50_000 + "Мороз и солнце, день чудесный"
    assert texts("d.txt", text.encode("cp1251")) == {"d": text}


@pytest.mark.parametrize("split_bytes", [0, 1 << 20])
@pytest.mark.parametrize("between", [0, 2500])
@pytest.mark.parametrize("save", [as_csv, as_jsonl], ids=["csv", "jsonl"])
def test_a_record_with_a_bad_byte_spoils_no_other(save, between, split_bytes):
    bad = [{"id": f"bad{n}", "text": "It@s late"} for n in range(3)]
    good = [{"id": f"plain{n}", "text": "plain words " * 100} for n in range(between)] + [{"id": "z", "text": "café"}]
    data = save(bad + good).replace(b"@", b"\x92")
    rows, errors = read_skipping({"r." + save.__name__[3:]: data}, split_bytes=split_bytes)
    assert not errors
    assert [row["text"] for row in rows] == ["It’s late"] * 3 + [record["text"] for record in good]


def test_a_line_of_chinese_that_is_valid_utf8_by_chance():
    lines = ["网络连接已经中断，请稍后再试一次。", "路", "我们在港口等待下一班渡轮。"]
    assert lines[1].encode("gbk").decode() == "·"
    assert list(texts("d.txt", "\n".join(lines).encode("gbk"), doc_per_line=True).values()) == lines
