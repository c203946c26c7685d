"""Interruptions, closed pipes, damage and input past the limits."""

import gzip
import io
import os
import resource
import signal
import subprocess

import oracle
import psutil
import pytest
from broker import eventually
from files import COMMAND, ROOT, run, write_jsonl

import setphrase
from setphrase.api.progress import progress_bar


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_leaves_a_whole_store_and_no_process(tmp_path, workers):
    documents, store = oracle.random_documents(0, 3000), tmp_path / "store"
    corpus = write_jsonl(tmp_path / "a.jsonl", map(oracle.text_of, documents))
    options = ["--no-label", "--batch-size", "0.002", "--workers", str(workers)]
    command = [*COMMAND, "scan", corpus, "-o", store, *options]
    scan = psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    eventually(lambda: len(list(store.glob("index/*"))) > 2)
    family = scan.children(recursive=True)
    # As a terminal does, to the whole group.
    subprocess.run(["kill", f"-{signal.SIGINT.value}", "--", f"-{scan.pid}"], check=True)
    assert "Traceback" not in scan.communicate(timeout=60)[1]
    assert scan.returncode == 1
    alive = psutil.wait_procs(family, timeout=20)[1]
    assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
    held = setphrase.Store(store)
    assert oracle.stored_tables(held) == oracle.tables_of(documents[: len(held.documents())])


def test_a_closed_pipe_ends_quietly(tmp_path, store_of):
    corpus = write_jsonl(tmp_path / "a.jsonl", ["They gave up, of course."] * 30_000)
    store = store_of(["of course"] * 30_000).path
    for arguments in (["label", corpus], ["kwic", store, "of course", "--format", "csv"]):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([*COMMAND, *arguments], **pipes) as process:
            assert process.stdout.readline()
            process.stdout.close()
            assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("command", "name", "unit"),
    [
        (["scan", "-o", "store"], "a.txt.gz", b"a "),
        (["scan", "-o", "store"], "a.jsonl.gz", b"a "),
        (["scan", "-o", "store"], "a.json.gz", b"[\n"),
        (["scan", "-o", "store"], "a.parquet.gz", b"a "),
        (["scan", "-o", "store"], "a.conllu.gz", b"1\ta\n"),
        (["evaluate"], "a.cupt.gz", b"1\ta\n\n"),
        (["label", "--text", "a", "--lexicon"], "a.csv.gz", b"a\n"),
    ],
)
def test_a_decompression_bomb_is_refused_within_a_memory_cap(tmp_path, command, name, unit):
    (tmp_path / name).write_bytes(gzip.compress(unit * 2**23) * 600)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (4 * 2**30, 4 * 2**30))

    assert "limit" in run(*command, name, check=False, preexec_fn=cap, cwd=tmp_path).stderr


@pytest.mark.parametrize("table", ["index", "documents", "ngrams", "spans", "particles"])
def test_a_damaged_store_is_a_clear_error(tmp_path, table):
    setphrase.scan(ROOT / "examples/news", tmp_path / "store", embed=True)
    for file in tmp_path.glob(f"store/{table}/*"):
        file.write_bytes(file.read_bytes()[:-20])
    store = setphrase.Store(tmp_path / "store")
    with pytest.raises(setphrase.SetphraseError, match=f"Can't read .*{table}"):
        store.phrases(min_count=5), store.kwic("of"), store.embed(method="particles")


def test_progress_outlives_a_closed_log(monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb", 0) as pipe:
        monkeypatch.setattr("sys.stderr", io.TextIOWrapper(pipe, write_through=True))
        with progress_bar("Counting", 10, "B", show=True) as bar:
            assert bar.refresh()
