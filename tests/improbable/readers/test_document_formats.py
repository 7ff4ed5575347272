"""What holds for every kind of document, and for the files that lie beside them."""

import gzip
import random
from pathlib import Path

import pytest
from document_files import DOCUMENTS, PARAGRAPHS, WORDS, fields
from reading import PNG, notices, read, read_skipping, refusal, texts

from benchmarks import saving_documents as saving
from benchmarks.saving import as_tar, as_zip
from benchmarks.saving_documents import AUTHOR, DATE, TITLE

CASES = Path(__file__).parents[4] / "shared/cases"
BINARY = ["d.pdf", "d.docx", "d.pptx", "d.ODT", "d.epub"]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_format_gives_its_text_and_what_it_states(name):
    (row,) = read({name: DOCUMENTS[name]})
    assert (row["doc"], row["title"], row["author"], row["text"].split()) == (name, TITLE, AUTHOR, WORDS)
    assert fields(row)["date"].startswith((DATE, "Sun, 01 Mar 2026"))


def test_they_read_alike_inside_archives_and_compression():
    packed = {f"{name}.gz": gzip.compress(data) for name, data in DOCUMENTS.items()}
    expected = [(row["doc"], row["text"], row["metadata"]) for row in read(DOCUMENTS)]
    for files in (packed, {"a.zip": as_zip(DOCUMENTS)}, {"a.tgz": gzip.compress(as_tar(packed))}):
        assert [(row["doc"], row["text"], row["metadata"]) for row in read(files, split_bytes=2000)] == expected


@pytest.mark.parametrize("name", [*BINARY, "d.rtf", "d.eml"])
def test_a_document_without_its_suffix_is_known_by_its_bytes(name):
    assert texts("download", DOCUMENTS[name], split_bytes=500)["download"].split() == WORDS


@pytest.mark.parametrize("name", [*BINARY, "d.rtf", "d.xml", "d.ipynb"])
def test_a_cut_or_empty_document_is_an_error(name):
    data = DOCUMENTS[name]
    for size in (0, 20, len(data) // 2, len(data) - 12):
        assert refusal(name, data[:size]).startswith(f"{name}: it is damaged or cut short")


@pytest.mark.parametrize("name", [*DOCUMENTS, "d.srt", "d.xlsx", "d.mbox", "d.warc"])
def test_noise_is_no_document(name):
    rows, errors = read_skipping({name: random.Random(2).randbytes(3000)})
    assert not rows and [error.file for error in errors] == [name]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("d.docx", saving.as_docx),
        ("d.odt", saving.as_odt),
        ("d.epub", saving.as_epub),
        ("d.pdf", lambda lines: saving.as_pdf([[(600, line)] for line in lines])),
    ],
)
def test_the_limit_on_a_document_holds_for_what_it_unpacks_to(name, save):
    data = save(["ebb tide " * 3000] * 50)
    assert len(data) < 100_000 and "limit of 1 MB" in refusal(name, data, max_document_mb=1)


def test_word_gives_tables_and_the_words_of_links_but_not_deletions():
    more = """<w:tbl><w:tr><w:tc><w:p><w:r><w:t>ebb</w:t></w:r></w:p></w:tc>
        <w:tc><w:p><w:r><w:t>flood</w:t></w:r></w:p></w:tc></w:tr></w:tbl>
        <w:p><w:hyperlink r:id="r1"><w:r><w:t>sur</w:t></w:r></w:hyperlink><w:ins><w:r><w:t>vey</w:t></w:r></w:ins>
        <w:del><w:r><w:delText>struck</w:delText></w:r></w:del></w:p>"""
    assert texts("d.docx", saving.as_docx([TITLE], more))["d.docx"].split() == ["ebb", "flood", "survey"]


