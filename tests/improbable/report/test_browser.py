"""The report, opened from disk in headless Chromium."""

import json
import shutil
from urllib.parse import quote

import pytest
from browsing import built, names
from corpora import example_project
from harness import Project, shared
from playwright.sync_api import expect

BEES = "A Year with the Bees"
HOSTILE = "<img src=x onerror=alert(1)></script><!--\"'&amp;"
IDS = [HOSTILE, "../../etc/passwd", "a+b c%20#?&=", "tab\tand\nline", "__proto__", "漢字 😀", " ", "x" * 400]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return built(example_project(tmp_path_factory.mktemp("examples")))


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    records = [
        {"id": doc, "title": f"<b>Title</b> {place}", "author": HOSTILE, "text": f"😀 <i>Naïve{place}</i> {HOSTILE}"}
        for place, doc in enumerate(IDS)
    ]
    files = {"<u>records.jsonl": "\n".join(map(json.dumps, records)), "<s>broken.txt.gz": b"\x1f\x8b\x08 cut"}
    return built(Project(tmp_path_factory.mktemp("hostile")).write(files), "--skip-unreadable")


def test_filter_the_list_open_a_document_and_find_its_phrase(visit, examples):
    page = visit(examples)
    expect(names(page).nth(8)).to_be_visible()
    page.get_by_role("searchbox").press_sequentially("heather propolis woodsmoke")
    expect(names(page)).to_have_text([BEES])
    names(page).click()

    rarest = page.locator("#trigrams li").first
    expect(rarest.locator("h3")).to_have_text("of heather propolis woodsmoke and")
    expect(page.locator("#text mark")).to_have_text("of heather, propolis, woodsmoke and")
    expect(page.locator("#text")).to_contain_text("smells for a week of heather, propolis, woodsmoke and wax.")
    for section in ("key-phrases", "terms"):
        expect(page.locator(f"#{section} h3")).to_have_count(10)
    expect(page.locator("#similar .phrases").first).to_contain_text("Both have")
    expect(page.locator("#similar a")).to_have_count(5)

    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("heather propolis woodsmoke")
    expect(names(page)).to_have_text([BEES])


def test_overlapping_trigrams_are_one_super_sip(visit, examples):
    first = visit(examples, "#doc=bees").locator("#trigrams .findings > li").first
    expect(first.locator("h3")).to_have_text("of heather propolis woodsmoke and")
    first.locator("summary").click()
    expect(first.locator("li bdi")).to_have_text(
        ["of heather propolis", "heather propolis woodsmoke", "propolis woodsmoke and"]
    )


def test_the_overview_agrees_with_the_term_frequencies(visit, examples):
    page, counts = visit(examples), dict(Project(examples.parents[1]).table("term_frequencies"))
    values = list(counts.values())
    expect(page.locator(".figures dd")).to_have_text(
        [f"{n:,}" for n in (154, sum(values), len(values), values.count(1))]
    )
    rows = [row.locator("td").all_inner_texts() for row in page.locator("#histogram tbody tr").all()]
    assert rows[:2] == [["1", f"{counts[word]:,}", word] for word in ("the", "a")]
    assert rows[-1][1] == "1"
    for terms, count, examples in rows:
        (shared_count,) = {counts[word] for word in examples.split(", ")}
        assert [terms, count] == [f"{values.count(shared_count):,}", f"{shared_count:,}"]
    expect(page.locator("#plot .word").first).to_have_text("the")


def test_the_keyboard_is_enough(visit, examples):
    page = visit(examples)
    page.keyboard.press("/")
    page.keyboard.type("Plaited CARDAMOM")
    expect(names(page)).to_have_text(["The Night Baker"])
    for key in ("Control+a", "Delete"):
        page.keyboard.press(key)
    expect(names(page).nth(8)).to_be_visible()
    second, third = names(page).all_inner_texts()[1:3]
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#page h1")).to_have_text(second)
    expect(page.locator("#page h1")).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#page h1")).to_have_text(third)
    page.keyboard.press("Escape")
    expect(page.locator("#documents a").nth(2)).to_be_focused()


def test_a_page_is_loaded_only_when_it_is_opened(visit, examples):
    page = visit(examples)
    assert names(page).count() <= 25
    expect(page.locator("script[src*=pages-]")).to_have_count(0)
    page.get_by_role("searchbox").fill("T-1042")
    expect(page.locator("#documents .byline").first).to_contain_text("T-1042")
    page.get_by_role("searchbox").fill("stuck loop")
    page.keyboard.press("Enter")
    expect(page.locator("#page h1")).to_have_text("Stuck in a loop")
    expect(page.locator("script[src*=pages-]")).to_have_count(1)
    neighbour = page.locator("#similar .name").first
    title = neighbour.inner_text()
    neighbour.click()
    expect(page.locator("#page h1")).to_have_text(title)


