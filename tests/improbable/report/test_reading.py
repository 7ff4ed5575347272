"""The report as a reader uses it: finding a document by typed words, and keeping one's place."""

import json
import random
import shutil
import unicodedata

import firefox
import pytest
from browsing import built, names
from harness import Project
from playwright.sync_api import expect

SHORT = {
    "fr": "Les libertés et les droits de l'homme sont dans la déclaration. Il parle des libertés avec elle.",
    "de": "Der Apotheker Gieshübler ist nicht in der Straße, und sie hat ihn auch nicht mehr gesehen.",
    "el": "Καθένας έχει το δικαίωμα στη ζωή και την ελευθερία.",
    "tr": "İnsan haklarının korunması için bir bildiri ve bu haklarının tanınması.",
    "ar": "UNESCO نشرت الإعلان العالمي لحقوق الإنسان في هذا اليوم",
    "he": "UNESCO פרסמה את ההכרזה לכל באי עולם בדבר זכויות האדם",
    "zh": "人人有权享受医疗和必要的社会服务。",
    "ko": "한국전력공사는 발전소를 세웠다",
    "th": "ข้าว และ เสรีภาพ",
    "rice": "The rice of the delta is sold by the sack.",
    "riced": "The ricer is on the shelf, and the turbine is in the yard.",
    "price": "The price of the tin is high, and the turbines are in the shed.",
    "a-cast": "The foreman is Mann, and the manner of it is odd.",
}


def long_book(number):
    chance = random.Random(number)
    words = ["".join(chance.choices("bdgkz", k=2)) + chance.choice(["ala", "oro", "umu", "ixi"]) for _ in range(25)]
    sentences = [f"The {chance.choice(words)} is in the {chance.choice(words)}." for _ in range(150)]
    return f"Log {number}\n\n" + " ".join(sentences) + f" And so it was that the zq{number}a zq{number}b zq{number}c."


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    records = [{"id": f"book{number}", "text": long_book(number)} for number in range(1, 161)]
    records += [{"id": f"s-{doc}", "title": "Note", "text": text} for doc, text in SHORT.items()]
    records += [{"id": "z-mann", "title": "Tides", "author": "Mann Office", "text": "The tide is in."}]
    project = Project(tmp_path_factory.mktemp("reading"))
    return built(project.write({"records.jsonl": "\n".join(map(json.dumps, records))}))


def found(page, query):
    page.get_by_role("searchbox").fill(query)
    return [text.split()[-1].removeprefix("s-") for text in page.locator("#documents .byline").all_inner_texts()]


def test_words_are_found_as_people_type_them(visit, report):
    page = visit(report)
    typed = {
        "fr": ["libertes", "l'homme", "L’Homme", "homme", "liberte"],
        "de": ["gieshubler", "STRASSE"],
        "el": ["ΔΙΚΑΙΩΜΑ"],
        "tr": ["HAKLARININ", "insan"],
        "ar": ["الاعلان"],
        "he": ["זְכוּיוֹת"],
        "zh": ["医疗", "享受医疗"],
        "ko": ["한국전력공사", "한국전력공사가"],
        "th": ["ข้าว"],
    }
    for doc, queries in typed.items():
        for query in queries:
            assert found(page, query) == [doc], query
    assert found(page, "ข่าว") == []


def test_whole_words_come_first(visit, report):
    page = visit(report)
    assert found(page, "rice") == ["rice", "riced"]
    expect(page.locator("#matches")).to_contain_text("1 of 174 documents, then 1 with a longer word.")
    assert found(page, "mann") == ["z-mann", "a-cast"]
    assert found(page, "turbines") == ["price", "riced"]
    assert found(page, "turbine -tin") == ["riced"]
    assert found(page, '"rice"') == ["rice"]
    assert found(page, "hubler") == ["de"]
    assert found(page, "(*[\\") == []


