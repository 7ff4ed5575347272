import pytest
from reading import notices, refusal, texts

from benchmarks.saving_documents import as_pdf

SUBJECTS = ["ebb", "flood", "neap", "spring", "slack", "bore"]


def words(pages):
    return texts("d.pdf", as_pdf(pages))["d.pdf"].split()


def body(page):
    """Its first line lies in the margin, and bears the page's number."""
    return [(760, f"Table {page + 1} shows it"), (748, f"for the {SUBJECTS[page]} tide"), (400, "and again")]


@pytest.mark.parametrize("count", [2, 3, 6])
@pytest.mark.parametrize(
    "furniture",
    [
        lambda page: [(810, "Harbour Office Bulletin"), (30, str(page + 17))],
        lambda page: [(810, f"Bulletin {page + 1} / 6"), (42, "Confidential"), (30, f"Page {page + 1} of 6")],
        lambda page: [(810, f"{page + 4} On {SUBJECTS[page]}" if page % 2 else f"On {SUBJECTS[page]} {page + 4}")],
        lambda page: [(30, ["iii", "iv", "v", "vi", "vii", "viii"][page])],
    ],
)
def test_running_heads_and_page_numbers_are_not_text(furniture, count):
    expected = " ".join(text for page in range(count) for _, text in body(page)).split()
    assert words([furniture(page) + body(page) for page in range(count)]) == expected
    assert words([body(page) + furniture(page) for page in range(count)]) == expected


def test_footnotes_that_keep_step_with_the_pages_stay():
    pages = [[(400, "text"), (60, f"{page + 1} See the {SUBJECTS[page]}.")] for page in range(4)]
    assert words(pages).count("See") == 4


def test_a_lone_page_loses_its_number_and_pages_that_are_all_alike_keep_their_text():
    assert words([[(800, "Notice"), (400, "1984"), (30, "- 1 -")]]) == ["Notice", "1984"]
    assert words([[(800, "Keep out")]] * 3) == ["Keep", "out"] * 3


def test_a_hyphen_at_a_lines_end_is_left_for_the_mending_of_words():
    assert "tur-\nbine" in texts("d.pdf", as_pdf([[(600, "a tidal tur-"), (588, "bine spins")]]))["d.pdf"]


def test_a_pdf_without_text_is_unreadable_with_its_cause():
    assert "scanned" in refusal("d.pdf", as_pdf([None, None]))
    assert "scanned" in refusal("d.pdf", as_pdf([None, []]))
    assert "no text" in refusal("d.pdf", as_pdf([[]]))
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>"
    assert "encrypted" in refusal("d.pdf", as_pdf([body(0)], lock))


def test_scanned_pages_among_others_are_counted():
    assert [each.detail for each in notices({"d.pdf": as_pdf([body(0), None, None])})] == ["scanned PDF page"] * 2
