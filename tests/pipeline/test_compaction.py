import oracle
from files import ROOT, write_jsonl

import setphrase
from setphrase.corpus.store import summing
from setphrase.corpus.store.manifest import Manifest


def test_many_small_scans_compact_and_stay_exact(tmp_path, monkeypatch):
    monkeypatch.setattr(summing, "_ROWS_AT_ONCE", 200)
    files = {}
    for seed in range(30):
        files[seed % 20] = oracle.random_documents(seed, 5)
        corpus = write_jsonl(tmp_path / f"{seed % 20}.jsonl", map(oracle.text_of, files[seed % 20]))
        setphrase.scan(corpus, tmp_path / "store", label=False)
    expected = oracle.tables_of([document for own in files.values() for document in own])
    assert oracle.stored_tables(setphrase.Store(tmp_path / "store")) == expected
    manifest = Manifest.read(tmp_path / "store")
    assert len(manifest.segments) < 10 and len(manifest.runs) < 8


def test_merged_segments_keep_their_documents_spans_and_sources(tmp_path):
    setphrase.scan(ROOT / "examples", tmp_path / "one")
    setphrase.scan(ROOT / "examples", tmp_path / "many", batch_size=0.0005)
    assert len(Manifest.read(tmp_path / "many").segments) == 1
    one, many = setphrase.Store(tmp_path / "one"), setphrase.Store(tmp_path / "many")
    assert (one.spans(), one.kwic("give up")) == (many.spans(), many.kwic("give up"))
    assert setphrase.scan(ROOT / "examples", tmp_path / "many").unchanged_files == 36
