"""Commits under crashes, full disks and other processes."""

import itertools
import json
import os
import resource
import signal
import subprocess
import sys
import threading

import duckdb
import oracle
import pandas
import pytest
from files import run, write_jsonl

import setphrase
from setphrase.corpus.documents import BadRecord
from setphrase.corpus.reading.formats import read_source
from setphrase.corpus.store.manifest import MANIFEST_NAME, Manifest
from setphrase.corpus.store.writer import writing
from setphrase.pipeline import local_reading

DOCUMENTS = oracle.random_documents(0, 90)
# Dies by SIGKILL just before its nth rename or deletion of a file.
DOOMED_SCAN = """
import itertools, os, signal, sys, setphrase
steps, (corpus, store, last) = itertools.count(1), sys.argv[1:]
def die(event, arguments):
    if event in ("os.rename", "os.remove") and store in str(arguments[0]):
        if next(steps) == int(last):
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
setphrase.scan(corpus, store, label=False, batch_size=0.004)
"""


@pytest.fixture
def corpus(tmp_path):
    return write_jsonl(tmp_path / "corpus.jsonl", map(oracle.text_of, DOCUMENTS))


def assert_whole(path, candidates):
    """The counts are exactly those of the documents that the store says it has."""
    store = setphrase.Store(path)
    by_text = {oracle.text_of(document): document for document in candidates}
    held = [by_text[text] for text in store.documents()["text"].to_pylist()]
    assert oracle.stored_tables(store) == oracle.tables_of(held)
    return held


def assert_tidy(path):
    files = {str(file.relative_to(path)) for file in path.glob("*/*")}
    assert files == Manifest.read(path).files()


@pytest.mark.parametrize("step", [3, 8, 9, 18])
@pytest.mark.parametrize("is_replacing", [False, True])
def test_after_sigkill_the_same_command_finishes(tmp_path, corpus, step, is_replacing):
    store, earlier = tmp_path / "store", oracle.random_documents(1, 120)
    if is_replacing:
        content = corpus.read_bytes()
        write_jsonl(corpus, map(oracle.text_of, earlier))
        setphrase.scan(corpus, store, label=False, batch_size=0.004)
        corpus.write_bytes(content)
    killed = subprocess.run([sys.executable, "-c", DOOMED_SCAN, corpus, store, str(step)])
    assert killed.returncode == -signal.SIGKILL
    kept = [
        document for document in assert_whole(store, DOCUMENTS + earlier) if document in DOCUMENTS
    ]
    summary = setphrase.scan(corpus, store, label=False)
    assert assert_whole(store, DOCUMENTS) == DOCUMENTS
    assert is_replacing or summary.added_documents == len(DOCUMENTS) - len(kept)
    assert_tidy(store)


def test_a_failed_write_leaves_the_last_commit(tmp_path, corpus):
    store, more = tmp_path / "store", oracle.random_documents(2, 900)
    setphrase.scan(corpus, store, label=False)
    large = write_jsonl(tmp_path / "large.jsonl", map(oracle.text_of, more))

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    result = run("scan", large, "-o", store, "--no-label", check=False, preexec_fn=limit_file_size)
    assert "last commit" in result.stderr
    assert assert_whole(store, DOCUMENTS) == DOCUMENTS
    assert_tidy(store)
    run("scan", large, "-o", store, "--no-label")
    assert assert_whole(store, DOCUMENTS + more) == DOCUMENTS + more


def test_a_second_writer_is_refused(tmp_path, corpus):
    with writing(tmp_path / "store"):
        result = run("scan", corpus, "-o", tmp_path / "store", check=False)
    assert "Another process is writing" in result.stderr


def test_readers_never_see_half_a_commit(tmp_path):
    corpus, path = tmp_path / "a.jsonl", tmp_path / "store"

    def rewrite(round_):
        write_jsonl(corpus, ["red tape"] * round_ + ["blue sky"] * (30 - round_))
        setphrase.scan(corpus, path, label=False)

    rewrite(0)
    writer = threading.Thread(target=lambda: [rewrite(round_) for round_ in range(1, 30)])
    writer.start()
    store, totals = setphrase.Store(path), set()
    while writer.is_alive():
        totals.add(sum(store.count("red tape", "blue sky")["count"].to_pylist()))
        totals.add(sum(store.words()["count"].to_pylist()) // 2)
    assert totals == {30}
    assert store.count("red tape")["count"].to_pylist() == [29]


def test_duckdb_and_pandas_open_it(store_of):
    store = store_of(map(oracle.text_of, DOCUMENTS), batch_size=0.004)
    _, ngrams, pairs = oracle.tables_of(DOCUMENTS)
    rows = duckdb.sql(
        "SELECT phrase, sum(count), sum(documents) FROM read_parquet($files) GROUP BY 1",
        params={"files": f"{store.path}/ngrams/*.parquet"},
    ).fetchall()
    assert {phrase: (count, documents) for phrase, count, documents in rows} == ngrams
    assert pandas.read_parquet(store.path / "pairs")["count"].sum() == sum(
        n for n, _ in pairs.values()
    )
    assert len(pandas.read_parquet(store.path / "documents")) == len(DOCUMENTS)
    assert "vocabulary" in pandas.read_feather(next(store.path.glob("index/*")))
    assert "tokens" in pandas.read_parquet(store.path / "positions")


def test_a_folder_that_is_not_a_store_is_left_alone(tmp_path, corpus):
    with pytest.raises(setphrase.SetphraseError, match="is not a store"):
        setphrase.scan(corpus, tmp_path, label=False)
    assert os.listdir(tmp_path) == [corpus.name]  # noqa: PTH208


def test_a_file_that_turns_unreadable_keeps_its_documents(tmp_path, corpus):
    setphrase.scan(corpus, tmp_path / "store", label=False)
    corpus.write_text("not JSON\n")
    summary = setphrase.scan(corpus, tmp_path / "store", label=False)
    assert (summary.bad_records, summary.documents) == (1, len(DOCUMENTS))
    [record] = map(json.loads, next(tmp_path.glob("store/set-aside/*")).read_text().splitlines())
    assert (record["line"], record["content"]) == (1, "not JSON\n")


def test_settings_are_kept_and_cannot_change(store_of, corpus):
    store = store_of(["a b c"], window=1)
    with pytest.raises(setphrase.SetphraseError, match="--window 1"):
        setphrase.scan(corpus, store.path, label=False, window=5)
    setphrase.scan(corpus, store.path, label=False)
    assert Manifest.read(store.path).settings.window == 1


def test_damage_and_newer_formats_are_clear_errors(store_of):
    store = store_of(["a b c"])
    next(store.path.glob("index/*")).write_bytes(b"junk")
    with pytest.raises(setphrase.SetphraseError, match=r"Can't read .*index"):
        store.count("a")
    (store.path / MANIFEST_NAME).write_text('{"format": 99}')
    with pytest.raises(setphrase.SetphraseError, match="Upgrade"):
        store.count("a")


def test_a_file_that_broke_off_is_finished_later(tmp_path, corpus, monkeypatch):
    def failing(source, options):
        yield from itertools.islice(read_source(source, options), 10)
        yield BadRecord(source.name, None, "can't be read: Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(local_reading, "read_source", failing)
        assert setphrase.scan(corpus, tmp_path / "store", label=False).documents == 10
    assert setphrase.scan(corpus, tmp_path / "store", label=False).added_documents == 80
    assert assert_whole(tmp_path / "store", DOCUMENTS) == DOCUMENTS
