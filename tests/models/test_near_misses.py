import json

import pytest
from click.testing import CliRunner

import setphrase
from setphrase.cli.main import main


@pytest.mark.parametrize(
    ("text", "found", "suggestion", "problem"),
    [
        ("😀 I did a big mistake.", "did a big mistake", "made a big mistake", "verb"),
        ("She has made her homework.", "made her homework", "done her homework", "verb"),
        ("It depends of the weather.", "depends of", "depends on", "preposition"),
        ("In the other hand, no.", "In the other hand", "On the other hand", "preposition"),
        (
            "At last but not least, him.",
            "At last but not least",
            "Last but not least",
            "preposition",
        ),
        ("As matter of fact, yes.", "As matter of fact", "As a matter of fact", "article"),
        ("In other word, it failed.", "In other word", "In other words", "number"),
    ],
)
def test_a_near_miss_gets_the_usual_wording(text, found, suggestion, problem):
    [row] = setphrase.check(text).to_pylist()
    assert text[row["start"] : row["end"]] == row["found"] == found
    assert (row["suggestion"], row["problem"]) == (suggestion, problem)


def test_good_english_raises_no_alarm():
    texts = ["I noticed a mistake, and made a decision. It depends on what you want to do.", ""]
    assert not len(setphrase.check(texts))


def test_the_command_gives_rows_and_a_page(tmp_path):
    (file := tmp_path / "<b>.txt").write_text("<script>x</script> It depends of you.")
    row = json.loads(CliRunner().invoke(main, ["check", str(file), "--format", "jsonl"]).stdout)
    assert (row["id"], row["start"], row["suggestion"]) == (str(file), 22, "depends on")
    CliRunner().invoke(main, ["check", str(file), "-o", str(tmp_path / "back.html")])
    page = (tmp_path / "back.html").read_text()
    assert "depends of</mark> <ins>[depends on]" in page
    assert "<script>" not in page and "<b>" not in page
