"""Topics that are deleted or trimmed, and brokers that deny or stumble."""

import asyncio
import os
from types import SimpleNamespace

import pytest
from aiokafka import errors
from broker import PASSWORD, eventually
from confluent_kafka import TopicPartition, admin

import setphrase
from setphrase.stream import delivery
from setphrase.stream.messages import Outcome


def texts_in(path):
    return setphrase.Store(path).documents()["text"].to_pylist()


def test_ingest_reads_a_topic_that_was_made_again_from_its_start(real_kafka, start, tmp_path):
    kafka, topic, path = real_kafka, real_kafka.create(), tmp_path / "store"
    arguments = ("ingest", topic, "-o", path, "--no-label", "--no-embed", "--commit-every", "0.1s")
    old, new, last = (
        [f"{age} {n}" for n in range(size)] for age, size in zip("abc", (2, 4, 6), strict=True)
    )
    kafka.send(topic, old)
    assert start(*arguments, "--until-end").wait(120) == 0
    kafka.delete(topic)
    kafka.send(kafka.create(name=topic), new)
    service = start(*arguments)
    eventually(lambda: texts_in(path) == old + new)
    kafka.delete(topic)
    eventually(lambda: "Waiting" in service.notes)
    assert topic not in kafka.admin.list_topics().topics
    kafka.send(kafka.create(name=topic), last)
    eventually(lambda: texts_in(path) == old + new + last)
    service.finish()
    assert service.notes.count("made again") == 2


def test_the_stream_counts_what_retention_took_and_leaves_a_deleted_topic_gone(real_kafka, start):
    kafka, topic, out = real_kafka, real_kafka.create(), real_kafka.create()
    arguments = ("stream", topic, "--output", out, "--group", topic)
    kafka.send(topic, ["one"])
    worker = start(*arguments)
    eventually(lambda: kafka.committed(topic, topic) == 1)
    worker.finish()
    assert "deleted" not in worker.notes

    kafka.send(topic, ["lost"] * 7 + ["kept"])
    [done] = kafka.admin.delete_records([TopicPartition(topic, 0, 8)]).values()
    done.result()
    worker = start(*arguments)
    eventually(lambda: kafka.committed(topic, topic) == 9)
    assert f"deleted offsets 1 to 7 of {topic}:0" in worker.notes
    assert "setphrase_lost_messages_total 7.0" in worker.fetch("metrics")

    kafka.delete(topic)
    assert worker.wait(60) == 1
    assert "was deleted" in worker.notes
    assert topic not in kafka.admin.list_topics().topics


def test_a_denied_group_or_topic_is_a_clear_error(real_kafka, start, tmp_path):
    kafka, topic, hidden = real_kafka, real_kafka.create(), real_kafka.create()
    kafka.send(hidden, ["text"])
    for kind, name in (("GROUP", topic), ("TOPIC", hidden)):
        rule = admin.AclBinding(kind, name, "LITERAL", "User:tester", "*", "DESCRIBE", "ALLOW")
        kafka.admin.create_acls([rule])[rule].result()
    config = tmp_path / "client.properties"
    config.write_text(
        f"sasl.username=tester\nsasl.password={PASSWORD}\nssl.ca.location={kafka.folder}/ca.pem\n"
    )
    login = ["--kafka-config", config, "--broker", f"127.0.0.1:{kafka.ports[2]}"]
    for service, denied in (
        (start("stream", topic, "--output", "out", "--group", topic, *login), f"group '{topic}'"),
        (start("stream", hidden, "--output", "out", *login), f"topic '{hidden}'"),
        (start("ingest", hidden, "-o", tmp_path / "store", *login), f"topic '{hidden}'"),
    ):
        assert service.wait(90) == 1
        assert f"denies you the {denied}" in service.notes
        assert "Traceback" not in service.notes


@pytest.mark.parametrize("way", ["SCRAM", "certificate"])
def test_scram_and_client_certificates(real_kafka, start, tmp_path, way):
    kafka, topic, path = real_kafka, real_kafka.create(), tmp_path / "store"
    kafka.send(topic, ["text"])
    settings = {"SSL_CA_LOCATION": f"{kafka.folder}/ca.pem"}
    if way == "SCRAM":
        how = admin.ScramCredentialInfo(admin.ScramMechanism.SCRAM_SHA_512, 4096)
        user = admin.UserScramCredentialUpsertion("scrammer", how, PASSWORD.encode())
        kafka.admin.alter_user_scram_credentials([user])["scrammer"].result()
        settings |= {
            "SASL_MECHANISM": "SCRAM-SHA-512",
            "SASL_USERNAME": "scrammer",
            "SASL_PASSWORD": "x",
        }
        proof = {"SASL_PASSWORD": PASSWORD}
    else:
        files = {"CERTIFICATE": "ca.pem", "KEY": "key.pem"}
        proof = {f"SSL_{what}_LOCATION": f"{kafka.folder}/{file}" for what, file in files.items()}
    broker = f"127.0.0.1:{kafka.ports[2 if way == 'SCRAM' else 3]}"
    arguments = (
        "ingest",
        topic,
        "-o",
        path,
        "--until-end",
        "--no-label",
        "--no-embed",
        "--broker",
        broker,
    )
    for status, own in ((1, settings), (0, settings | proof)):
        environment = os.environ | {f"SETPHRASE_KAFKA_{key}": value for key, value in own.items()}
        assert start(*arguments, env=environment).wait(90) == status
    assert texts_in(path) == ["text"]


def test_an_invalid_record_is_a_dead_letter(real_kafka, start):
    kafka, topic, out = real_kafka, real_kafka.create(), real_kafka.create(cleanup_policy="compact")
    kafka.send(topic, ["without a key"])
    start("stream", topic, "--output", out)
    [letter] = eventually(lambda: kafka.read(f"{out}-dead"))
    assert letter.value() == b"without a key"


def test_a_passing_server_error_makes_no_dead_letter(monkeypatch):
    """No real broker can be made to give this error."""
    failures, sent = [errors.UnknownError()] * 2, []

    class Stumbling:
        async def partitions_for(self, topic):
            return {0}

        async def send(self, topic, **fields):
            if failures:
                raise failures.pop()
            sent.append((topic, fields["value"]))
            return asyncio.sleep(0)

    monkeypatch.setattr(delivery, "_PAUSE", 0)
    message = SimpleNamespace(topic="in", partition=0, offset=0, key=None, value=b"a", headers=[])
    producer = delivery.OutputProducer(Stumbling(), "out", "dead")
    assert asyncio.run(producer.deliver([Outcome(message, b"labelled")])) == 0
    assert sent == [("out", b"labelled")]