def test_the_script_folds_as_search_does(visit, report):
    from improbable.retrieval import folding

    blocks = [(0x41, 0x13A0), (0x1E00, 0x2000), (0x3041, 0x3100), (0xAC00, 0xAC40)]
    letters = [chr(point) for block in blocks for point in range(*block) if unicodedata.category(chr(point))[0] in "LM"]
    page = visit(report)
    ours = page.evaluate("letters => letters.map(foldCharacter)", letters)
    assert dict(zip(letters, ours, strict=True)) == {letter: folding.fold(letter) for letter in letters}
    assert page.evaluate("ELISIONS").split("|") == list(folding.ELISIONS)
    assert page.evaluate("KOREAN_PARTICLE") == folding.KOREAN_PARTICLE.pattern


def test_a_long_page_explains_itself_and_a_short_one_is_read_whole(visit, report):
    page = visit(report, "#doc=book1")
    expect(page.locator("#terms blockquote mark")).to_have_count(10)
    for explanation in ("The score rises", "log p is the", "super SIP (statistically"):
        expect(page.get_by_text(explanation)).to_be_visible()
    expect(page.locator("#plot")).to_contain_text("Times it occurs")
    page = visit(report, "#doc=s-rice")
    assert page.locator("#page").inner_text().count("sold by the sack.") == 1
    page.locator("#terms li", has_text="delta").hover()
    expect(page.locator("#text mark")).to_have_text(["delta"])
    page.locator("#terms").get_by_text("rice").hover()
    expect(page.locator("#text mark")).to_have_text(["rice"])


def test_a_phrase_leads_to_the_other_documents_that_have_it(visit, report):
    page = visit(report, "#doc=book160")
    term = page.locator("#terms h3 a").first.inner_text()
    page.locator("#terms h3 a").first.click()
    expect(page.locator("#documents a").nth(1).locator("mark").first).to_contain_text(term)
    expect(page.locator("#matches")).to_be_in_viewport()
    expect(page.locator("#documents a:focus")).to_have_count(0)


