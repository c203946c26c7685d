"""Times one stream worker beside a Faust agent with spaCy: python benchmarks/streaming.py

Needs a broker (`make kafka`), the `bench` extra, and en_core_web_sm.
"""

import argparse
import itertools
import re
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

import setphrase
from setphrase.corpus.tokens.tokeniser import tokenise_texts

OURS = [sys.executable, "-m", "setphrase", "stream"]
PEER = [sys.executable, Path(__file__).with_name("faust_peer.py")]


class Bench:
    """A worker between two new topics, warmed up."""

    def __init__(self, broker: str) -> None:
        self.settings = {"bootstrap.servers": broker}
        self.source, self.sink = (f"bench-{uuid.uuid4().hex[:8]}" for _ in range(2))
        self.admin = AdminClient(self.settings)
        for made in self.admin.create_topics(
            [NewTopic(self.source, 1), NewTopic(self.sink, 1)]
        ).values():
            made.result()
        self.producer = Producer(self.settings | {"queue.buffering.max.messages": 2_000_000})
        self.consumer = Consumer(self.settings | {"group.id": self.sink, "fetch.wait.max.ms": 50})

    def send(self, texts) -> None:
        for text in texts:
            self.producer.produce(self.source, text)
        self.producer.flush()

    def outputs(self) -> int:
        return self.consumer.get_watermark_offsets(TopicPartition(self.sink, 0))[1]

    def seconds_for(self, texts: list[str]) -> float:
        goal, start = self.outputs() + len(texts), time.perf_counter()
        self.send(texts)
        while self.outputs() < goal:
            time.sleep(0.02)
        return time.perf_counter() - start

    def latencies(self, texts: list[str], rate: float) -> np.ndarray:
        """From sending a message to reading its output, in milliseconds."""
        self.consumer.assign([TopicPartition(self.sink, 0, self.outputs())])
        sent, received, start = [], [], time.perf_counter()
        while len(received) < len(texts):
            now = time.perf_counter()
            for text in texts[len(sent) : int((now - start) * rate)]:
                self.producer.produce(self.source, text)
                sent.append(now)
            received += [time.perf_counter() for _ in self.consumer.consume(1000, 0.002)]
        self.producer.flush()
        return 1000 * (np.array(received) - sent)


@contextmanager
def running(command: list, broker: str):
    bench = Bench(broker)
    arguments = ["--broker", broker, "--topic", bench.source, "--output", bench.sink]
    with tempfile.TemporaryDirectory() as folder:
        worker = psutil.Popen([*command, *arguments], cwd=folder, stderr=subprocess.DEVNULL)
        try:
            bench.seconds_for(["Warming up, of course."] * 200)
            yield bench, worker
        finally:
            worker.kill()
            bench.admin.delete_topics([bench.source, bench.sink])[bench.sink].result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the corpora folder of nltk_data")
    parser.add_argument("--broker", default="127.0.0.1:9092")
    parser.add_argument("--memory-messages", type=int, default=1_000_000)
    arguments = parser.parse_args()
    paths = sorted(arguments.corpora.glob("reuters/training/*"))[:4000]
    articles = [" ".join(path.read_text("utf-8", "replace").split()) for path in paths]
    pieces = (piece for text in articles for piece in re.split(r"(?<=[a-z]{2}\.) ", text))
    sentences = [piece for piece in pieces if len(piece) < 300][:20_000]
    print(f"{len(tokenise_texts(sentences, 'en').form_ids) / len(sentences):.0f} tokens a sentence")

    with running(PEER, arguments.broker) as (bench, _):
        print(f"Faust with spaCy: {3000 / bench.seconds_for(sentences[:3000]):,.0f} sentences/s")
    labeller = setphrase.Labeller()
    labeller.label("Warming up.")
    start = time.perf_counter()
    sum(1 for _ in labeller.label_many(articles))
    in_batch = time.perf_counter() - start
    with running(OURS, arguments.broker) as (bench, worker):
        rate = len(sentences) / bench.seconds_for(sentences)
        print(f"setphrase stream: {rate:,.0f} sentences/s")
        print(f"articles: {in_batch / bench.seconds_for(articles):.0%} of one core's batch rate")
        median, worst = np.percentile(bench.latencies(sentences[:15_000], rate / 2), [50, 99])
        print(f"at half load: median {median:.0f} ms, p99 {worst:.0f} ms", flush=True)
        numbers = itertools.count()
        for _ in range(5 * bool(arguments.memory_messages)):
            fifth = range(arguments.memory_messages // 5)
            bench.seconds_for(
                [f"order {uuid.uuid4().hex}{next(numbers)} is on hold" for _ in fifth]
            )
            print(
                f"after {bench.outputs():,}: {worker.memory_info().rss / 2**20:.0f} MB", flush=True
            )


if __name__ == "__main__":
    main()
