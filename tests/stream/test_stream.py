import json
import os
import shutil
import signal

import psutil
import pytest
from broker import PASSWORD, eventually, free_ports
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource
from files import run
from prose import Filler

import setphrase

TEXT = "She took it into account, of course."
LONGER = f"{TEXT} " * 10


def numbered(numbers, text=LONGER):
    return [json.dumps({"id": number, "text": text}) for number in numbers]


def records(kafka, topic):
    return [json.loads(message.value()) for message in kafka.read(topic)]


def ids(kafka, topic):
    return [int(record["id"]) for record in records(kafka, topic)]


def test_good_bad_and_empty_messages(kafka, start, labeller, tmp_path):
    topic, out, dead = kafka.create(), kafka.create(), kafka.create()
    own = json.dumps({"id": "a1", "text": "They gave up."})
    values = [TEXT, b"\xff\xfe", '{"text": 5}', None, "{oops", "x" * 3000, own]
    kafka.send(topic, values, key=b"k", headers=[("trace", b"7")])
    options = ["--output", out, "--dead-letter", dead, "--max-message-bytes", 2000]
    worker = start("stream", topic, *options, cwd=tmp_path)
    eventually(lambda: kafka.committed(f"setphrase-{topic}-{out}", topic) == len(values))

    assert records(kafka, out) == [
        labeller.label(TEXT, f"{topic}:0:0"),
        labeller.label("They gave up.", "a1"),
    ]
    assert [(m.key(), m.headers()) for m in kafka.read(out)] == [(b"k", [("trace", b"7")])] * 2
    letters = [(message.value(), dict(message.headers())) for message in kafka.read(dead)]
    expected = {1: "UTF-8", 2: "not a string", 4: "not valid JSON", 5: "over the limit"}
    for (value, headers), (offset, reason) in zip(letters, expected.items(), strict=True):
        assert value == (values[offset] if offset == 1 else values[offset].encode())
        assert headers["setphrase-origin"].decode() == f"{topic}:0:{offset}"
        assert reason in headers["setphrase-reason"].decode()

    metrics = worker.fetch("metrics")
    for line in ("messages_total 2.0", "dead_letters_total 4.0", "latency_seconds_count 6.0"):
        assert f"setphrase_{line}" in metrics
    assert labeller.model.version in metrics
    assert worker.fetch("health") == "ok\n"
    sockets = psutil.Process(worker.pid).net_connections()
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
    worker.finish()
    assert [path.name for path in tmp_path.iterdir()] == ["0.log"]


def test_refused_outputs_become_dead_letters_and_take_no_others(real_kafka, start):
    kafka = real_kafka
    topic, out = kafka.create(), kafka.create(max_message_bytes=1500)
    dead = kafka.create(max_message_bytes=600)
    kafka.send(topic, [*numbered(range(20), TEXT), LONGER * 3, *numbered(range(20, 40), TEXT)])
    start("stream", topic, "--output", out, "--dead-letter", dead, "--group", topic)
    eventually(lambda: kafka.committed(topic, topic) == 41)
    assert ids(kafka, out) == list(range(40))
    [letter] = kafka.read(dead)
    assert b"refused" in dict(letter.headers())["setphrase-reason"]
    assert dict(letter.headers())["setphrase-omitted-bytes"] == str(3 * len(LONGER)).encode()


def test_nothing_is_committed_past_an_output_that_failed(real_kafka, start):
    kafka, topic = real_kafka, real_kafka.create()
    out, dead = kafka.create(max_message_bytes=1500), kafka.create(max_message_bytes=10)
    kafka.send(topic, [*numbered(range(1, 5), TEXT), *numbered([5]), *numbered(range(6, 10), TEXT)])
    options = ["--output", out, "--dead-letter", dead, "--group", topic]
    assert (failed := start("stream", topic, *options)).wait(90) == 1
    assert "refuses even" in failed.notes
    assert kafka.committed(topic, topic) <= 4

    entry = ConfigEntry("max.message.bytes", "99999", incremental_operation=AlterConfigOpType.SET)
    admin, change = (
        AdminClient(kafka.settings),
        ConfigResource("topic", out, incremental_configs=[entry]),
    )
    admin.incremental_alter_configs([change])[change].result()
    start("stream", topic, *options)
    eventually(lambda: set(ids(kafka, out)) == set(range(1, 10)))


def test_transactions_and_compaction_stall_nothing(real_kafka, start):
    kafka = real_kafka
    topic = kafka.create(cleanup_policy="compact", segment_ms=100, min_cleanable_dirty_ratio=0.01)
    producer = Producer(kafka.settings | {"transactional.id": topic})
    producer.init_transactions()

    def transact(numbers, key=None, abort=False):
        producer.begin_transaction()
        for number, value in zip(numbers, numbered(numbers, TEXT), strict=True):
            producer.produce(topic, value, key or str(number))
        producer.flush()
        (producer.abort_transaction if abort else producer.commit_transaction)()

    transact(range(50), key="same")
    eventually(lambda: transact([50], key="roll") or 0 not in ids(kafka, topic))
    transact([60, 61], abort=True)
    transact([70])
    transact([80], abort=True)
    worker = start("stream", topic, "--output", f"{topic}-out", "--group", topic)
    end = kafka.read(topic)[-1].offset() + 4
    eventually(lambda: kafka.committed(topic, topic) == end)
    assert set(ids(kafka, f"{topic}-out")) == {49, 50, 70}
    assert f"{topic}-out-dead" in AdminClient(kafka.settings).list_topics().topics
    eventually(lambda: "setphrase_lag_messages 0.0" in worker.fetch("metrics"))


