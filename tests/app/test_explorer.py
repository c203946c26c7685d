"""What only the explorer does: its guards, curation, commands, and following a store."""

import http.client
import io
import json
import shlex
import shutil
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import pytest
from files import run
from pages import export, settle, visit
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

import setphrase
from setphrase.analysis.memory import check_cancelled
from setphrase.api.store import lists


@pytest.fixture
def explorer(shown_store, tmp_path):
    shutil.copytree(shown_store.path, store := tmp_path / "a.store")
    with setphrase.explore(store, browser=False, block=False, port=0) as running:
        yield running


def request(url, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("POST" if path != "/" else "GET", path, json.dumps(body or {}), headers)
    return connection.getresponse()


def test_it_answers_only_its_own_page(explorer):
    url, token = explorer.url, explorer.url.partition("=")[2]
    known = {"Authorization": f"Bearer {token}"}
    assert "default-src 'none'" in request(url, "/", **known).headers["Content-Security-Policy"]
    for headers in ({}, known | {"Host": "a.example"}, known | {"Origin": "http://a.example"}):
        assert {request(url, path, **headers).status for path in ("/", "/api/status")} == {403}
    for options in ({"vs": "/"}, {"address": "auto"}, {"min_count": "many"}):
        assert request(url, "/api/ask/phrases", {"options": options}, **known).status == 400


def test_decisions_are_saved_undone_and_taken_by_label(page, explorer, tmp_path):
    lexicon = tmp_path / "a.lexicon.csv"
    visit(page, explorer.url, "phrases?search=red+tape&q=red+tape")
    page.get_by_role("button", name="Reject").click()
    expect(page.locator(".list tbody th", has_text="red tape")).to_have_count(0)
    assert not setphrase.Labeller(lexicon=lexicon).label("It is red tape.")["spans"]
    assert "red tape,compound,reject" in lexicon.read_text()
    page.locator("#toast").get_by_text("Undo").click()
    expect(page.locator("#toast")).to_contain_text("Took back")
    assert not lexicon.exists()
    settle(page)
    page.select_option(".curation select", "fixed")
    expect(page.locator(".list tbody tr").first).to_contain_text("fixed")

    visit(page, explorer.url, "text?text=purple+cows")
    page.locator(".prose").click(click_count=3)
    page.get_by_role("button", name="Add to lexicon").click()
    expect(page.locator(".prose mark")).to_have_text("purple cows")
    [span] = setphrase.Labeller(lexicon=lexicon).label("Two purple cows.")["spans"]
    assert span["source"] == "lexicon"


@pytest.mark.parametrize(
    ("view", "holder"),
    [
        ("phrases?kind=compound&sort=count&where=group%3Dnews", ".list"),
        ("frames?length=3", ".list"),
        ('search?q=[lemma="take"]&d.sort=right&d.sample=5', ".evidence"),
        ("search?q=give+up&d.tab=collocates", ".evidence"),
        ("sketch?query=take", ".list"),
        ("documents?by=group", ".list"),
    ],
)
def test_an_export_is_what_its_command_gives(page, explorer, view, holder):
    visit(page, explorer.url, view)
    exported = export(page, f"{holder}:visible", "CSV").decode()
    command = shlex.split(page.locator(f"{holder}:visible .command code").last.text_content())
    assert exported == run(*command[1:], "--format", "csv").stdout and exported.count("\n") > 1


def test_text_is_no_formula_in_an_export(page, explorer):
    visit(page, explorer.url, "search?q=red+tape")
    book = CalamineWorkbook.from_filelike(io.BytesIO(export(page, ".evidence:visible", "Excel")))
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert any(row[1].endswith("=1+1 ") for row in rows)


def test_a_slow_question_blocks_no_other_and_can_be_cancelled(page, explorer, monkeypatch):
    ended = threading.Event()

    def endless(corpus, *_):
        try:
            while not ended.wait(0.02):
                check_cancelled(corpus.snapshot)
        finally:
            ended.set()

    monkeypatch.setattr(lists, "list_bundles", endless)
    page.goto(f"{explorer.url}#/bundles?q=red+tape")
    expect(page.locator(".lines .match").first).to_have_text("red tape")
    page.locator(".list").get_by_role("button", name="Cancel").click()
    assert ended.wait(20)
    expect(page.locator(".list")).to_contain_text("Try again")


def test_it_scans_a_folder_and_follows_the_store(page, tmp_path):
    (folder := tmp_path / "essays").mkdir()
    (folder / "a.txt").write_text("They gave up.")
    command = [sys.executable, "-m", "setphrase", "explore", folder, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            visit(page, process.stdout.readline().strip(), "search?q=give+up")
            expect(page.locator(".lines .match")).to_have_text(["gave up"])
            setphrase.scan(["Never give up."], tmp_path / "essays.store")
            expect(page.locator(".lines .match")).to_have_text(["gave up", "give up"])
        finally:
            process.terminate()
