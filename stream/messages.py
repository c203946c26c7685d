"""Kafka's messages as documents, and what is sent on for each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from setphrase.corpus.documents import BadRecord, Document, Record, in_batches
from setphrase.corpus.reading.live import message_record
from setphrase.corpus.reading.options import ReadOptions
from setphrase.pipeline.labeller import Labeller

MAX_MESSAGE_BYTES = 2**20
_LONGEST_REASON = 300


def record_of(message: Any, options: ReadOptions, limit: int) -> Record:
    """The message is no tombstone."""
    origin = f"{message.topic}:{message.partition}"
    if len(message.value) > limit:
        reason = f"has {len(message.value):,} bytes, over the limit of {limit:,}"
        return BadRecord(origin, message.offset, reason)
    text = message.value.decode("utf-8", "surrogateescape").removeprefix("\ufeff")
    return message_record(text, origin, message.offset, options)


class Outcome(NamedTuple):
    """Either the labelled record, or why there is none."""

    message: Any
    output: bytes | None
    reason: str = ""

    def letters(self) -> list[dict[str, Any]]:
        """Ways to dead-letter it, each leaving out more than the last."""
        message = self.message
        ours = [
            ("setphrase-reason", self.reason[:_LONGEST_REASON].encode(errors="replace")),
            ("setphrase-origin", f"{message.topic}:{message.partition}:{message.offset}".encode()),
        ]
        omitted = [*ours, ("setphrase-omitted-bytes", str(len(message.value)).encode())]
        return [
            {"key": message.key, "value": message.value, "headers": [*message.headers, *ours]},
            {"key": message.key, "value": b"", "headers": [*message.headers, *omitted]},
            {"key": ours[1][1], "value": b"", "headers": omitted},
        ]


def label_messages(
    labeller: Labeller, messages: Sequence[Any], options: ReadOptions, limit: int
) -> list[Outcome]:
    """In order, without the tombstones."""
    records = [(m, record_of(m, options, limit)) for m in messages if m.value is not None]
    documents = (record for _, record in records if isinstance(record, Document))
    labelled = (r for batch in in_batches(documents) for r in labeller.label_batch(batch).records())
    return [
        Outcome(message, None, f"The message {record.reason}.")
        if isinstance(record, BadRecord)
        else Outcome(message, orjson.dumps(next(labelled)))
        for message, record in records
    ]
