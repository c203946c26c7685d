"""Feeds a topic to a store. The store holds the offsets, so a message counts exactly once."""

import asyncio
import logging
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson
from aiokafka import TopicPartition, errors

from setphrase.corpus.documents import BadRecord
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.store.schemas import Stretch
from setphrase.corpus.store.set_aside import SetAside
from setphrase.models.counts.intake import Batch
from setphrase.models.live_store import LiveStore
from setphrase.stream.connection import Connection
from setphrase.stream.delivery import OUTPUT_BYTES, producing
from setphrase.stream.driver import new_consumer
from setphrase.stream.messages import record_of
from setphrase.stream.monitoring import Monitoring

# However short the messages are, a commit has no more.
_MOST_MESSAGES = 200_000
_BROKER_WAIT = 5.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Feed:
    topic: str
    options: ReadOptions
    max_message_bytes: int
    # Seconds between commits.
    interval: float
    until_end: bool
    trends_topic: str | None
    trends_interval: float


class _Reader:
    """Reads every partition from where the store has got to. It belongs to no group."""

    def __init__(self, consumer: Any, topic: str, offsets: dict[str, int]) -> None:
        self._consumer, self._topic = consumer, topic
        self.positions = {
            int(key.rpartition(":")[2]): offset
            for key, offset in offsets.items()
            if key.rpartition(":")[0] == topic
        }
        self.lag: int | None = None

    async def align(self) -> None:
        """Take up new partitions, and measure the lag, which is None while the broker is silent."""
        self.lag = None
        with suppress(errors.KafkaError, TimeoutError):
            async with asyncio.timeout(_BROKER_WAIT):
                await self._align()
        if self.lag is None:
            _log.warning("The broker doesn't answer. Waiting for it.")

    async def _align(self) -> None:
        consumer = self._consumer
        numbers = consumer.partitions_for_topic(self._topic) or ()
        if not (partitions := [TopicPartition(self._topic, number) for number in numbers]):
            return
        starts, ends = (
            await consumer.beginning_offsets(partitions),
            await consumer.end_offsets(partitions),
        )
        if is_new := set(partitions) != consumer.assignment():
            consumer.assign(partitions)
        for tp in partitions:
            position = self.positions.setdefault(tp.partition, starts[tp])
            if position > ends[tp]:
                raise SetphraseError(
                    f"The store has {self._topic}:{tp.partition} up to offset {position}, but the "
                    f"partition ends at {ends[tp]}. If the topic was made anew, use a new store."
                )
            if position < starts[tp]:
                _log.warning(
                    "Kafka deleted offsets %d to %d of %s:%d before they were read.",
                    *(position, starts[tp] - 1, *tp),
                )
                self.positions[tp.partition] = starts[tp]
            if is_new or position < starts[tp]:
                consumer.seek(tp, self.positions[tp.partition])
        self.lag = sum(ends[tp] - self.positions[tp.partition] for tp in partitions)

    async def fetch(self) -> list[Any]:
        """Positions move past transactions' markers too."""
        if not self._consumer.assignment():
            await asyncio.sleep(1)
        try:
            records = await self._consumer.getmany(timeout_ms=200, max_records=5000)
        except errors.OffsetOutOfRangeError:
            # The next alignment says why.
            await asyncio.sleep(1)
            return []
        for tp in self._consumer.assignment():
            self.positions[tp.partition] = await self._consumer.position(tp)
        return [message for own in records.values() for message in own]


async def ingest_topic(
    connection: Connection,
    feed: Feed,
    store: LiveStore,
    monitoring: Monitoring,
    stop: asyncio.Event,
) -> None:
    async with AsyncExitStack() as stack:
        async with connection.admin() as topics:
            await topics.require(feed.topic)
            if feed.trends_topic:
                await topics.create_if_absent(feed.trends_topic, 1, OUTPUT_BYTES)
                producer = await stack.enter_async_context(producing(connection))
        consumer = await stack.enter_async_context(
            new_consumer(connection, auto_offset_reset="none")
        )
        await consumer._client.add_topic(feed.topic)
        reader = _Reader(consumer, feed.topic, store.writer.snapshot.manifest.offsets)
        _log.info("Counting %s into %s.", feed.topic, store.writer.snapshot.path)
        published = time.monotonic()
        while not stop.is_set():
            await reader.align()
            if reader.lag is not None:
                monitoring.note_lag(reader.lag)
            if feed.until_end and reader.lag == 0:
                stop.set()
            await _take_in(reader, feed, store, monitoring, stop)
            if feed.trends_topic and (
                stop.is_set() or time.monotonic() > published + feed.trends_interval
            ):
                await _publish(producer, feed.trends_topic, store)
                published = time.monotonic()


async def _take_in(
    reader: _Reader, feed: Feed, store: LiveStore, monitoring: Monitoring, stop: asyncio.Event
) -> None:
    """One commit's worth."""
    batch, times, tombstones = Batch(), [], 0
    deadline = time.monotonic() + feed.interval
    # Named by where the batch starts, so that a replay writes the same file.
    name = f"{feed.topic}-{sum(reader.positions.values())}"
    with SetAside(store.writer.snapshot.path, name) as set_aside:
        while not stop.is_set() and time.monotonic() < deadline:
            messages = await reader.fetch()
            for message in messages:
                if message.value is None:
                    tombstones += 1
                    continue
                record = record_of(message, feed.options, feed.max_message_bytes)
                times.append(message.timestamp / 1000)
                if isinstance(record, BadRecord):
                    set_aside.add(record)
                else:
                    batch.add(record if record.time else record._replace(time=_time_of(message)))
            is_full = batch.size >= store.batch_size or len(times) >= _MOST_MESSAGES
            if is_full or (feed.until_end and not messages):
                break
    batch.stretches.append(Stretch.of_topic(feed.topic, len(batch.documents)))
    batch.offsets = {f"{feed.topic}:{number}": at for number, at in reader.positions.items()}
    if times:
        with monitoring.working():
            await asyncio.to_thread(store.take_in, batch)
    else:
        await asyncio.to_thread(store.take_in, batch)
    now, bad = time.time(), len(times) - len(batch.documents)
    monitoring.note_messages([now - sent for sent in times], bad, tombstones)
    if bad:
        _log.warning("Bad messages set aside in set-aside/%s.jsonl: %d.", name, bad)


def _time_of(message: Any) -> datetime:
    with suppress(ValueError, OverflowError, OSError):
        if message.timestamp >= 0:
            return datetime.fromtimestamp(message.timestamp / 1000, UTC)
    return datetime.now(UTC)


async def _publish(producer: Any, topic: str, store: LiveStore) -> None:
    rows = await asyncio.to_thread(store.unannounced_trends)
    try:
        for row in rows:
            await producer.send_and_wait(topic, orjson.dumps(row), row["phrase"].encode())
            store.announced.add(row["phrase"])
    except errors.KafkaError as error:
        _log.warning("Trends weren't published, and will be tried again: %r", error)
