"""Scans on real Ray actors."""

from collections import Counter
from types import NoneType

import numpy as np
import oracle
import pytest
from files import ROOT, write_jsonl
from scipy.spatial.distance import pdist

import setphrase
from setphrase.api.crews import choose_crew
from setphrase.models.crew import Exchange
from setphrase.workers import shards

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
    choice = choose_crew(None, "local", 0, None)
    with choice.start() as crew:
        assert choice.batch_size(lambda: crew) == crew.size * 32 * 2**20 >= 4 * 32 * 2**20


def test_actors_label_as_one_process_does(tmp_path):
    for workers in (1, 2):
        setphrase.scan(ROOT / "examples", tmp_path / str(workers), workers=workers)
    alone, shared = setphrase.Store(tmp_path / "1"), setphrase.Store(tmp_path / "2")
    assert len(alone.spans()) > 100
    assert alone.spans() == shared.spans()
    assert alone.phrases() == shared.phrases()


def test_messages_bypass_the_driver(monkeypatch):
    import ray

    def task(place, job):
        inbox = yield Exchange([np.full(3, job + shard) for shard in range(place.shards)])
        return int(np.sum(inbox))

    seen, outcome = [], shards._Actors._outcome
    monkeypatch.setattr(shards._Actors, "_outcome", lambda *a: seen.append(outcome(*a)) or seen[-1])
    with shards.actor_crew(2, None) as crew:
        assert crew.run(task, [10, 20]) == [90, 96]
    messages = [message for turn in seen if isinstance(turn, Exchange) for message in turn.messages]
    assert Counter(map(type, messages)) == {ray.ObjectRef: 2, NoneType: 2}


def test_a_lost_actor_is_a_clear_error():
    def task(place, job):
        import os

        yield place.gather(None)
        os._exit(1)

    with (
        shards.actor_crew(2, None) as crew,
        pytest.raises(setphrase.SetphraseError, match="lost 4 times"),
    ):
        crew.run(task, [None, None])


def test_actors_move_particles(tmp_path):
    setphrase.scan(
        ROOT / "examples", tmp_path, workers=3, label=False, embed=True, batch_size=0.005
    )
    store = setphrase.Store(tmp_path)
    table = store.embed(method="particles", min_count=1)
    assert table["count"] == store.words()["count"]
    assert pdist(table["vector"].to_pylist()).min() >= 1
