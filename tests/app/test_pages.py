"""What the explorer and the report share, in headless Chromium."""

import csv
import io
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from files import ROOT, run
from pages import MARKUP, export, settle, visit
from playwright.sync_api import expect

import setphrase
from setphrase.report.highlight import highlighted

ROWS, LINES = ".list tbody th", ".lines tbody tr"


@pytest.fixture(scope="module", params=["explorer", "report"])
def url(request, shown_store):
    if request.param == "explorer":
        with setphrase.explore(shown_store.path, browser=False, block=False, port=0) as explorer:
            yield explorer.url
    else:
        shown_store.report(file := shown_store.path.with_name("report.html"), title=MARKUP)
        yield file.as_uri()


def test_a_list_leads_to_evidence_and_survives_reload_and_back(page, url, shown_store):
    visit(page, url, "phrases")
    expect(page.locator(ROWS)).to_have_text(shown_store.phrases(top=100)["phrase"].to_pylist())
    page.click(".chip:has-text('phrasal verb')")
    expect(page.locator(ROWS)).to_have_count(len(shown_store.phrases(kind="phrasal-verb")))
    page.go_back()
    page.fill("[name=search]", "RED TA")
    expect(page.locator(ROWS).first).to_have_text("red tape")
    page.locator(ROWS).first.click()
    page.reload()
    expect(page.locator("[name=search]")).to_have_value("RED TA")
    expect(page.locator(LINES)).to_have_count(len(shown_store.kwic("red tape")))
    expect(page.locator(".lines")).to_contain_text("onerror=alert(1)> <!-- =1+1 red tape")
    expect(page.locator("img")).to_have_count(0)
    assert str(ROOT) not in page.locator(".lines").inner_text()

    bar = page.locator("[data-part=time] svg a").last
    assert bar.text_content().startswith("2015–2019: 2 uses in 2 documents")
    bar.click()
    expect(page.locator(LINES)).to_have_count(2)
    page.locator(LINES).first.click()
    expect(page.locator(".context .found")).to_have_text("red tape")
    page.get_by_text("Open the document").click()
    expect(page.locator("article .prose")).to_contain_text("said Ann Smith")


def test_the_keyboard_goes_from_a_row_to_its_details(page, url):
    visit(page, url, "phrases")
    page.locator(f"{ROWS} a").first.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    second = page.locator(f"{ROWS} a").nth(1)
    expect(page.locator(".evidence h2")).to_contain_text(second.inner_text())
    expect(second).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator(".evidence :focus")).to_have_count(1)


def test_a_hidden_name_is_said_to_be_hidden(page, url):
    visit(page, url, "phrases?search=ann+smith")
    page.get_by_text("Show every kind").click()
    expect(page.locator(ROWS).first).to_contain_text("Ann Smith")


def test_groups_are_compared_plotted_and_exported(page, url, shown_store):
    visit(page, url, "compare?where=group%3Dnews&vs_where=group%3Demail&search=red+tape")
    row = next(csv.DictReader(io.StringIO(export(page, ".list", "CSV").decode("utf-8-sig"))))
    wanted = shown_store.phrases(group="news", vs_group="email", search="red tape").to_pylist()[0]
    for name in ("count", "vs_count", "g2", "log_ratio"):
        assert float(row[name]) == pytest.approx(wanted[name])
    plot = ElementTree.fromstring(export(page, ".list figure", "SVG"))
    assert "red tape" in "".join(plot.itertext())
    page.locator(".list svg .name").first.click()
    expect(page.locator(LINES)).to_have_count(wanted["count"])


def test_a_document_is_found_and_its_marks_lead_to_phrases(page, url, shown_store):
    visit(page, url, "documents?search=emoji")
    page.locator(ROWS).click()
    expect(page.locator(".prose mark").first).to_contain_text("as well as")
    expect(page.locator(".prose mark.gap").first).to_have_text("it")
    [profile] = (row for row in shown_store.profile().to_pylist() if row["id"] == "emoji")
    expect(page.locator("article .figures")).to_contain_text(f"{profile['coverage']:.1%}")
    page.locator(".prose a").first.click()
    expect(page.locator(".evidence h2")).to_contain_text("as well as")


def test_the_map_finds_words_and_its_labels_are_their_own(page, url):
    visit(page, url, "map")
    labels = page.locator(".plane .name")
    for number in range(0, 30, 5):
        word = labels.nth(number).text_content()
        box = labels.nth(number).bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator(".plane [aria-current] .name")).to_have_text(word)
        settle(page)
    page.fill("[name=search]", "weather")
    expect(page.locator(".lines .match").first).to_have_text("weather", ignore_case=True)
    page.fill("[name=search]", "zzz")
    expect(page.locator(".list")).to_contain_text("not found")
    page.click("nav >> text=Phrases")
    expect(page.locator(".pane.evidence")).to_be_hidden()
    visit(page, url, "map?plot=convergence")
    expect(page.locator(".list svg .bar").first).to_be_attached()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 380)])
def test_views_are_accessible_and_fit(page, url, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    views = ["phrases?search=red", "phrases?search=red&q=red+tape", "document?name=emoji"]
    views.append("compare?search=red&where=group%3Dnews&vs_where=group%3Demail")
    views += ["sketch?query=take", "text?text=He+did+a+mistake.", "lexicon"] * ("token" in url)
    for view in views:
        visit(page, url, view)
        page.wait_for_timeout(400)
        results = Axe().run(page)
        assert not results.violations_count, (view, results.generate_report())
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_an_empty_store_has_a_report(page, store_of, tmp_path):
    store_of([]).report(tmp_path / "report.html")
    visit(page, (tmp_path / "report.html").as_uri(), "phrases")
    expect(page.locator(".list")).to_contain_text("no words")


def test_a_span_in_a_gap_shows_both(page):
    outer = {"start": 0, "end": 19, "parts": [[0, 3], [17, 19]], "kind": "phrasal-verb"}
    inner = {"start": 8, "end": 16, "parts": [[8, 16]], "kind": "compound"}
    spans = [span | {"phrase": MARKUP, "score": 1} for span in (outer, inner)]
    page.set_content(highlighted({"text": "cut the red tape up", "spans": spans}))
    expect(page.locator("mark.gap > mark.compound")).to_have_text("red tape")
    expect(page.locator("mark.phrasal-verb:not(.gap)")).to_have_text(["cut", "up"])


def test_a_labelled_page_names_kinds_without_a_pointer(page):
    page.set_content(run("label", "--text", "She gave up.", "--format", "html").stdout)
    page.keyboard.press("Tab")
    expect(page.locator("mark:focus")).to_have_attribute("data-kind", "phrasal-verb")
    expect(page.locator("meta[name=viewport]")).to_be_attached()
