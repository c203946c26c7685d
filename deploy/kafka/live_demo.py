"""Shows the whole live loop on examples/, with a broker of its own: make live"""

import asyncio
import json
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

import setphrase
from setphrase.stream.connection import Connection

ROOT = Path(__file__).parents[2]
NEW_PHRASE = "porch pirates"
SENTENCES = [
    "Police say {} struck twice on Monday.",
    "Our street has {} now, so mind your parcels.",
    "A camera caught {} before dawn.",
    "Couriers blame {} for the losses.",
    "My neighbour chased {} across two gardens.",
    "Insurers count {} among the costs of shopping online.",
    "One town fines {} heavily.",
    "Lockers keep {} away.",
    "Even careful buyers meet {} eventually.",
    "She calls them {} and she is right.",
]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def command(*arguments) -> list[str]:
    print("$ setphrase", *arguments, flush=True)
    return [sys.executable, "-m", "setphrase", *map(str, arguments)]


async def send(broker: str, texts: list[str]) -> None:
    async with AIOKafkaProducer(bootstrap_servers=broker) as producer:
        for text in texts:
            await producer.send_and_wait("text", text.encode())
            await asyncio.sleep(0.01)


async def labelled(broker: str, text: str) -> dict:
    await send(broker, [text])
    options = {"bootstrap_servers": broker, "auto_offset_reset": "earliest"}
    async with AIOKafkaConsumer("labelled", **options) as consumer, asyncio.timeout(120):
        async for message in consumer:
            if (record := json.loads(message.value))["text"] == text:
                return record


def show(record: dict) -> None:
    print(f"  {record['text']}  ({record['model']})")
    for span in record["spans"]:
        print(f"    {span['phrase']}: {span['kind']}, from the {span['source']}")


async def create_topic(broker: str) -> None:
    async with Connection.to(broker, None).admin() as topics:
        await topics.create_if_absent("text", 1, 2**20)


def wait_for(test) -> None:
    deadline = time.monotonic() + 600
    while time.monotonic() < deadline:
        with suppress(OSError, setphrase.SetphraseError):
            if test():
                return
        time.sleep(0.5)
    sys.exit("Gave up waiting.")


def main() -> None:
    with ExitStack() as stack:

        def start(arguments: list, **options) -> None:
            process = stack.enter_context(subprocess.Popen(arguments, cwd=folder, **options))
            stack.callback(process.terminate)

        folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        broker, store = f"127.0.0.1:{port}", folder / "live.store"
        print("Starting Kafka. The first time, Maven fetches it.", flush=True)
        kafka = [ROOT / "deploy/kafka/run", folder / "kafka", str(port), str(free_port())]
        start(kafka, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() or True)
        asyncio.run(create_topic(broker))

        texts = [path.read_text() for path in sorted(ROOT.glob("examples/*/*"))]
        texts = [sentence for text in texts for sentence in text.split(". ")]
        asyncio.run(send(broker, texts))
        topic = ("--broker", broker, "--topic", "text")
        start(command("ingest", *topic, "-o", "live.store"))
        wait_for(lambda: len(setphrase.Store(store).spans()))
        subprocess.run(command("refresh", "live.store", "-o", "live.model"), cwd=folder, check=True)
        start(command("stream", *topic, "--output", "labelled", "--model", "live.model"))
        show(asyncio.run(labelled(broker, f"Of course, {NEW_PHRASE} took it.")))

        print(f"Sending messages about {NEW_PHRASE}.", flush=True)
        asyncio.run(send(broker, [sentence.format(NEW_PHRASE) for sentence in SENTENCES]))
        wait_for(
            lambda: setphrase.Store(store).count(NEW_PHRASE)["count"][0].as_py() > len(SENTENCES)
        )
        subprocess.run(command("trends", "live.store"), cwd=folder, check=True)
        subprocess.run(command("refresh", "live.store", "-o", "live.model"), cwd=folder, check=True)
        time.sleep(5)
        show(asyncio.run(labelled(broker, f"Of course, {NEW_PHRASE} took it again.")))


if __name__ == "__main__":
    main()
