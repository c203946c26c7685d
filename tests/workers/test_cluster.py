"""Jobs on three Ray nodes, with inputs, stores and models on S3."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import oracle
import psutil
import pytest
from annotations import write_cupt
from broker import eventually
from cluster import S3_KEY, Cluster, S3Server, kill_family
from files import ROOT, run, write_jsonl
from prose import Filler

import setphrase
from setphrase.core import locks
from setphrase.core.paths import copy_tree, locate
from setphrase.corpus.store.manifest import Manifest
from setphrase.corpus.store.writer import writing


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    if not (weed := shutil.which("weed")) and not os.environ.get("CI"):
        pytest.skip("SeaweedFS is not installed")
    server = S3Server(weed, tmp_path_factory.mktemp("s3"))
    yield server
    kill_family(server.process)


@pytest.fixture(scope="module")
def cluster(s3):
    nodes = Cluster()
    try:
        nodes.add_node()
        nodes.add_node()
        yield nodes
    finally:
        nodes.stop()


def finished(job, status=0):
    printed = job.communicate(timeout=400)[0]
    assert job.returncode == status, printed
    return printed


def test_everything_works_on_s3_from_one_process(s3, tmp_path):
    copy_tree(ROOT / "examples", locate(s3.uri("examples")))
    setphrase.scan(ROOT / "examples", tmp_path / "local")
    setphrase.scan(s3.uri("examples"), s3.uri("store"))
    assert setphrase.scan(s3.uri("examples/news/*.txt"), s3.uri("store")).unchanged_files == 6
    store, local = setphrase.Store(s3.uri("store")), setphrase.Store(tmp_path / "local")
    assert store.phrases(group="news") == local.phrases(group="news")
    assert S3_KEY not in repr(store) + str(store.documents()["id"])
    version = setphrase.refresh(s3.uri("store"), s3.uri("model")).version
    assert setphrase.Labeller(s3.uri("model")).label("Hello.")["model"] == version


def test_a_second_writer_on_s3_is_refused(s3, monkeypatch):
    monkeypatch.setattr(locks, "RENEWAL", 0.2)
    busy = pytest.raises(setphrase.SetphraseError, match="Another process")
    with writing(locate(s3.uri("held"))), busy:
        setphrase.scan(ROOT / "examples", s3.uri("held"))


def test_a_writer_that_stalls_past_its_lease_cannot_overwrite_a_later_commit(s3, monkeypatch):
    # It has just checked its lease, and then sleeps through everything.
    monkeypatch.setattr(locks, "_lease", lambda folder: contextlib.nullcontext(lambda: None))
    setphrase.scan(ROOT / "examples/news", s3.uri("stalled"), label=False)
    busy = pytest.raises(setphrase.SetphraseError, match="Another process")
    with busy, writing(locate(s3.uri("stalled"))) as stalled:
        setphrase.scan(ROOT / "examples/email", s3.uri("stalled"), label=False)
        stalled.commit(offsets={"a:0": 1})
    assert len(setphrase.Store(s3.uri("stalled")).documents()) == 12


def test_no_secret_is_printed_or_stored(s3):
    store = s3.uri("secrets")
    results = [
        run("scan", ROOT / "examples/news", "-o", store),
        run("embed", store, "-o", s3.uri("vectors.txt"), "--method", "particles"),
        run("count", s3.uri("absent"), "a", check=False),
        run("count", store.replace(S3_KEY, f"{S3_KEY}/{S3_KEY}"), "a", check=False),
    ]
    assert not [result for result in results if S3_KEY in result.stdout + result.stderr]
    assert S3_KEY.encode() not in (locate(store) / "setphrase-store.json").read_bytes()


def test_the_test_servers_stay_on_loopback(s3, cluster):
    addresses = set()
    for process in [s3.process, *cluster.processes("")]:
        with contextlib.suppress(psutil.Error):
            sockets = process.net_connections()
            addresses |= {
                (end.ip, process.name()) for s in sockets for end in (s.laddr, s.raddr) if end
            }
    assert {ip.removeprefix("::ffff:") for ip, _ in addresses} == {"127.0.0.1"}, addresses


def test_a_job_outlives_an_actor_a_node_and_its_driver(s3, cluster, tmp_path):
    documents = oracle.random_documents(0, 1200)
    corpus = write_jsonl(tmp_path / "huge.jsonl", map(oracle.text_of, documents))
    locate(s3.uri("huge.jsonl")).write_bytes(corpus.read_bytes())
    store, megabytes = locate(s3.uri("faults")), corpus.stat().st_size / 2**20 / 14
    arguments = ["scan", s3.uri("huge.jsonl"), "-o", s3.uri("faults"), "--no-label"]

    def commits():
        with contextlib.suppress(setphrase.SetphraseError):
            return len(Manifest.read(store).runs)
        return 0

    def after_another_commit():
        before = commits()
        eventually(lambda: commits() > before or job.poll() is not None, 180)
        assert job.poll() is None, job.stdout.read()

    job = cluster.submit(*arguments, "--batch-size", megabytes, "--workers", 3)
    after_another_commit()
    cluster.processes("ray::ShardActor")[0].kill()
    after_another_commit()
    after_another_commit()
    # Ray spreads the new actors only as far as it can, so a node may have none.
    kill_family(next(n for n in cluster.nodes[1:] if cluster.processes("ray::ShardActor", [n])))
    after_another_commit()
    after_another_commit()
    for driver in cluster.processes("bin/setphrase scan"):
        driver.kill()
    assert finished(job, 1).count("worker was lost") >= 2
    kept = setphrase.Store(store).summary()["documents"]
    assert 0 < kept < len(documents)

    printed = finished(cluster.submit(*arguments, "--workers", 5))
    assert f"Added {len(documents) - kept:,} documents" in printed
    assert oracle.stored_tables(setphrase.Store(store)) == oracle.tables_of(documents)
    ids = setphrase.Store(store).documents()["id"].to_pylist()
    assert ids == [f"s3://bucket/huge.jsonl:{line + 1}" for line in range(len(documents))]


def test_training_outlives_a_worker(s3, cluster, tmp_path):
    train, dev = write_cupt(tmp_path / "a.cupt", 400, 0), write_cupt(tmp_path / "b.cupt", 60, 1)
    job = cluster.submit("train", train, "-o", s3.uri("trained"), "--workers", 2, "--epochs", 5)
    assert any(line.startswith("Epoch 2 ") for line in job.stdout)
    cluster.processes("ray::RayTrainWorker")[0].kill()
    printed = finished(job)
    assert "Epoch 1 " not in printed and "Epoch 5 " in printed
    assert setphrase.evaluate(dev, model=s3.uri("trained"))["f1"][0].as_py() > 95


def test_ingest_and_refresh_run_as_jobs(s3, cluster, kafka):
    texts = Filler().around("lunar cheese", 12)
    kafka.send(topic := kafka.create(), texts)
    store, source = s3.uri("live"), ["--broker", kafka.address, "--topic", topic]
    finished(cluster.submit("ingest", *source, "-o", store, "--until-end", "--workers", 2))
    assert len(Manifest.read(locate(store)).segments) == 2
    finished(cluster.submit("refresh", store, "-o", s3.uri("refreshed")))
    [span] = setphrase.Labeller(s3.uri("refreshed")).label("Lunar cheese")["spans"]
    assert span["phrase"] == "lunar cheese"


@pytest.mark.parametrize("hidden", ["corpus", "package"])
def test_a_node_that_lacks_something_fails_the_job_at_once(s3, cluster, tmp_path, hidden):
    corpus = write_jsonl(tmp_path / "a.jsonl", ["red tape"])
    folder, message = {
        "corpus": (tmp_path, f"can't see {corpus}"),
        "package": (Path(setphrase.__file__).parents[1], "has no setphrase. Install version"),
    }[hidden]
    hide = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs none {folder} && exec "$@"', "sh"]
    if subprocess.run([*hide, "true"], capture_output=True).returncode:
        pytest.skip("needs mount namespaces")
    node = cluster.add_node(prefix=hide)
    printed = finished(cluster.submit("scan", corpus, "-o", s3.uri("unseen")), 1)
    kill_family(node)
    assert message in printed
