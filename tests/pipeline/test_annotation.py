import shutil

import numpy as np
import pyarrow as pa
import pytest
from click.testing import CliRunner
from files import ROOT, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import setphrase
from setphrase.cli.main import main
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.syntax import RELATION_IDS
from setphrase.models.identifier.parsing import make_trees

FRENCH = """# text = Vue au bord
1	Vue	vue	NOUN	_	_	0	root	_	_
2-3	au	_	_	_	_	_	_	_	_
2	à	à	ADP	_	_	4	case	_	_
3	le	le	DET	_	_	4	det	_	_
4	bord	bord	NOUN	_	_	1	nmod:loc	_	_
"""


def tokens_of(path):
    snapshot = Snapshot.latest(path)
    table = snapshot.read("tokens", [segment.tokens for segment in snapshot.manifest.segments])
    return [tuple(row.values())[4:9] for row in table.to_pylist()]


@given(st.lists(st.integers(0, 99), min_size=1, max_size=12))
def test_any_heads_become_a_tree(chosen):
    heads, relations = np.array(chosen) % len(chosen), np.zeros(len(chosen), np.int8)
    make_trees(heads, relations, np.array([0, len(chosen)]))
    [root] = np.flatnonzero(relations == RELATION_IDS["root"])
    reached = heads
    for _ in chosen:
        reached = heads[reached]
    assert set(reached) == {root}


def test_conll_keeps_its_own_without_a_model(tmp_path):
    (tmp_path / "a.conllu").write_text(FRENCH)
    setphrase.scan(tmp_path / "a.conllu", tmp_path / "store", lang="fr")
    assert tokens_of(tmp_path / "store") == [
        ("Vue", "vue", "NOUN", 0, "root"),
        ("au", "à", "ADP", 3, "case"),
        ("bord", "bord", "NOUN", 1, "nmod:loc"),
    ]


def test_cupt_fills_only_what_is_empty(tmp_path):
    (file := tmp_path / "a.conllu").write_text("1\tDogs\n2\tbarked\tBARK\n")
    lines = CliRunner().invoke(main, ["label", str(file), "--format", "cupt"]).stdout.splitlines()
    rows = [line.split("\t") for line in lines if line[:1].isdigit()]
    assert [[*row[2:4], *row[6:8]] for row in rows] == [
        ["dog", "NOUN", "2", "nsubj"],
        ["BARK", "VERB", "0", "root"],
    ]


def test_tokens_follow_their_documents_through_merging_removal_and_repair(tmp_path):
    files = [write_jsonl(tmp_path / f"{n}.jsonl", [f"Zebra{n} slept {n} hours."]) for n in range(9)]
    setphrase.scan(files, path := tmp_path / "store", batch_size=1e-6)
    setphrase.remove(path, files[3])
    before, store = tokens_of(path), setphrase.Store(path)
    [file] = (path / "tokens").iterdir()
    words = pa.parquet.read_table(file)["word"].chunk(0).dictionary.to_pylist()
    assert "Zebra4" in words and "Zebra3" not in words
    file.write_bytes(b"damaged")
    assert setphrase.repair(path) == [f"tokens/{file.name}"] and tokens_of(path) == before
    lines = store.kwic('[lemma="sleep"] []').to_pylist()
    assert [line["match"] for line in lines] == [f"slept {n}" for n in range(9) if n != 3]


def test_a_store_of_format_1_gains_them_and_keeps_its_spans(tmp_path):
    store = setphrase.Store(shutil.copytree(ROOT / "tests/formats/1/store", tmp_path / "store"))
    spans = store.spans().to_pylist()
    with pytest.raises(setphrase.SetphraseError, match="scan it again"):
        store.count('[lemma="take"]')
    setphrase.scan(["Nothing more here."], store.path)
    assert store.kwic('[lemma="take"]')["match"].to_pylist() == ["took"]
    assert store.spans().to_pylist()[: len(spans)] == spans


TEXTS = ["Of course it is.", "It is red tape, and/or worse"]


@pytest.mark.parametrize(
    "make",
    [
        list,
        iter,
        lambda texts: [{"text": text, "id": text} for text in texts],
        lambda texts: pa.table({"text": texts}),
        lambda texts: __import__("pandas").DataFrame({"text": texts}),
        lambda texts: __import__("pandas").Series(texts),
        lambda texts: __import__("polars").DataFrame({"text": texts}),
    ],
)
def test_texts_in_memory_are_scanned_once(make, tmp_path):
    for _ in range(2):
        setphrase.scan(make(TEXTS), tmp_path / "store", label=False)
    assert setphrase.Store(tmp_path / "store").documents()["text"].to_pylist() == TEXTS


@pytest.mark.parametrize("path", ["essays", "my essays/", "my own essay.txt", "~/my essays"])
def test_a_mistyped_path_is_not_taken_for_a_text(path, tmp_path):
    with pytest.raises(setphrase.SetphraseError, match="No such file"):
        setphrase.scan([path], tmp_path / "store")
