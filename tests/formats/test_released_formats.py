"""A store and a model of each released format. They are never made again."""

import shutil
from pathlib import Path

import pytest
from files import write_jsonl

import setphrase

FORMATS = sorted(path for path in Path(__file__).parent.iterdir() if path.name.isdigit())


@pytest.mark.parametrize("folder", FORMATS, ids=lambda path: path.name)
def test_a_store_opens_whole_and_grows(folder, tmp_path):
    store = setphrase.Store(shutil.copytree(folder / "store", tmp_path / "store"))
    assert store.documents()["id"].to_pylist() == ["a", "b", "c"]
    assert store.ngrams().to_pylist() == [
        {"phrase": "of course", "n": 2, "count": 5, "documents": 2}
    ]
    assert store.kwic("take into account")["match"].to_pylist() == ["took it into account"]
    assert store.spans()["phrase"].to_pylist()[:2] == ["take into account", "give up"]
    assert sum(store.pairs()["count"].to_pylist()) == 10 + 3 + 10 + 28
    setphrase.scan(write_jsonl(tmp_path / "a.jsonl", ["Of course."]), store.path)
    assert store.count("of course")["count"].to_pylist() == [6]
    assert store.embed(method="particles", min_count=1)["count"] == store.words()["count"]


@pytest.mark.parametrize("folder", FORMATS, ids=lambda path: path.name)
def test_a_model_labels(folder):
    labeller = setphrase.Labeller(folder / "model")
    assert [s["phrase"] for s in labeller.label("they gave the box up.")["spans"]] == ["give up"]
    assert [phrase.citation for phrase in labeller.model.knowledge.phrases] == ["red tape"]
    assert setphrase.versions(folder / "model")["current"].to_pylist() == [True]
