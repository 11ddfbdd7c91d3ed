"""Drives the page in a real browser. A test also fails on a console message, or a request for anything but the page."""

import base64
import gzip
import json
import re
import shutil
import webbrowser
from urllib.parse import quote

import pandas as pd
import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

import strudel
from strudel.cli.model import report
from strudel.show.report import content

pytestmark = pytest.mark.filterwarnings("ignore::strudel.StrudelWarning")
VIEWS = ["", "concept/tiger", "property/animal/n", "compare/tiger/lion", "categories", "category/1", "adjectives"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def written(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    demo.save(folder / "demo.strudel")
    classes = {"adjective": ["red", "green", "sharp"], "cluster": [0, 0, 1], "name": ["colour", "colour", None]}
    classes |= {"count": [3, 2, 1], "nouns": [["apple"], ["apple"], ["knife"]]}
    strudel.AdjectiveClasses(pl.DataFrame(classes)).save(folder / "demo.strudel")
    strudel.load(folder / "demo.strudel").report(folder / "demo.html")
    return folder / "demo.html"


@pytest.fixture
def visit(browser, written):
    page, faults = browser.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: re.match(r"file:.*\.html(#.*)?$", request.url) or faults.append(request.url))

    def visit(view="", path=written):
        page.goto("about:blank")
        page.goto(f"{path.as_uri()}#/{view}")
        page.wait_for_selector("h1")
        return page

    yield visit
    page.close()
    assert faults == []


def downloaded(page):
    with page.expect_download() as event:
        page.get_by_role("button", name="Download CSV").click()
    return pd.read_csv(event.value.path())


def unpacked(path):
    blocks = re.findall(r'id="block-\d+">([^<]*)<', path.read_text(encoding="utf-8"))
    return [json.loads(gzip.decompress(base64.b64decode(block))) for block in blocks]


def test_search_follow_a_link_and_go_back(visit):
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("Tig")
    expect(page.get_by_role("option").first).to_contain_text("tiger")
    page.keyboard.type("ers\n")
    expect(page.locator("h1")).to_have_text("tiger")
    page.get_by_role("link", name="has claws").click()
    expect(page.locator("h1")).to_have_text("claw")
    page.get_by_role("link", name="lion", exact=True).click()
    expect(page.locator("h1")).to_have_text("lion")
    for title in "claw", "tiger", "demo":
        page.go_back()
        expect(page.locator("h1")).to_have_text(title)


def test_going_back_returns_to_the_same_place(visit):
    page = visit()
    (link := page.locator("td.name a").nth(80)).scroll_into_view_if_needed()
    name, scrolled = link.inner_text(), page.evaluate("scrollY")
    link.click()
    expect(page.locator("h1")).to_have_text(name)
    assert scrolled > page.evaluate("scrollY") == 0
    page.go_back()
    expect(page.locator("h1")).to_have_text("demo")
    assert page.evaluate("scrollY") == scrolled


def test_the_keyboard_reaches_a_property_and_a_link(visit):
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("zzz")
    expect(page.get_by_role("listbox")).to_contain_text("Nothing on this page matches")
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    page.get_by_role("combobox").fill("mane")
    for key in "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".lead")).to_contain_text("Among the best properties")
    for key in "Tab", "Enter":
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("#/concept/mane$"))


def test_a_card_shows_what_the_model_holds(visit, demo):
    page, rows = visit("concept/tiger"), demo.describe("tiger", 25)
    assert sorted(page.locator(".gloss").all_inner_texts()) == sorted(rows["gloss"])
    stripes = page.locator(".group", has_text="part").locator(".item", has_text="has stripes")
    assert stripes.locator(".segments span").count() == rows.filter(property="stripe")["sketch"].item().count("%")
    stripes.get_by_role("button", name="2 more").click()
    assert stripes.locator("mark.property:visible").all_inner_texts() == ["stripes"] * 3
    assert {text.lower()[:5] for text in stripes.locator("mark.concept").all_inner_texts()} == {"tiger"}
    assert page.locator(".neighbours b").all_inner_texts()[:5] == demo.similar("tiger", 5)["concept"].to_list()
    lion = page.locator(".neighbours li", has=page.locator("b", has_text="lion"))
    expect(lion).to_contain_text("claw")
    assert float(lion.locator(".meter").inner_text()) == pytest.approx(demo.similarity("tiger", "lion"), abs=0.01)
    expected = pd.DataFrame(rows.to_dict(as_series=False))
    pd.testing.assert_frame_equal(downloaded(page), expected, check_dtype=False, rtol=0.01)


def test_compare(visit, demo):
    page = visit("concept/tiger")
    page.locator("main").get_by_role("link", name="Compare", exact=True).click()
    expect(page.get_by_label("Second concept")).to_be_focused()
    page.keyboard.type("lion\n")
    expect(page.locator("h1")).to_have_text("tiger and lion")
    expect(page.locator("section", has_text="Shared: lion")).to_contain_text("has claws")
    expect(page.locator("section", has_text="Only tiger")).to_contain_text("has stripes")
    columns = ["section", "concept", "property"]
    found = set(downloaded(page)[columns].itertuples(index=False, name=None))
    assert set(demo.compare("tiger", "lion", 3).select(columns).rows()) <= found