def test_a_book_under_drm_is_refused_but_one_with_scrambled_fonts_is_read():
    def book(locked):
        listing = f'<encryption><CipherReference URI="{locked}"/></encryption>'
        return saving.as_epub(PARAGRAPHS, {"META-INF/encryption.xml": listing})

    assert "encrypted" in refusal("d.epub", book("in/a%20.xhtml"))
    assert texts("d.epub", book("in/font.otf"))["d.epub"].split() == WORDS


@pytest.mark.parametrize(
    ("name", "save"), [("b.xlsx", saving.as_xlsx), ("b.ods", saving.as_ods), ("b", saving.as_xlsx)]
)
def test_a_row_of_a_workbook_is_a_document(name, save):
    book = save(
        {
            "Totals": [["sum"], [3]],
            "March": [["Text"], [""], ["ID", " Text "], [7, "ebb"], ["", ""], ["007", "flood\ntide"], ["ID", " Text "]],
            "April": [["text", "title"], [1984, "Neap"]],
        }
    )
    rows = [(row["doc"], row["title"], row["text"]) for row in read({name: book})]
    assert rows == [("7", "", "ebb"), ("007", "", "flood\ntide"), (f"{name}#3", "Neap", "1984")]
    assert "textless sheet" in [notice.detail for notice in notices({name: book})]
    assert "its fields are 'key', 'body'" in refusal(name, save({"One": [["key", "body"], [1, "text"]]}))


@pytest.mark.parametrize(("name", "save"), [("b.xlsx", saving.as_xlsx), ("b.ods", saving.as_ods)])
def test_a_workbooks_own_properties_are_fields_of_its_rows(name, save):
    book = {name: save({"March": [["id", "text"], [7, "ebb"], [2**60, "flood"]]})}
    assert [(row["doc"], row["title"], row["author"]) for row in read(book)] == [("7", "", ""), (str(2.0**60), "", "")]
    row = read(book, title_field="workbook_title", author_field="workbook_author")[0]
    assert (row["title"], row["author"]) == (saving.TITLE, saving.AUTHOR)
    assert read(book, author_field="workbook_date")[0]["author"].startswith(saving.DATE)


def test_what_is_no_document_is_counted_by_kind_in_folders_and_archives():
    others = {"a.JPG": b"x", "scan": PNG, "b.svgz": gzip.compress(b"<svg/>"), "c.mp3": b"", "d.mkv": b"x"}
    others |= {"e.css": b"p {}", "f.min.js": b"f()", "g.woff2": b"x", "objects.inv": b"# Sphinx inventory version 2"}
    kinds = ["picture"] * 3 + ["audio file", "video", "style sheet", "script", "font", "index file"]
    for files in (others, {"a.zip": as_zip(others)}):
        assert read(files) == [] and [notice.detail for notice in notices(files)] == kinds
    assert refusal("report.pdf", PNG).startswith("report.pdf: it is damaged")


def test_colour_codes_are_not_text():
    log = b"\x1b[1;31merror\x1b[0m\x1b(B: \x1b]8;;https://example.org\x1b\\pump\x1b]8;;\x07 failed\x1b[K\n"
    assert texts("a.log", log) == {"a.log": "error: pump failed\n"}
    assert texts("a.log", log, doc_per_line=True) == {"a.log#1": "error: pump failed"}
    for name, data in {"a.md": log, "a.eml": b"Subject: Cron\n\n" + log}.items():
        assert texts(name, data) == {name: "error: pump failed"}


@pytest.mark.skipif(not CASES.exists(), reason="the shared cases are absent")
def test_the_shared_cases():
    rows = read({name: (CASES / name).read_bytes() for name in ("menu.eml", "notes.md", "crawl.warc.wet")})
    assert [(row["doc"], row["title"], row["text"]) for row in rows] == [
        ("menu.eml", "Café menu", "The café serves crème brûlée daily."),
        ("notes.md", "Tidal notes", "See the survey of the sound."),
        ("https://example.org/a", "", "tidal turbines spin"),
        ("https://example.org/b", "", "mooring lines hold"),
    ]
