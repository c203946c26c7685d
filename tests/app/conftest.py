"""A browser, and a store for it to show."""

import json
import os
import shutil

import pytest
from files import ROOT
from pages import MARKUP
from playwright.sync_api import sync_playwright
from prose import Filler

import setphrase


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """Fails the test if it has an error, opens a dialog, or asks another machine for anything."""
    page, faults = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.set_default_timeout(30_000)
    for event in ("pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    local = ("file:", "blob:", "http://127.0.0.1:")
    page.on("request", lambda own: own.url.startswith(local) or faults.append(own.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture(scope="session")
def shown_store(tmp_path_factory):
    folder, filler = tmp_path_factory.mktemp("shown"), Filler()
    paths = sorted((ROOT / "examples").glob("*/*"))
    rows = [
        {"id": str(path), "text": path.read_text(), "group": path.parent.name} for path in paths
    ]
    texts = [f"{MARKUP} red tape {filler()}, said Ann Smith {filler()}." for _ in range(6)]
    rows += [{"id": f"{n} {MARKUP}", "text": text, "group": "news"} for n, text in enumerate(texts)]
    text = "🙂🙂 as well as that, she took it into account. " * 20
    rows.append({"id": "emoji", "text": text, "group": MARKUP})
    lines = (json.dumps(row | {"time": str(1935 + 2 * n)}) for n, row in enumerate(rows))
    (folder / "a.jsonl").write_text("\n".join(lines))
    setphrase.scan(folder / "a.jsonl", folder / "a.store")
    return setphrase.Store(folder / "a.store")
