"""Damage and its repair, files that move or go, and readers beside a writer."""

import random
import shutil

import duckdb
import oracle
import pytest
from files import ROOT, run, write_jsonl

import setphrase
from setphrase.corpus.store.manifest import MANIFEST_NAME, TABLES, Manifest
from setphrase.corpus.store.snapshot import query


def answers(path):
    store = setphrase.Store(path)
    shutil.rmtree(path / "cache", ignore_errors=True)
    particles = store.embed(method="particles", min_count=1).select(["phrase", "count"])
    sources = setphrase.scan(ROOT / "examples", path).unchanged_files
    tables = oracle.stored_tables(store)
    return (
        store.phrases(),
        store.kwic("of"),
        store.sketch("take"),
        store.spans(),
        tables,
        particles,
        sources,
    )


@pytest.mark.parametrize("table", TABLES)
def test_any_damage_is_named_and_what_can_be_is_rebuilt(tmp_path, table):
    setphrase.scan(ROOT / "examples", path := tmp_path / "store", embed=True)
    expected, file = answers(path), next(path.glob(f"{table}/*"))
    content = bytearray(file.read_bytes())
    content[random.Random(table).randrange(len(content))] ^= 1
    file.write_bytes(content)
    is_primary = table in ("documents", "sources")
    advice = "Restore it" if is_primary else "setphrase repair"
    with pytest.raises(setphrase.SetphraseError, match=f"{file.name}.*checksum.*{advice}"):
        answers(path)
    if is_primary:
        assert "Restore it" in run("repair", path, check=False).stderr
    else:
        assert setphrase.repair(path) == [f"{table}/{file.name}"]
        assert answers(path) == expected
        assert setphrase.repair(path) == []


def test_a_changed_manifest_or_cache_is_not_believed(store_of):
    store = store_of(["We hate red tape."] * 3 + ["Cut the red tape now.", "No red tape, please."])
    expected = store.phrases()
    [cached] = store.path.glob("cache/*")
    cached.write_bytes(cached.read_bytes().replace(b"red tape", b"old tape"))
    assert store.phrases() == expected
    manifest = store.path / MANIFEST_NAME
    manifest.write_text(manifest.read_text().replace('"documents": 5', '"documents": 6'))
    with pytest.raises(setphrase.SetphraseError, match="damaged"):
        store.summary()


def test_a_moved_folder_counts_once_and_a_copy_twice(tmp_path):
    first, path = shutil.copytree(ROOT / "examples/news", tmp_path / "a"), tmp_path / "store"
    words = setphrase.scan(first, path, label=False).words
    moved = setphrase.scan(first.rename(tmp_path / "b"), path, label=False)
    assert (moved.words, moved.moved_files, moved.added_documents) == (words, 6, 0)
    assert all("/b/" in name for name in setphrase.Store(path).documents()["id"].to_pylist())
    copy = shutil.copytree(tmp_path / "b", tmp_path / "c")
    assert setphrase.scan(copy, path, label=False).words == 2 * words


def test_scanning_from_further_up_gives_the_groups(tmp_path):
    setphrase.scan(ROOT / "examples/news", tmp_path, label=False)
    assert setphrase.scan(ROOT / "examples", tmp_path, label=False).documents == 36
    assert setphrase.Store(tmp_path).documents()["group"].to_pylist().count("news") == 6
    assert setphrase.scan(ROOT / "examples/news", tmp_path, label=False).unchanged_files == 6


def test_removal_leaves_exactly_the_rest(tmp_path):
    parts, path = [oracle.random_documents(seed, 30) for seed in range(3)], tmp_path / "store"
    (folder := tmp_path / "in").mkdir()
    for name, documents in zip("abc", parts, strict=True):
        write_jsonl(folder / f"{name}.jsonl", map(oracle.text_of, documents))
    setphrase.scan(folder, path, label=False)
    (folder / "a.jsonl").unlink()
    with pytest.raises(setphrase.SetphraseError, match="holds nothing from"):
        setphrase.remove(path, [folder / "a.jsonl", folder / "z.jsonl"])
    assert "Removed 60 documents" in run("remove", path, folder / "a.jsonl", folder / "c*").stderr
    assert oracle.stored_tables(setphrase.Store(path)) == oracle.tables_of(parts[1])


def test_a_slow_reader_finishes_on_the_commit_that_it_began_with(tmp_path):
    corpus, path, attempts = tmp_path / "a.jsonl", tmp_path / "store", []

    def rewrite(text):
        setphrase.scan(write_jsonl(corpus, [text]), path, label=False)

    def slowly(snapshot):
        attempts.append(snapshot)
        for number in range(6):
            rewrite(f"new {number}")
        files = f"{path}/words/*.parquet"
        assert duckdb.sql(f"SELECT sum(count) FROM '{files}'").fetchall() == [(2,)]
        return snapshot.documents_in(snapshot.manifest.segments[0])[0].text, len(
            snapshot.counts("words")
        )

    rewrite("the old text")
    assert query(path, slowly) == ("the old text", 3)
    assert len(attempts) == 1
    rewrite("the last")
    assert {str(file.relative_to(path)) for file in path.glob("*/*")} == Manifest.read(path).files()
