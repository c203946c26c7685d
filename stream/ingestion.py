"""Feeds a topic to a store. The store holds the offsets, so a message counts exactly once."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson
from aiokafka import TopicPartition, errors

from setphrase.core.errors import SetphraseError
from setphrase.corpus.documents import BadRecord
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.store.manifest import Manifest
from setphrase.corpus.store.schemas import Stretch
from setphrase.corpus.store.set_aside import SetAside
from setphrase.pipeline.batch import Batch
from setphrase.pipeline.ingestion import LiveStore
from setphrase.stream.connection import DENIALS, Connection, denial
from setphrase.stream.delivery import OUTPUT_BYTES, producing
from setphrase.stream.identity import topic_id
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


@contextmanager
def _patiently() -> Iterator[None]:
    """Passes over a broker's silence, but not its refusal."""
    try:
        yield
    except (errors.KafkaError, TimeoutError) as error:
        if isinstance(error, DENIALS):
            raise


class _Reader:
    """Reads every partition from where the store has got to. It belongs to no group."""

    def __init__(self, consumer: Any, topic: str, held: Manifest, monitoring: Monitoring) -> None:
        self._consumer, self._topic, self._monitoring = consumer, topic, monitoring
        self.positions = {
            int(key.rpartition(":")[2]): offset
            for key, offset in held.offsets.items()
            if key.rpartition(":")[0] == topic
        }
        self.topic_id = held.topic_ids.get(topic, "")
        self.lag: int | None = None

    async def align(self) -> None:
        """Take up new partitions, and measure the lag, which is None while the broker is silent."""
        self.lag = None
        with _patiently():
            async with asyncio.timeout(_BROKER_WAIT):
                await self._align()
        if self.lag is None:
            _log.warning("The broker doesn't answer for %s. Waiting for it.", self._topic)

    async def is_same_topic(self) -> bool:
        """False if that can't be told now."""
        with _patiently():
            current = await asyncio.wait_for(topic_id(self._consumer, self._topic), _BROKER_WAIT)
            return current == self.topic_id
        return False

    def rewind(self, positions: dict[int, int]) -> None:
        self.positions = positions
        self._consumer.assign([])

    async def _identify(self) -> bool:
        """Whether the topic is there. If it has been made again, it is read from its start."""
        if (current := await topic_id(self._consumer, self._topic)) is None:
            return False
        if self.topic_id and current != self.topic_id:
            if current.partition("/")[0] != self.topic_id.partition("/")[0]:
                raise SetphraseError(
                    f"The store has {self._topic} from another cluster, whose offsets mean nothing "
                    "here. Use a new store."
                )
            _log.warning("%s was deleted and made again. Reading it from its start.", self._topic)
            self.rewind(dict.fromkeys(self.positions, 0))
        self.topic_id = current
        return True

    async def _align(self) -> None:
        consumer = self._consumer
        if not await self._identify():
            consumer.assign([])
            return
        if not consumer.assignment():
            await consumer._client.force_metadata_update()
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
                self._monitoring.note_lost(tp, position, starts[tp])
                self.positions[tp.partition] = starts[tp]
            if is_new or position < starts[tp]:
                consumer.seek(tp, self.positions[tp.partition])
        self.lag = sum(ends[tp] - self.positions[tp.partition] for tp in partitions)

    async def fetch(self) -> list[Any]:
        """Positions move past transactions' markers too."""
        if not self._consumer.assignment():
            await asyncio.sleep(1)
            return []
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
        consumer = await stack.enter_async_context(connection.consumer(auto_offset_reset="none"))
        reader = _Reader(consumer, feed.topic, store.writer.manifest, monitoring)
        _log.info("Counting %s into %s.", feed.topic, store.writer.snapshot.path)
        published = time.monotonic()
        while not stop.is_set():
            try:
                await reader.align()
                if reader.lag is not None:
                    monitoring.note_lag(reader.lag)
                if feed.until_end and reader.lag == 0 and store.is_current:
                    stop.set()
                await _take_in(reader, feed, store, monitoring, stop)
            except DENIALS as error:
                raise denial(error, feed.topic) from None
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
    deadline, before = time.monotonic() + feed.interval, dict(reader.positions)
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
    if reader.positions != before and not await reader.is_same_topic():
        # They may have come from the middle of another topic of the same name.
        return reader.rewind(before)
    batch.stretches.append(Stretch.of_topic(feed.topic, len(batch)))
    batch.topic_ids = {feed.topic: reader.topic_id}
    batch.offsets = {f"{feed.topic}:{number}": at for number, at in reader.positions.items()}
    if times:
        with monitoring.working():
            await asyncio.to_thread(store.take_in, batch)
    else:
        await asyncio.to_thread(store.take_in, batch)
    now, bad = time.time(), len(times) - len(batch)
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
