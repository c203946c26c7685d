"""Sends a batch's outputs, and returns only when the broker has each of them or its dead letter."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaProducer, errors

from setphrase.core.errors import SetphraseError
from setphrase.stream.connection import Connection
from setphrase.stream.messages import Outcome

# For topics that we create. A record with its spans is some times the size of its text.
OUTPUT_BYTES = 16 * 2**20
_BATCH_BYTES = 2**18
_PAUSE = 1.0


class InvalidRecordError(errors.BrokerResponseError):  # type: ignore[misc]
    """As for a message without a key in a compacted topic."""

    errno, message = 87, "INVALID_RECORD"


# aiokafka lacks it, and would report it as an UNKNOWN_SERVER_ERROR, which may well pass.
errors.kafka_errors.setdefault(InvalidRecordError.errno, InvalidRecordError)
# The fault of one message: trying again won't help, and the others are fine.
_REFUSALS = (
    errors.MessageSizeTooLargeError,
    errors.RecordListTooLargeError,
    InvalidRecordError,
    errors.CorruptRecordException,
    errors.InvalidTimestampError,
)
_log = logging.getLogger(__name__)


@asynccontextmanager
async def producing(connection: Connection, batch_bytes: int = _BATCH_BYTES) -> AsyncIterator[Any]:
    """It has one request in flight for a partition, so its own retries never reorder."""
    producer = AIOKafkaProducer(
        **connection.options,
        acks="all",
        max_batch_size=batch_bytes,
        max_request_size=2**27,
        request_timeout_ms=20_000,
    )
    try:
        await producer.start()
        yield producer
    finally:
        # Whatever is still waiting was never counted as delivered.
        await asyncio.wait([asyncio.ensure_future(producer.stop())], timeout=5)


class OutputProducer:
    def __init__(self, producer: Any, output: str, dead_letter: str) -> None:
        self._producer, self._output, self._dead_letter = producer, output, dead_letter

    @classmethod
    @asynccontextmanager
    async def opened(
        cls, connection: Connection, source: str, output: str, dead_letter: str
    ) -> AsyncIterator["OutputProducer"]:
        async with connection.admin() as topics:
            partitions = await topics.require(source)
            await topics.create_if_absent(output, partitions, OUTPUT_BYTES)
            await topics.create_if_absent(dead_letter, 1, OUTPUT_BYTES)
            limit = await topics.message_limit(output)
        # A message that is too large then travels alone, and takes no other down with it.
        async with producing(connection, min(_BATCH_BYTES, limit or _BATCH_BYTES)) as producer:
            yield cls(producer, output, dead_letter)

    async def deliver(self, outcomes: Sequence[Outcome]) -> int:
        """Returns how many became dead letters. It waits as long as the broker is away."""
        dead = [outcome for outcome in outcomes if outcome.output is None]
        waiting = [outcome for outcome in outcomes if outcome.output is not None]
        failures = await self._send(self._output, [(o.message, _envelope(o)) for o in waiting])
        for outcome, failure in zip(waiting, failures, strict=True):
            # Alone, since it may have been refused for a neighbour's fault.
            if failure and (
                refusal := await self._send_until_answered(
                    self._output, outcome, _envelope(outcome)
                )
            ):
                dead.append(outcome._replace(reason=f"The broker refused the output: {refusal}"))
        failures = await self._send(self._dead_letter, [(o.message, o.letters()[0]) for o in dead])
        for outcome, failure in zip(dead, failures, strict=True):
            for letter in outcome.letters() if failure else ():
                if not (
                    failure := await self._send_until_answered(self._dead_letter, outcome, letter)
                ):
                    break
            if failure:
                raise SetphraseError(
                    f"{self._dead_letter} refuses even the least letter: {failure}"
                )
        return len(dead)

    async def _send(
        self, topic: str, envelopes: list[tuple[Any, dict[str, Any]]]
    ) -> list[BaseException | None]:
        sent = []
        try:
            partitions = len(await self._producer.partitions_for(topic)) if envelopes else 1
            for message, envelope in envelopes:
                # By the input's partition, which keeps its order even without keys.
                partition = message.partition % partitions
                sent.append(await self._producer.send(topic, partition=partition, **envelope))
            unsent = []
        except errors.KafkaError as error:
            unsent = [error] * (len(envelopes) - len(sent))
        results = await asyncio.gather(*sent, return_exceptions=True)
        return [r if isinstance(r, BaseException) else None for r in results] + unsent

    async def _send_until_answered(
        self, topic: str, outcome: Outcome, envelope: dict[str, Any]
    ) -> BaseException | None:
        """None once it is delivered, or the broker's refusal."""
        while True:
            [failure] = await self._send(topic, [(outcome.message, envelope)])
            if failure is None or isinstance(failure, _REFUSALS):
                return failure
            may_pass = isinstance(failure, errors.KafkaTimeoutError | errors.UnknownError)
            if not may_pass and not getattr(failure, "retriable", False):
                raise SetphraseError(f"Can't write to the topic {topic!r}: {failure!r}")
            _log.warning("Can't deliver to %s, and will try again: %r", topic, failure)
            await asyncio.sleep(_PAUSE)


def _envelope(outcome: Outcome) -> dict[str, Any]:
    message = outcome.message
    return {"key": message.key, "value": outcome.output, "headers": list(message.headers)}