def test_every_phrase_is_highlighted_in_its_passage(visit, examples):
    check_highlights(visit(examples), 2000)


@pytest.mark.trial
def test_every_phrase_of_the_news_is_highlighted_in_its_passage(visit, tmp_path):
    check_highlights(visit(built(Project(tmp_path, corpus=shared("data/reuters.avro")))), 200_000)


def check_highlights(page, fewest):
    checked, wrong = page.evaluate(
        """async () => {
          const bare = (text) => text.toLowerCase().replace(/[^\\p{L}\\p{N}]/gu, "");
          let [checked, wrong] = [0, []];
          for (const file of new Set((await improbable.load("catalogue-0")).file)) {
            const pages = await improbable.load(`pages-${file}`);
            for (const page of pages.number.map((_, row) => rowOf(pages, row))) {
              const bytes = new TextEncoder().encode(page.excerpt);
              for (const { phrase, start, end } of [...page.keyPhrases, ...page.trigrams, ...page.terms]) {
                checked += 1;
                if (bare(new TextDecoder().decode(bytes.subarray(start, end))) !== bare(phrase)) wrong.push(phrase);
              }
            }
          }
          return [checked, wrong];
        }"""
    )
    assert checked > fewest
    assert wrong == []


def test_ids_titles_and_passages_stay_text(visit, hostile):
    page = visit(hostile)
    expect(page.locator("#skipped li")).to_contain_text("<s>broken.txt.gz")
    page.get_by_role("searchbox").fill("onerror")
    expect(names(page)).to_have_count(len(IDS))
    for place, doc in enumerate(IDS):
        page.get_by_role("searchbox").fill("")
        page.get_by_role("link", name=f"<b>Title</b> {place}").click()
        expect(page.locator("#page h1")).to_have_text(f"<b>Title</b> {place}")
        byline = page.locator("#page header .byline bdi").all_text_contents()
        assert [*byline[:2], byline[-1]] == [HOSTILE, doc, f"<u>records.jsonl, record {place + 1}"]
        expect(page.locator("#text")).to_have_text(f"😀 <i>Naïve{place}</i> {HOSTILE}")
        expect(page.locator("body img, body b, body i, body u, body s")).to_have_count(0)
        page.keyboard.press("Escape")


@pytest.mark.parametrize("fragment", ["", f"#doc={IDS[-1]}", f"#doc={quote(HOSTILE)}"], ids=["list", "long", "hostile"])
def test_nothing_runs_off_a_phones_screen(visit, hostile, fragment):
    page = visit(hostile, fragment, width=320)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_an_unknown_id_is_said_to_be_so(visit, examples):
    page = visit(examples, "#doc=lighth")
    expect(page.get_by_role("alert")).to_contain_text("no document “lighth”")
    expect(names(page)).to_have_text(["The Last Keeper of the Light"])


def test_a_copy_of_the_folder_stands_alone_and_names_no_path(visit, examples, tmp_path):
    copy = shutil.copytree(examples, tmp_path / "a copy #1")
    expect(visit(copy, "#doc=bees").locator("#trigrams h3").first).to_contain_text("propolis")
    for path in copy.rglob("*.*"):
        assert str(examples.parents[1]) not in path.read_text("utf-8")


def test_a_corpus_of_empty_documents_has_a_report(visit, project):
    page = visit(built(project.write({"empty.txt": "", "marks.txt": "?!"})))
    expect(page.locator(".figures dd")).to_have_text(["2", "0", "0", "0"])
    names(page).first.click()
    expect(page.locator("#page")).to_contain_text("This document is empty.")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#page")).to_contain_text("This document has no words.")
    expect(page.locator("#page section")).to_have_count(0)


def test_past_the_limit_the_first_ids_get_pages(visit, project):
    project.write({f"d{number}.txt": f"word{number} kind{number % 2}" for number in range(1, 13)})
    page = visit(built(project, "--report-documents", 10))
    expect(page.locator(".figures dd").first).to_have_text("12")
    expect(page.locator("#summary")).to_contain_text("the first 10 by id")
    expect(page.locator("#documents .byline")).to_have_text([f"d{number}" for number in range(1, 11)])
    names(page).nth(1).click()
    expect(page.locator("#similar a .byline")).to_have_text(["d10", "d4", "d6", "d8"])
    expect(page.locator("#similar div > .name")).to_have_text(["d12"])


def test_the_list_spans_several_catalogue_files(visit, project):
    project.write({"lines.txt": "".join(f"word{number} pair{number % 10_250}\n" for number in range(20_500))})
    page = visit(built(project, "--doc-per-line"), "#q=word20499")
    names(page).click()
    expect(page.locator("#text mark")).to_contain_text("word20499")
    expect(page.locator("#similar .byline")).to_have_text(["lines.txt#10250"])
