"""A Kafka broker on loopback, and a client for it that shares no code with the product's."""

import itertools
import socket
import subprocess
import time
import uuid
from functools import cached_property

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from files import ROOT

PASSWORD = "s3cret-of-the-test"
SECURE_LISTENER = """
listeners=PLAINTEXT://127.0.0.1:{0},CONTROLLER://127.0.0.1:{1},SASL_SSL://127.0.0.1:{2},\
SSL://127.0.0.1:{3}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required user_tester="{password}";
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=\
org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.ssl.ssl.client.auth=required
ssl.truststore.type=PEM
ssl.truststore.location={folder}/ca.pem
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS
allow.everyone.if.no.acl.found=true
ssl.keystore.type=PEM
ssl.keystore.location={folder}/keystore.pem
log.cleaner.backoff.ms=200
"""
CERTIFICATE = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test "
    "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem"
)


def free_ports(number):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(number)]
    ports = [own.getsockname()[1] for own in sockets]
    for own in sockets:
        own.close()
    return ports


def eventually(test, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := test()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Client:
    def __init__(self, address):
        self.address = address
        self.settings = {"bootstrap.servers": address, "log_level": 0}
        self._producer = Producer(self.settings | {"message.max.bytes": 2**25})

    @cached_property
    def admin(self):
        return AdminClient(self.settings)

    def delete(self, topic):
        self.admin.delete_topics([topic])[topic].result()
        eventually(lambda: topic not in self.admin.list_topics().topics)
        # The old one would go on from its sequence numbers in the old topic.
        self._producer = Producer(self.settings | {"message.max.bytes": 2**25})

    def create(self, partitions=1, name=None, **config):
        name, admin = name or f"t{uuid.uuid4().hex[:8]}", self.admin
        config = {key.replace("_", "."): str(value) for key, value in config.items()}
        admin.create_topics([NewTopic(name, partitions, config=config)])[name].result()
        eventually(lambda: name in admin.list_topics().topics)
        return name

    def send(self, topic, values, partitions=1, **fields):
        for number, value in enumerate(values):
            self._producer.produce(topic, value, partition=number % partitions, **fields)
        assert self._producer.flush(60) == 0

    def _consumer(self, group="reader"):
        return Consumer(self.settings | {"group.id": group, "enable.partition.eof": True})

    def read(self, topic):
        """All that it holds now."""
        consumer, messages = self._consumer(), []
        listed = consumer.list_topics().topics
        waiting = set(listed[topic].partitions) if topic in listed else set()
        consumer.assign([TopicPartition(topic, partition, -2) for partition in waiting])
        while waiting:
            for message in consumer.consume(10_000, 0.05):
                if message.error():
                    waiting.discard(message.partition())
                else:
                    messages.append(message)
        consumer.close()
        return messages

    def committed(self, group, topic, partitions=1):
        consumer = self._consumer(group)
        try:
            own = consumer.committed([TopicPartition(topic, n) for n in range(partitions)], 10)
        except KafkaException:
            return 0
        finally:
            consumer.close()
        return sum(max(0, partition.offset) for partition in own)


class RealBroker(Client):
    def __init__(self, folder):
        self.folder, self.ports = folder, free_ports(4)
        subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
        pems = "".join((folder / name).read_text() for name in ("key.pem", "ca.pem"))
        (folder / "keystore.pem").write_text(pems)
        extra = SECURE_LISTENER.format(*self.ports, password=PASSWORD, folder=folder)
        (folder / "extra.properties").write_text(extra)
        self.start()
        super().__init__(f"127.0.0.1:{self.ports[0]}")

    def start(self):
        with (self.folder / "log").open("a") as log:
            command = [ROOT / "deploy/kafka/run", self.folder, *map(str, self.ports[:2])]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        eventually(lambda: self._process.poll() is not None or is_listening(self.ports[0]), 400)
        assert self._process.poll() is None, (self.folder / "log").read_text()

    def stop(self):
        self._process.kill()
        self._process.wait()


class MockBroker(Client):
    """librdkafka's, in this process. A topic is made by asking about it, with four partitions."""

    def __init__(self):
        self._host = Producer({"test.mock.num.brokers": 1, "log_level": 0})
        [broker] = self._host.list_topics(timeout=10).brokers.values()
        super().__init__(f"{broker.host}:{broker.port}")
        self._numbers = itertools.count()

    def create(self, partitions=1, **config):
        self._host.list_topics(name := f"t{next(self._numbers)}", timeout=10)
        return name

    def stop(self):
        del self._host
