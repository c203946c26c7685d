import contextlib
import json
import time

import oracle
import psutil
from broker import eventually
from prose import Filler

import setphrase
from setphrase.corpus.store.manifest import Manifest

QUICKLY = ["--commit-every", "0.1s"]


def held(path):
    with contextlib.suppress(setphrase.SetphraseError):
        return setphrase.Store(path).summary()["documents"]
    return 0


def test_it_counts_labels_and_sets_bad_messages_aside(kafka, start, tmp_path):
    topic, path = kafka.create(), tmp_path / "store"
    dated = json.dumps({"id": "a", "text": "Of course.", "time": "2001-02-03"})
    kafka.send(topic, ["They gave up.", b"\xff\xfe", None, '{"text": 5}', dated])
    for _ in range(2):
        assert start("ingest", topic, "-o", path, "--until-end").wait(120) == 0
    store = setphrase.Store(path)
    first, second = store.documents().to_pylist()
    assert (first["id"], second["id"], second["time"].year) == (f"{topic}:0:0", "a", 2001)
    assert abs(first["time"].timestamp() - time.time()) < 600
    assert store.spans()["phrase"].to_pylist() == ["give up", "of course"]
    assert Manifest.read(path).particles
    [set_aside] = path.glob("set-aside/*")
    assert [json.loads(line)["line"] for line in set_aside.read_text().splitlines()] == [1, 3]


def test_counts_are_exact_through_kills_and_a_broker_restart(real_kafka, start, tmp_path):
    kafka, topic, path, sent = real_kafka, real_kafka.create(2), tmp_path / "store", []
    arguments = ("ingest", topic, "-o", path, "--no-label", *QUICKLY)

    def feed(rounds):
        """Returns with the last round's commit still to come, or under way."""
        for _ in range(rounds):
            eventually(lambda: held(path) == len(sent))
            more = [d for d in oracle.random_documents(len(sent), 6) if oracle.text_of(d)]
            kafka.send(topic, map(oracle.text_of, more), partitions=2)
            sent.extend(more)

    for pause in (0, 0.22, 0.3):
        service = start(*arguments)
        feed(4)
        time.sleep(pause)
        service.kill()
        service.wait()
    service = start(*arguments, "--workers", 2)
    feed(2)
    family = psutil.Process(service.pid).children(recursive=True)
    next(child for child in family if "ShardActor" in " ".join(child.cmdline())).kill()
    feed(2)
    kafka.stop()
    kafka.start()
    feed(2)
    eventually(lambda: held(path) == len(sent))
    service.finish()

    assert "worker was lost" in service.notes
    store, manifest = setphrase.Store(path), Manifest.read(path)
    assert oracle.stored_tables(store) == oracle.tables_of(sent)
    assert store.embed(method="particles", min_count=1)["count"] == store.words()["count"]
    assert len(manifest.segments) < 12 and len(manifest.runs) < 8


def test_old_text_ages_out_and_trends_are_published(kafka, start, tmp_path):
    topic, trends, path, filler = kafka.create(), kafka.create(), tmp_path / "store", Filler()

    def send(texts, hours_ago):
        kafka.send(topic, texts, timestamp=int(1000 * (time.time() - 3600 * hours_ago)))

    send(filler.around("ancient history", 9), 50)
    send([filler(9) for _ in range(150)], 5)
    send(filler.around("purple monkey", 20), 0)
    options = ["--retain", "2d", "--trends", trends, "--trends-every", "0.2s", *QUICKLY]
    service = start("ingest", topic, "-o", path, "--no-label", *options)
    eventually(lambda: kafka.read(trends))
    service.finish()
    [row] = (json.loads(message.value()) for message in kafka.read(trends))
    assert (row["phrase"], row["trend"], row["documents"]) == ("purple monkey", "new", 20)
    store = setphrase.Store(path)
    assert store.count("ancient history", "purple monkey")["count"].to_pylist() == [0, 20]
    assert "ancient" not in store.words()["word"].to_pylist()


def test_old_text_is_labelled_beside_the_commits(kafka, start, store_of):
    store, topic = store_of([Filler(n)(400) for n in range(300)], batch_size=0.3), kafka.create()
    kafka.send(topic, ["They gave up."])
    arguments = ("ingest", topic, "-o", store.path, "--no-embed", "--batch-size", 0.01, *QUICKLY)
    service = start(*arguments)
    eventually(lambda: held(store.path) == 301)
    service.finish()
    assert start(*arguments, "--until-end").wait(120) == 0
    assert all(segment.spans for segment in Manifest.read(store.path).segments)
