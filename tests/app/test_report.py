"""The report, in headless Chromium."""

import json
import os
import shutil

import pytest
from files import ROOT
from playwright.sync_api import expect, sync_playwright
from prose import Filler

import setphrase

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
    texts.append("🙂🙂 as well as that, she picked the credit card up. " * 20)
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
    expect(phrases.first).to_have_text("red tape")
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


def test_documents_show_gaps_and_nesting_after_emoji(open_report, store):
    page = open_report(store)
    page.click("[data-view=documents]")
    sample = page.locator("article:has-text('🙂🙂')")
    expect(sample.locator("mark").first).to_contain_text("as well as")
    expect(sample.locator("mark.gap > mark.compound").first).to_have_text("credit card")


def test_an_empty_store_has_a_page(open_report, store_of):
    expect(open_report(store_of([])).locator("#shown")).to_have_text("0 shown.")
