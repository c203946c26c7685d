"""The report, in headless Chromium."""

import itertools
import json
import os
import shutil

import pytest
from files import ROOT
from playwright.sync_api import expect, sync_playwright
from prose import Filler

import setphrase
from setphrase.report.highlight import highlighted

MARKUP = "</script><img src=x onerror=alert(1)> <!-- =1+1"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_report(browser, tmp_path):
    """Fails the test if the page has an error, opens a dialog or asks for anything."""
    page, faults = browser.new_page(offline=True), []
    for event in ("pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))

    def show(store):
        store.report(tmp_path / "report.html", title=MARKUP)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder, filler = tmp_path_factory.mktemp("report"), Filler()
    texts = [path.read_text() for path in sorted((ROOT / "examples").glob("*/*"))]
    texts += [f"{MARKUP} red tape {filler()}." for _ in range(6)]
    texts.append("🙂🙂 as well as that, she took it into account. " * 20)
    rows = (
        {"id": f"{n} {MARKUP}", "text": text, "time": f"2024-01-{n % 28 + 1:02}"}
        for n, text in enumerate(texts)
    )
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    setphrase.scan(folder / "a.jsonl", folder / "store")
    return setphrase.Store(folder / "store")


def test_the_table_searches_sorts_and_leads_to_evidence(open_report, store):
    page = open_report(store)
    phrases = page.locator("#table tbody td:first-child")
    expect(phrases).to_have_text(store.phrases(top=100)["phrase"].to_pylist())
    page.click("th:has-text('Count')")
    counts = page.locator("#table tbody td:nth-child(3)").all_inner_texts()
    assert counts == sorted(counts, key=int, reverse=True)
    page.click("#kinds .phrasal-verb")
    expect(phrases).to_have_count(len(store.phrases(kind="phrasal-verb")))
    page.click("#kinds button >> nth=0")
    page.fill("#search", "RED TA")
    phrases.first.click()
    expect(page.locator("#detail h2")).to_contain_text("red tape")
    expect(page.locator("#lines tr")).to_have_count(len(store.kwic("red tape")))
    expect(page.locator("#spread .bars .point").first).to_be_attached()
    expect(page.locator("#trend .scatter .point").first).to_be_attached()
    bars = page.evaluate("document.querySelector('#spread').data[0].y")
    assert sum(bars) == len(store.kwic("red tape"))

    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#lines")).to_contain_text("onerror=alert(1)> <!-- =1+1 red tape")
    expect(page.locator("img")).to_have_count(0)


def test_documents_show_gaps_after_emoji(open_report, store):
    page = open_report(store)
    page.click("[data-view=documents]")
    sample = page.locator("article:has-text('🙂🙂')")
    expect(sample.locator("mark").first).to_contain_text("as well as")
    expect(sample.locator("mark.gap").first).to_have_text("it")


def test_a_span_in_a_gap_shows_both(browser):
    outer = {"start": 0, "end": 19, "parts": [[0, 3], [17, 19]], "kind": "phrasal-verb"}
    inner = {"start": 8, "end": 16, "parts": [[8, 16]], "kind": "compound"}
    spans = [span | {"phrase": MARKUP, "score": 1} for span in (outer, inner)]
    page = browser.new_page()
    page.set_content(highlighted({"text": "cut the red tape up", "spans": spans}))
    expect(page.locator("mark.gap > mark.compound")).to_have_text("red tape")
    expect(page.locator("mark.phrasal-verb:not(.gap)")).to_have_text(["cut", "up"])


def test_an_empty_store_has_a_page(open_report, store_of):
    expect(open_report(store_of([])).locator("#shown")).to_have_text("0 shown.")


def test_the_map_finds_a_word_labels_without_collisions_and_leads_to_lines(open_report, store):
    page = open_report(store)
    page.click("[data-view=map]")
    labels = page.locator("#plane .textpoint text")
    expect(labels.nth(10)).to_be_attached()
    boxes = labels.evaluate_all("all => all.map(label => label.getBoundingClientRect().toJSON())")
    for a, b in itertools.combinations(boxes, 2):
        assert any(
            a[at] + a[size] <= b[at] + 1 or b[at] + b[size] <= a[at] + 1
            for at, size in (("x", "width"), ("y", "height"))
        ), (a, b)
    page.fill("#map-search", "weather")
    expect(page.locator("#lines b").first).to_have_text("weather", ignore_case=True)
    expect(page.locator("#plane .shapelayer path").first).to_be_attached()
    page.click("[data-view=phrases]")
    page.click("#table tbody tr >> nth=0")
    page.click("[data-view=map]")
    expect(page.locator("#detail h2")).not_to_contain_text("weather")
    # The search put it in the middle.
    page.wait_for_timeout(500)
    page.hover("#plane")
    page.click("#plane", delay=100)
    expect(page.locator("#detail h2")).to_contain_text("weather")

    page.click("[data-view=convergence]")
    expect(page.locator("#velocities .box").first).to_be_attached()