def test_nothing_is_lost_through_kills_rebalances_and_a_broker_restart(real_kafka, start):
    kafka, sent = real_kafka, 0
    topic = kafka.create(3)
    out, arguments = f"{topic}-out", ("stream", topic, "--output", f"{topic}-out")

    def under_load():
        """Returns when some, and most likely not all, of a new load has been labelled."""
        nonlocal sent
        before = len(kafka.read(out))
        kafka.send(topic, numbered(range(sent, sent + 1500)), partitions=3)
        sent += 1500
        eventually(lambda: len(kafka.read(out)) > before)

    first = start(*arguments)
    under_load()
    second = start(*arguments)
    eventually(lambda: "Labelling" in second.notes)
    under_load()
    first.send_signal(signal.SIGKILL)
    third = start(*arguments)
    under_load()
    second.finish()
    under_load()
    kafka.stop()
    kafka.start()
    under_load()
    eventually(lambda: kafka.committed(f"setphrase-{topic}-{out}", topic, 3) == sent, 180)
    third.finish()
    for partition in range(3):
        own = (
            int(json.loads(m.value())["id"]) for m in kafka.read(out) if m.partition() == partition
        )
        assert list(dict.fromkeys(own)) == list(range(partition, sent, 3))


def test_sigterm_drains_so_that_nothing_comes_twice(real_kafka, start):
    kafka, topic, out = real_kafka, real_kafka.create(), real_kafka.create()
    kafka.send(topic, numbered(range(5000)))
    worker = start("stream", topic, "--output", out, "--group", topic)
    eventually(lambda: kafka.read(out))
    worker.finish()
    assert ids(kafka, out) == list(range(kafka.committed(topic, topic)))


def test_models_and_lexicons_swap_under_load(kafka, start, store_of, tmp_path):
    model, lexicon, sent = tmp_path / "model", tmp_path / "lexicon.csv", []
    lexicon.write_text("phrase,status\n")
    old = setphrase.refresh(store_of(["nothing yet"]).path, model).version
    topic, out = kafka.create(), kafka.create()
    worker = start("stream", topic, "--output", out, "--model", model, "--lexicon", lexicon)

    def latest():
        new = range(len(sent), len(sent) + 50)
        kafka.send(topic, numbered(new, "It was gently wobbling, of course."))
        sent.extend(new)
        last = eventually(lambda: records(kafka, out))[-1]
        return last["model"], [span["phrase"] for span in last["spans"]]

    assert latest() == (old, ["of course"])
    new = setphrase.refresh(store_of(Filler().around("gently wobbling", 6)).path, model).version
    eventually(lambda: latest() == (new, ["gently wobbling", "of course"]))
    lexicon.write_text("phrase,status\nof course,reject\n")
    eventually(lambda: latest() == (new, ["gently wobbling"]))

    shutil.copytree(model / "versions/1", model / "versions/3")
    (model / "versions/3/network.onnx").write_bytes(b"junk")
    (model / "current").write_text("3")
    eventually(lambda: latest() and f"Keeping the model {new}" in worker.notes)
    first = setphrase.rollback(model, 1)["version"]
    eventually(lambda: latest() == (first, []))
    eventually(lambda: ids(kafka, out) == sent)


def test_tls_and_sasl_without_the_password_in_any_message(real_kafka, start, tmp_path):
    kafka, topic, config = real_kafka, real_kafka.create(), tmp_path / "client.properties"
    config.write_text(f"sasl.username=tester\nssl.ca.location={kafka.folder}/ca.pem\n")
    kafka.send(topic, [TEXT])
    options = ["--output", f"{topic}-out", "--kafka-config", config]
    options += ["--broker", f"127.0.0.1:{kafka.ports[2]}"]

    def with_password(password):
        environment = os.environ | {"SETPHRASE_KAFKA_SASL_PASSWORD": password}
        return start("stream", topic, *options, env=environment)

    wrong, right = with_password(f"{PASSWORD}x"), with_password(PASSWORD)
    assert wrong.wait(60) == 1
    assert "Can't use the broker" in wrong.notes
    eventually(lambda: kafka.read(f"{topic}-out"))
    right.finish()
    assert PASSWORD not in wrong.notes + right.notes


@pytest.mark.parametrize("command", [["stream", "--output", "out"], ["ingest", "-o", "store"]])
def test_a_missing_broker_or_topic_is_a_clear_error(kafka, command, tmp_path):
    for broker, message in (
        (f"127.0.0.1:{free_ports(1)[0]}", "Can't use the broker"),
        (kafka.address, "has no topic 'absent'"),
    ):
        result = run(*command, "--broker", broker, "--topic", "absent", check=False, cwd=tmp_path)
        assert message in result.stderr
    assert not list(tmp_path.iterdir())