def test_back_returns_to_the_similar_list(visit, report):
    page = visit(report, "#doc=book1")
    expect(page.locator("#similar a").nth(1)).not_to_be_in_viewport()
    page.locator("#similar a").nth(1).click()
    expect(page.locator("#page h1")).not_to_have_text("Log 1")
    expect(page.locator("#page h1")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#page h1")).to_have_text("Log 1")
    expect(page.locator("#similar a").nth(1)).to_be_in_viewport()
    expect(page.locator("#similar a").nth(1)).to_be_focused()
    for name in ("List", "Next →"):
        expect(page.get_by_role("link", name=name, exact=True)).to_be_in_viewport()


def test_a_reload_keeps_the_filter(visit, report):
    page = visit(report)
    assert found(page, "rice")
    names(page).first.click()
    expect(page.locator("#text")).to_be_visible()
    page.reload()
    page.get_by_role("link", name="Next →").click()
    expect(page.locator("#text")).to_contain_text("ricer")
    page.get_by_role("link", name="List", exact=True).click()
    expect(page.get_by_role("searchbox")).to_have_value("rice")
    expect(names(page)).to_have_count(2)


@pytest.mark.parametrize("number", [25, 150])
def test_escape_returns_to_a_row_that_was_not_yet_listed(visit, report, number):
    page = visit(report, f"#doc=book{number}")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#page h1")).to_have_text(f"Log {number + 1}")
    for key, step in (("Escape", 1), ("ArrowDown", 2)):
        page.keyboard.press(key)
        expect(page.locator(":focus .name")).to_have_text(f"Log {number + step}")
        expect(page.locator(":focus")).to_be_in_viewport()


def test_the_phrase_that_was_sought_is_in_view(visit, report):
    page = visit(report, width=360)
    assert found(page, "zq7a zq7b zq7c") == ["book7"]
    names(page).click()
    expect(page.locator("#sought mark")).to_contain_text("zq7a zq7b zq7c")
    expect(page.locator("#sought mark")).to_be_in_viewport()
    expect(page.locator("#page h1")).not_to_be_in_viewport()


def test_keys_do_what_they_do_elsewhere(visit, report):
    page = visit(report)
    page.keyboard.press("ArrowDown")
    expect(page.locator("#documents a").first).to_be_focused()
    page.keyboard.type("/rice\n")
    expect(page.locator("#text")).to_contain_text("delta")
    page.locator("#text").dblclick(position={"x": 5, "y": 10})
    page.keyboard.press("Shift+ArrowRight")
    assert len(page.evaluate("getSelection().toString()")) > len("The")
    assert "doc=s-rice&" in page.url
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("tin")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("/mann")
    expect(page.get_by_role("searchbox")).to_have_value("mann")


def test_a_missing_file_is_told_in_view_and_can_be_tried_again(visit, report, tmp_path):
    copy = shutil.copytree(report, tmp_path / "copy")
    (pages,) = copy.glob("*/pages-*.js")
    page = visit(copy)
    for retry in (page.get_by_role("button", name="Try again"), names(page).nth(23)):
        pages.rename(tmp_path / "away")
        page.goto((copy / "index.html").as_uri())
        names(page).nth(23).click()
        expect(page.get_by_role("alert")).to_contain_text("is missing or damaged")
        expect(page.get_by_role("alert")).to_be_in_viewport()
        (tmp_path / "away").rename(pages)
        retry.click()
        expect(page.locator("#page h1")).to_have_text("Log 24")
        expect(page.get_by_role("alert")).to_be_hidden()
    visit.faults.clear()


def test_a_notice_goes_when_it_no_longer_holds(visit, report):
    page = visit(report, "#doc=nobody")
    expect(page.get_by_role("alert")).to_be_visible()
    assert found(page, "rice")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_list_says_that_it_is_loading(visit, report):
    page, held = visit(report), []
    expect(page.locator("#loading")).to_be_hidden()
    page.route("**/catalogue-0.js", lambda route: held.append(route))
    page.reload(wait_until="domcontentloaded")
    expect(page.get_by_text("Loading the list")).to_be_visible()
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.locator("#loading")).to_be_hidden()


@pytest.mark.parametrize("doc", ["ar", "he"])
def test_text_runs_right_to_left_though_it_starts_in_latin(visit, report, doc):
    page = visit(report, f"#q=s-{doc}")
    expect(page.locator("#documents .phrases").first).to_have_css("direction", "rtl")
    names(page).first.click()
    expect(page.locator("#text p")).to_have_css("direction", "rtl")
    expect(page.locator("#trigrams h3 bdi").first).to_have_css("direction", "rtl")
    slanted = "[...document.querySelectorAll('main *')].filter((each) => getComputedStyle(each).fontStyle != 'normal')"
    assert page.evaluate(f"{slanted}.map((each) => each.className)") == ["lede"]


def test_the_main_route_in_firefox(report, tmp_path):
    with firefox.launched(tmp_path) as browser:
        browser.call("Navigate", url=(report / "index.html").as_uri())
        browser.wait_until("document.querySelector('#documents a')")
        browser.press(*"/ZQ7Á")
        browser.wait_until("document.querySelectorAll('#documents a').length == 1")
        browser.press("ArrowDown", "Enter")
        browser.wait_until("document.querySelector('#sought mark')?.textContent.includes('zq7a')")
        browser.click("#similar a")
        browser.wait_until("!document.title.startsWith('Log 7 ') && scrollY == 0")
        browser.call("Back")
        browser.wait_until("document.title.startsWith('Log 7 ') && scrollY > 1000")
        browser.press("Escape")
        browser.wait_until("document.activeElement.matches('#documents a')")
        assert browser.evaluate("document.querySelector('#filter').value") == "ZQ7Á"
        assert browser.evaluate("document.querySelector('#trouble').hidden")
