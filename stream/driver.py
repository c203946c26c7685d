"""Faust's aiokafka driver, changed to hand over whole fetches and commit only what is delivered.

Faust's own bookkeeping goes by message. It acknowledges messages that it skips in a rebalance,
stalls at the gaps that compaction and transactions leave, and takes about as long as labelling.
"""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any, NamedTuple

from aiokafka import errors
from faust.transport.drivers import aiokafka as faust_driver

from setphrase.core.errors import SetphraseError
from setphrase.stream.connection import DENIALS, denial
from setphrase.stream.identity import topic_id

_FETCHED_MESSAGES, _WAITING_BYTES = 1000, 2**18
# Seconds.
_FETCH_PAUSE = 0.004
_FETCH_WAIT, _BROKER_WAIT, _LAG_INTERVAL, _WATCH_INTERVAL = 0.5, 3.0, 2.0, 1.0
_log = logging.getLogger(__name__)


class Fetch(NamedTuple):
    messages: list[Any]
    # Where each partition goes on once these are dealt with.
    positions: dict[Any, int]


class Fetches:
    """Those that wait are labelled together, so a message waits for at most one batch.

    Fetching stops while a full batch waits: that is the backpressure.
    """

    def __init__(self) -> None:
        self._waiting: Fetch | None = None
        self._is_taken, self._changed = False, asyncio.Condition()

    async def put(self, fetch: Fetch) -> None:
        async with self._changed:
            messages, positions = self._waiting or Fetch([], {})
            self._waiting = Fetch(messages + fetch.messages, positions | fetch.positions)
            self._changed.notify_all()
            await self._changed.wait_for(lambda: not self._waiting or _has_room(self._waiting))

    async def take_all(self) -> Fetch:
        async with self._changed:
            await self._changed.wait_for(lambda: self._waiting)
            fetch, self._waiting, self._is_taken = self._waiting or Fetch([], {}), None, True
            self._changed.notify_all()
        return fetch

    async def task_done(self) -> None:
        async with self._changed:
            self._is_taken = False
            self._changed.notify_all()

    async def join(self) -> None:
        async with self._changed:
            await self._changed.wait_for(lambda: not (self._waiting or self._is_taken))


def _has_room(fetch: Fetch) -> bool:
    size = sum(len(message.value or b"") for message in fetch.messages)
    return len(fetch.messages) < _FETCHED_MESSAGES and size < _WAITING_BYTES


class _Thread(faust_driver.AIOKafkaConsumerThread):  # type: ignore[misc]
    logger = logging.getLogger("faust")

    def _create_consumer(self, loop: Any) -> Any:
        conf = self.app.conf
        return self.app.connection.consumer(
            group_id=conf.id,
            auto_offset_reset="earliest",
            max_poll_records=_FETCHED_MESSAGES,
            session_timeout_ms=int(1000 * conf.broker_session_timeout),
            rebalance_timeout_ms=int(1000 * conf.broker_rebalance_timeout),
            heartbeat_interval_ms=1000,
        )

    async def commit_positions(self, positions: dict[Any, int]) -> bool:
        own = {tp: at for tp, at in positions.items() if tp in self._consumer.assignment()}
        try:
            await asyncio.wait_for(self._consumer.commit(own), _BROKER_WAIT)
        except (errors.KafkaError, TimeoutError) as error:
            _log.warning("Offsets weren't committed, so some messages may come again: %r", error)
            return False
        return True

    async def check(self, topic: str) -> str | None:
        """The topic's id, empty while the broker is silent. Raises if the group is denied."""
        with suppress(errors.KafkaError, TimeoutError):
            try:
                self._consumer._coordinator.check_errors()
                return await asyncio.wait_for(topic_id(self._consumer, topic), _BROKER_WAIT)
            except DENIALS as error:
                raise denial(error, topic, self.app.conf.id) from None
        return ""

    async def note_loss(self, partition: Any, expected: int | None, found: int) -> None:
        """Compaction and transactions skip offsets too, but leave the partition's start alone."""
        with suppress(errors.KafkaError, TimeoutError):
            async with asyncio.timeout(_BROKER_WAIT):
                if expected is None:
                    expected = await self._consumer.committed(partition)
                if expected is not None and found > expected:
                    start = (await self._consumer.beginning_offsets([partition]))[partition]
                    if start > expected:
                        self.app.monitoring.note_lost(partition, expected, min(start, found))

    async def progress(self) -> tuple[dict[Any, int], int] | None:
        """Each partition's position, and the messages beyond. None if the broker is silent."""
        with suppress(errors.KafkaError, TimeoutError, AssertionError):
            async with asyncio.timeout(_BROKER_WAIT):
                partitions = list(self._consumer.assignment())
                ends = await self._consumer.end_offsets(partitions) if partitions else {}
                positions = {tp: await self._consumer.position(tp) for tp in partitions}
                return positions, sum(max(0, ends[tp] - at) for tp, at in positions.items())
        return None


