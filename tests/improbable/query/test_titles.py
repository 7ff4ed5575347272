"""What a document is called where it is shown, and where a text may be cut."""

import unicodedata

import numpy as np
import pyarrow as pa
import pytest

from improbable.query.passages import _widen, cut_short
from improbable.query.titles import titles_of

START = "*** START OF THE PROJECT GUTENBERG EBOOK TIDES ***\r\n\r\n"


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        (" Tide\n tables ", "Another line", "Tide tables"),
        ("", f"The Project Gutenberg eBook of Tid\r\n\r\nTitle: Tides\r\n\r\n{START}Chapter 1\r\n", "Tides"),
        ("", f"Project Gutenberg's Of Tides, by Harbour Office\n\n{START}Chapter 1\n", "Of Tides"),
        ("", f"{START}Produced by the Proofreaders\r\nof the Quay\r\n\r\nTIDES\r\n\r\nCHAPTER I\r\n", "TIDES"),
        ("", "Gutenberg printed a Bible in Mainz.\nIt sold.", "Gutenberg printed a Bible in Mainz."),
        (
            "",
            "\ufeff\n***\n  Harbour Office\n\nThe Tides of the Sound\n\nIt was",
            "Harbour Office · The Tides of the Sound",
        ),
        ("", "The Tides\nof\nthe Sound\n", "The Tides of the Sound"),
        ("", "Tides\nThe water came in at six.\n", "Tides"),
        ("", "@desk The storm is over", "@desk The storm is over"),
        ("", "water " * 40, "water " * 12 + "water…"),
        ("", " \n?!\n", ""),
    ],
)
def test_a_title_is_stated_or_gutenbergs_or_the_opening_line(title, text, expected):
    documents = pa.record_batch({"title": ["x", title], "text": pa.array(["", text], pa.large_string())})
    assert titles_of(documents).to_pylist() == ["x", expected]


@pytest.mark.parametrize("letter", ["ที่", "कि", "e\u0323\u0302", "👩🏽\u200d🔬", "\u1112\u1161\u11ab", "か\u3099"])
def test_a_letter_is_never_parted_from_its_marks(letter):
    for most in range(8, 16):
        assert cut_short(letter * 20, most) == letter * (most // len(letter)) + "…"
    data = np.frombuffer((letter * 60 + "\n").encode(), np.uint8)
    for step, limit in ((-1, 0), (1, len(data) - 1)):
        edges = _widen(data, np.arange(100, 140), np.full(40, limit), step)
        assert not (edges % len(letter.encode())).any(), unicodedata.name(letter[0])
