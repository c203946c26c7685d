"""Runs every `sh` and `python` block of the manual. `console` blocks need more than a test has."""

import re
import shlex
import shutil

import pytest
from click.testing import CliRunner
from files import ROOT

from setphrase.cli.main import main

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
# A `text` block right after one is what its last command prints.
BLOCK = re.compile(
    r"^```(sh|python)\n(.*?)^```(?:\n\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL
)
WITH_EXAMPLES = [page for page in PAGES[1:] if BLOCK.search(page.read_text())]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.stem)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block, shown in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(block, names)
            assert "print" not in block or capsys.readouterr().out
            continue
        for line in block.splitlines():
            if echo := re.fullmatch(r'echo "(.*)" >>? (\S+)', line):
                with (tmp_path / echo[2]).open("a") as file:
                    print(echo[1], file=file)
                continue
            piped, _, command = line.rpartition(" | ")
            arguments = shlex.split(command)[1:]
            stdin = " ".join(shlex.split(piped)[1:])
            result = CliRunner().invoke(main, arguments, stdin, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            if "-o" not in arguments:
                assert (
                    len(result.stdout.splitlines()) > 2 or '"phrase"' in result.stdout or shown
                ), line
            elif (output := tmp_path / arguments[arguments.index("-o") + 1]).is_file():
                assert len(output.read_text().splitlines()) > 1, line
        # Scores may round differently on another processor, and trained vectors differ more.
        if shown and "neighbours" not in line:
            assert re.sub(r"\.\d+", "", result.stdout) == re.sub(r"\.\d+", "", shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]


def test_a_notebook_shows_marked_text():
    import setphrase

    shown = setphrase.display("<b>She</b> gave up.")
    assert 'title="give up: phrasal-verb' in shown._repr_html_()
    assert "<b>" not in shown._repr_html_()