class BatchConsumer(faust_driver.Consumer):  # type: ignore[misc]
    """The app takes each fetch from `app.fetches`, in order, and then calls `delivered`.

    No fetch is ever dropped while a later one goes on, so a delivered position has no hole below.
    """

    logger = logging.getLogger("faust")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._uncommitted: dict[Any, int] = {}
        self._queued: dict[Any, int] = {}

    def _new_consumer_thread(self) -> Any:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def _drain_messages(self, fetcher: Any) -> None:
        measured = 0.0
        while not (self.should_stop or fetcher.should_stop):
            records, _ = await self._wait_next_records(_FETCH_WAIT)
            records = {tp: own for tp, own in (records or {}).items() if own}
            positions = {tp: own[-1].offset + 1 for tp, own in records.items()}
            await self._queue([message for own in records.values() for message in own], positions)
            # A request costs as much as labelling several messages.
            await asyncio.sleep(_FETCH_PAUSE)
            if time.monotonic() > measured + _LAG_INTERVAL and self.flow_active:
                if progress := await self._thread.call_thread(self._thread.progress):
                    self.app.monitoring.note_lag(progress[1])
                    # A transaction's marker or aborted messages move a position with no fetch.
                    await self._queue([], progress[0])
                measured = time.monotonic()

    async def _queue(self, messages: list[Any], positions: dict[Any, int]) -> None:
        if messages or positions.items() - self._queued.items():
            firsts = {(m.topic, m.partition): m.offset for m in reversed(messages)}
            for tp, first in (positions | firsts).items():
                if first != (expected := self._queued.get(tp)):
                    await self._thread.call_thread(self._thread.note_loss, tp, expected, first)
            self._queued |= positions
            await self.app.fetches.put(Fetch(messages, positions))

    async def watch(self, topic: str) -> None:
        """Raises when the stream can't go on. Faust would wait for ever, and say nothing."""
        known = ""
        while True:
            await asyncio.sleep(_WATCH_INTERVAL)
            if self._thread._consumer is None:
                continue
            current = await self._thread.call_thread(self._thread.check, topic)
            if current is None or (known and current and current != known):
                raise SetphraseError(f"The topic {topic!r} was deleted.")
            known = known or current

    async def delivered(self, fetch: Fetch) -> None:
        self._uncommitted |= fetch.positions
        await self.app.fetches.task_done()

    async def force_commit(self, *arguments: Any, **options: Any) -> bool:
        positions, self._uncommitted = self._uncommitted, {}
        if positions and not await self._thread.call_thread(
            self._thread.commit_positions, positions
        ):
            self._uncommitted = positions | self._uncommitted
            return False
        return True

    async def wait_empty(self) -> None:
        """Before partitions are given up. If the broker is away, what is left comes again."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.app.fetches.join(), self.app.drain_seconds)
        await self.force_commit()

    async def on_partitions_assigned(self, assigned: Any, generation_id: int = 0) -> None:
        # Another worker may since have committed further.
        self._uncommitted.clear()
        self._queued.clear()
        await super().on_partitions_assigned(assigned, generation_id)

    def verify_event_path(self, now: float, tp: Any) -> None:
        """It would warn that no message has passed through Faust's own bookkeeping."""


class BatchTransport(faust_driver.Transport):  # type: ignore[misc]
    Consumer = BatchConsumer