def test_categories_and_adjective_classes(visit):
    page = visit("categories")
    members = downloaded(page).set_index("concept")["cluster"]
    assert members["tiger"] == members["lion"] != members["hammer"]
    assert page.locator(".tree li").count() == members.nunique()
    assert page.locator(".tree path").get_attribute("d").count("M") == members.nunique() - 1
    page.locator(".tree li", has_text="tiger").get_by_role("link").click()
    expect(page.locator("td.name", has_text="lion")).to_be_visible()
    page.get_by_role("link", name="Adjectives").click()
    expect(page.locator(".tiles h2")).to_have_text(["colour 2", "like sharp 1"])
    page.get_by_role("link", name="red", exact=True).click()
    expect(page.locator("td.name", has_text="apple")).to_be_visible()
    page.get_by_role("link", name="colour").click()
    expect(page.locator("h1")).to_have_text("colour")
    assert list(downloaded(page)["adjective"]) == ["red", "green"]


def test_every_view_has_a_link_and_fits_a_phone_in_both_schemes(visit):
    for view in VIEWS:
        page = visit(view)
        page.set_viewport_size({"width": 340, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
        expect(page.get_by_role("button", name="Download CSV")).to_be_visible()
    for scheme, is_light in ("light", True), ("dark", False):
        page.emulate_media(color_scheme=scheme)
        red = re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]
        assert (int(red) > 128) == is_light


def test_a_bad_link_says_so(visit):
    for view in "concept/unicorn", "constructor", "concept/%E0", "compare/tiger/unicorn", "category/999", "property":
        expect(visit(view).locator("h1")).to_have_text("Not on this page")


def test_text_stays_text(visit, hostile, hostile_list, tmp_path):
    hostile.report(path := tmp_path / "page.html", hostile_list, title="</title><script>alert(1)</script>")
    assert "private-folder" not in path.read_text(encoding="utf-8") + json.dumps(unpacked(path))
    page = visit("", path)
    for concept in hostile.concepts["concept"]:
        page.goto(f"{path.as_uri()}#/concept/{quote(concept, safe='')}")
        expect(page.locator("h1")).to_have_text(concept)
        assert page.locator("mark.concept").first.text_content() == concept
        assert page.locator("blockquote").first.text_content().startswith("=1+1 😀 </script> the")
        assert page.locator("main img, main script, main r").count() == 0
    page.get_by_role("link", name="Concepts", exact=True).click()
    expect(page.locator("h1")).to_have_text("</title><script>alert(1)</script>")
    assert {"'=cmd()", '"q",;', "concept (\ufffd[31m)", "50%/#?é"} <= set(downloaded(page)["concept"])


def test_a_list_narrows_the_page_and_keeps_its_order(visit, demo, tmp_path):
    path = tmp_path / "page.html"
    for concepts in ["Tigers"], ["wolf", "Tigers"], ["wolf", "Tigers", "apple"]:
        assert demo.report(path, [*concepts, "unicorn"], examples=0) == len(concepts)
        assert visit("", path).locator("td.name a").all_inner_texts() == concepts
        assert len(unpacked(path)) == 1
        expect(visit("concept/tiger", path).locator("blockquote")).to_have_count(0)


def test_a_model_with_no_embedding_or_sentences(visit, shards, tmp_path):
    model = strudel.build(shards, preset="paper", threshold=0)
    model.report(tmp_path / "page.html", k=4)
    concept = model.describe()["concept"][0]
    nearest = visit(f"concept/{concept}", tmp_path / "page.html").locator(".neighbours b").first
    expect(nearest).to_have_text(model.similar(concept)["concept"][0])


def test_the_command_says_what_the_page_holds(demo, tmp_path, run):
    notes = run("report", "-m", demo.archive.path, "-o", tmp_path / "page.html", "--most", 5).stderr
    assert all(text in notes for text in ("the 5 most frequent", "holds sentences of the corpus", "Wrote 5 concepts"))
    assert unpacked(tmp_path / "page.html")[0]["concepts"]["frequency"] == list(
        demo.concepts["frequency"].sort()[::-1][:5]
    )


def test_open_hands_the_page_to_a_browser(demo, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    report(tmp_path / "a b.html", demo.archive.path, most=2, browse=True)
    assert opened == [(tmp_path / "a b.html").as_uri()]


def test_the_page_is_the_same_each_time(demo, tmp_path):
    for name in "ab":
        demo.report(tmp_path / f"{name}.html", title="same", k=5)
    assert unpacked(tmp_path / "a.html") == unpacked(tmp_path / "b.html")


def test_sentences_keep_to_their_room_and_the_best_come_first(demo):
    rows = demo.best(None, 25)
    quoted = content.quotations(demo, rows, 3)
    assert (
        sum(map(len, content.blocks(quoted, len(rows), 10**7)))
        > 8000
        >= sum(map(len, content.blocks(quoted, len(rows), 8000)))
    )
    assert quoted.select("nth", "rank").row(0) == (0, 0)
    assert quoted["nth"].is_sorted()


def test_a_long_sentence_is_cut_around_its_words(visit, tmp_path):
    filler = "and then so on " * 20
    strudel.build([f"Well {filler}, the fierce tiger, {filler}again."] * 3).report(tmp_path / "page.html")
    quotation = visit("concept/tiger", tmp_path / "page.html").locator("bdi").first
    assert quotation.locator("mark").all_inner_texts() == ["fierce", "tiger"]
    assert re.fullmatch(r"… (and|then|so|on) .{80,150} (and|then|so|on) …", quotation.inner_text())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("page.csv", {}, "must end in .html"),
        ("page.html", {"most": 0}, "most is 0"),
        ("page.html", {"top": 0}, "top is 0"),
        ("page.html", {"examples": -1}, "examples is -1"),
        ("page.html", {"k": 9999}, "k is 9999"),
        ("page.html", {"concepts": ["zzz", "yyy"]}, "none of these"),
    ],
)
def test_a_bad_request_writes_nothing(demo, tmp_path, name, options, message):
    with pytest.raises(strudel.OptionError, match=message):
        demo.report(tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []
