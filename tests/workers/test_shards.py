"""Scans on real Ray actors."""

import numpy as np
import oracle
import pytest
from files import ROOT, write_jsonl
from scipy.spatial.distance import pdist

import setphrase
from setphrase.api.executors import choose_executor
from setphrase.pipeline.commit import commit_size
from setphrase.workers.executor import RayExecutor

pytestmark = pytest.mark.usefixtures("ray_runtime")


def test_actors_count_exactly_and_extend_each_others_stores(tmp_path):
    first, second, changed = (oracle.random_documents(seed, 40) for seed in range(3))
    store = tmp_path / "store"
    for name, documents, workers in (("a", first, 2), ("b", second, None), ("a", changed, 3)):
        corpus = write_jsonl(tmp_path / f"{name}.jsonl", map(oracle.text_of, documents))
        setphrase.scan(corpus, store, workers=workers, label=False, batch_size=0.003)
    assert oracle.stored_tables(setphrase.Store(store)) == oracle.tables_of(second + changed)


def test_nothing_is_pruned_before_merging(store_of):
    store = store_of(["red tape"] * 8, workers=4)
    assert len(list(store.path.glob("index/*"))) == 4
    [row] = store.phrases(min_count=5).to_pylist()
    assert (row["phrase"], row["count"], row["documents"]) == ("red tape", 8, 8)


def test_a_commit_grows_with_the_cluster_and_not_with_the_drivers_cores():
    with choose_executor(None, "local", 0) as executor:
        assert commit_size(executor) == executor.size * 32 * 2**20 >= 4 * 32 * 2**20


def test_actors_label_as_one_process_does(tmp_path):
    for workers in (1, 2):
        setphrase.scan(ROOT / "examples", tmp_path / str(workers), workers=workers)
    alone, shared = setphrase.Store(tmp_path / "1"), setphrase.Store(tmp_path / "2")
    assert len(alone.spans()) > 100
    assert alone.spans() == shared.spans()
    assert alone.phrases() == shared.phrases()


def test_messages_bypass_the_driver(monkeypatch):
    import ray

    def work(comm, job):
        return int(np.sum(comm.all_to_all([np.full(3, job + k) for k in range(comm.world_size)])))

    seen, get = [], ray.get
    with RayExecutor(2, None) as executor:
        assert executor.run(work, [1, 2]) == [9, 15]
        monkeypatch.setattr(ray, "get", lambda item: seen.append(get(item)) or seen[-1])
        assert executor.run(work, [10, 20]) == [90, 96]
    assert sorted(seen) == [[90], [96]]


def test_a_lost_actor_is_a_clear_error():
    def work(comm, job):
        import os

        comm.all_gather(None)
        os._exit(1)

    with (
        RayExecutor(2, None) as executor,
        pytest.raises(setphrase.SetphraseError, match="lost 4 times"),
    ):
        executor.run(work, [None, None])


def test_a_lost_task_costs_only_its_own_share(tmp_path):
    def work(number):
        import os

        with (log := tmp_path / str(number)).open("a") as file:
            file.write("x")
        if number == 2 and log.read_text() == "x":
            os._exit(1)
        return number

    with RayExecutor(2, None) as executor:
        assert executor.map(work, range(4)) == [0, 1, 2, 3]
    assert [(tmp_path / str(number)).read_text() for number in range(4)] == ["x", "x", "xx", "x"]


def test_actors_move_particles(tmp_path):
    setphrase.scan(
        ROOT / "examples", tmp_path, workers=3, label=False, embed=True, batch_size=0.005
    )
    store = setphrase.Store(tmp_path)
    table = store.embed(method="particles", min_count=1)
    assert table["count"] == store.words()["count"]
    assert pdist(table["vector"].to_pylist()).min() >= 1


def test_a_scan_takes_what_another_job_leaves_free(tmp_path):
    from ray.util import placement_group, remove_placement_group

    other_job = placement_group([{"CPU": 2}])
    assert other_job.wait(60)
    try:
        for name, workers in (("free", None), ("asked", 4)):
            store = tmp_path / name
            setphrase.scan(ROOT / "examples", store, label=False, workers=workers, address="local")
            assert len(list(store.glob("index/*"))) == (workers or 2)
    finally:
        remove_placement_group(other_job)
