"""A small input's kernels run as plain Python, which must give what the compiled ones give."""

import os
import subprocess
import sys

from files import ROOT, json_lines, run, write_jsonl

import setphrase

AWKWARD = [
    "“Don’t,” she said — and I gave it all up… (see www.example.org/a_very/long?path=1).",
    "Ünïcödé 😀😀 as well as 经济。 The beans were spilled; he made a decision.\r\n\r\nNO WAY",
    "x" * 300 + " of course, " + "no " * 200,
    "",
]
LISTS = (
    "words",
    "ngrams",
    "pairs",
    "spans",
    "phrases",
    "bundles",
    "frames",
    "profile",
)
SCRIPT = f"""
import sys, setphrase
from setphrase.core import compiled
compiled.Allowance.characters = compiled._TINY = 10**6
for inputs in sys.argv[2:]:
    setphrase.scan(inputs, sys.argv[1])
store = setphrase.Store(sys.argv[1])
print(repr([getattr(store, name)().to_pylist() for name in {LISTS}]))
assert "numba" not in sys.modules
"""


def test_a_scan_is_the_same_without_numba(tmp_path):
    inputs = [ROOT / "examples", write_jsonl(tmp_path / "awkward.jsonl", AWKWARD)]
    command = [sys.executable, "-c", SCRIPT, tmp_path / "interpreted", *inputs]
    result = subprocess.run(command, capture_output=True, text=True)
    assert not result.returncode, result.stderr
    for given in inputs:
        setphrase.scan(given, tmp_path / "compiled")
    store = setphrase.Store(tmp_path / "compiled")
    assert result.stdout.strip() == repr([getattr(store, name)().to_pylist() for name in LISTS])


def test_each_sentence_is_labelled_the_same_without_numba(labeller):
    """Alone, many leave a kernel with nothing to find."""
    texts = [*AWKWARD, ".", "Blue.", "She moved to New York and bought blue after seven today."]
    for path in sorted(ROOT.glob("examples/**/*.txt")):
        texts += path.read_text().split(". ")
    script = f"""
import setphrase
from setphrase.core.compiled import Allowance
Allowance.characters = 10**6
print(list(map(setphrase.label, {texts})))
"""
    result = subprocess.run([sys.executable, "-"], input=script, capture_output=True, text=True)
    assert result.stdout.strip() == str(list(map(labeller.label, texts))), result.stderr


def test_a_sentence_is_labelled_without_numba(labeller):
    environment = {k: v for k, v in os.environ.items() if k != "SETPHRASE_ALWAYS_COMPILE"}
    result = run("label", "--text", AWKWARD[1], env=environment | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert json_lines(result.stdout) == [labeller.label(AWKWARD[1])]
    assert "numba" not in result.stderr
