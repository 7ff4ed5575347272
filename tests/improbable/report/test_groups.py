"""Groups and time in the report, on the example tickets."""

import json
import re
from collections import Counter

import pyarrow as pa
import pytest
from browsing import built, names
from harness import ROOT, Project
from playwright.sync_api import expect

from improbable.report.timeline import choose_periods

TICKETS = ROOT / "examples" / "tickets.jsonl"
RECORDS = list(map(json.loads, TICKETS.read_text().splitlines()))
MARKUP = "<i>a&b #1</i>"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    records = [each | {"product": MARKUP} if each["product"] == "app" else each for each in RECORDS]
    records += [{"id": "fr", "title": "Le colis", "text": "Il est dans la maison, et elle ne le sait pas encore. " * 3}]
    return Project(tmp_path_factory.mktemp("tickets")).write({"all.jsonl": "\n".join(map(json.dumps, records))})


@pytest.fixture(scope="module")
def report(project):
    return built(project, "--date-field", "created", "--group-by", "product")


def ids(page):
    while page.locator("#more").is_visible():
        page.locator("#more").click()
    return sorted(text.split()[-1] for text in page.locator("#documents .byline").all_inner_texts())


def holding(phrase):
    return [each for each in RECORDS if re.search(rf"(?i)\b{phrase}s?\b", f"{each['title']}\n{each['text']}")]


def test_the_front_page_leads_to_a_groups_phrases_plot_and_typical_documents(visit, report, project):
    page = visit(report)
    expect(page.locator("h2").first).to_have_text("By product")
    assert set(page.locator("#groups .name").all_inner_texts()) == {r["product"] for r in RECORDS} - {"app"} | {MARKUP}
    page.locator("#groups a", has_text=MARKUP).click()
    expect(page.locator("#page h1")).to_have_text(MARKUP)
    rows = [row for row in project.rows("distinctive_phrases") if row["group"] == MARKUP]
    expect(page.locator("#distinctive h3")).to_have_text([row["phrase"] for row in rows])
    expect(page.locator("#distinctive blockquote mark")).to_have_count(len(rows))
    expect(page.locator("#rates")).to_contain_text("Uses in a million terms")
    expect(page.locator("#rates bdi")).to_have_text([row["phrase"] for row in rows])
    terms = sum(row["terms"] for row in project.rows("documents") if row["product"] == MARKUP)
    told = page.locator("#rates [role=img]").first.get_attribute("title")
    assert float(told.split()[0].replace(",", "")) == pytest.approx(1e6 * rows[0]["count"] / terms, rel=0.05)
    page.keyboard.press("Escape")
    expect(page.locator(":focus .name")).to_have_text(MARKUP)
    page.keyboard.press("Enter")
    page.locator("#typical a").first.click()
    expect(page.locator("#page header .byline a")).to_have_text([MARKUP])
    expect(page.locator("body i")).to_have_count(0)


def test_the_list_narrows_by_group_language_and_date(visit, report):
    page = visit(report)
    page.get_by_label("Any language").select_option(label="French")
    assert ids(page) == ["fr"]
    page.get_by_label("Any language").select_option("")
    page.get_by_label("Any group").select_option("delivery")
    page.get_by_label("From the start").select_option("2026-03-04")
    page.get_by_label("To the end").select_option("2026-03-08")
    names(page).first.click()
    expect(page.locator("#text")).to_be_visible()
    page.reload()
    page.get_by_role("link", name="List", exact=True).click()
    expect(page.get_by_label("To the end")).to_have_value("2026-03-08")
    wanted = [each for each in RECORDS if each["product"] == "delivery" and "03-04" <= each["created"][5:10] <= "03-08"]
    assert ids(page) == [each["id"] for each in wanted]


def test_what_was_new_leads_to_its_documents_and_its_chart(visit, report):
    page, days = visit(report), Counter(each["created"][:10] for each in RECORDS)
    bars = page.locator("#timeline .chart a").evaluate_all("bars => bars.map((bar) => bar.title)")
    assert bars == [f"{day}: {count}" for day, count in sorted(days.items())]
    listed = page.locator("#timeline h3").all_inner_texts()
    assert listed == sorted(days.keys() & listed, reverse=True)
    link = page.locator("#timeline .novelties a").first
    tickets = holding(link.inner_text().removesuffix("s"))
    link.click()
    expect(page.locator("#chosen-phrase")).to_be_in_viewport()
    assert ids(page) == [each["id"] for each in tickets] != []
    bars = page.locator("#trend a").evaluate_all("bars => bars.map((bar) => bar.title)")
    assert {bar[:10] for bar in bars if not bar.endswith(": 0")} == {each["created"][:10] for each in tickets}
    page.locator("#chosen-phrase a").click()
    expect(names(page)).to_have_count(25)


@pytest.mark.parametrize("fragment", ["", "#group=delivery", "#group=gone", "#phrase=gone&from=2026-03-04"])
def test_nothing_runs_off_a_phones_screen(visit, report, fragment):
    page = visit(report, fragment, width=320)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.get_by_role("alert").is_visible() == ("gone" in fragment)


@pytest.mark.parametrize("options", [(), ("--group-by", "day", "--against", "earlier")], ids=["unasked", "as groups"])
def test_dates_alone_give_a_timeline(visit, tmp_path, options):
    page = visit(built(Project(tmp_path, corpus=TICKETS), "--date-field", "created", *options))
    expect(page.locator("h2:visible").first).to_have_text("Timeline")
    expect(page.locator("#timeline .novelties").first).to_be_visible()
    page.locator("#timeline h3 a").first.click()
    expect(page.locator("#distinctive" if options else "#matches")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("dates", "group_by", "period", "count"),
    [
        ([str(year) for year in range(1945, 2007)], "", "decade", 7),
        ([str(year) for year in range(1945, 2007)], "Year", "year", 62),
        ([f"2026-{month:02}-{day:02}T09:00:00" for month in (1, 2, 4) for day in range(1, 29)], "", "week", 18),
        (["2026-03-01", "2026-03-04", ""] * 9, "author", "day", 4),
        (["0001-01-01", *(["2026-03-01", "2026-03-02"] * 20)], "", "day", 3),
        (["2026-03-01", "2026-03-01T10:00:00"], "day", "", 0),
    ],
)
def test_the_period_suits_the_dates(dates, group_by, period, count):
    chosen, periods = choose_periods([pa.array(dates[:1]), pa.array(dates[1:])], group_by)
    assert (chosen, len(periods)) == (period, count)
