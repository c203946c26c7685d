"""Tells a topic from an earlier one of the same name, by its cluster's id and its own.

aiokafka lacks Metadata version 10, the first with topic ids. These read as far as the id.
"""

from typing import Any

from aiokafka import errors
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import (
    Boolean,
    CompactArray,
    CompactString,
    Int16,
    Int32,
    Int64,
    Schema,
    TaggedFields,
)

_TEXT, _TAGS = CompactString("utf-8"), ("tags", TaggedFields)
_UUID = ("high", Int64), ("low", Int64)
_BROKER = ("id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT), _TAGS


class _Response(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 3, 10
    SCHEMA = Schema(
        ("throttle", Int32),
        ("brokers", CompactArray(*_BROKER)),
        ("cluster", _TEXT),
        ("controller", Int32),
        ("topics", CompactArray(("error", Int16), ("name", _TEXT), *_UUID)),
    )


class _Struct(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, FLEXIBLE_VERSION, RESPONSE_TYPE = 3, 10, True, _Response
    SCHEMA = Schema(
        ("topics", CompactArray(*_UUID, ("name", _TEXT), _TAGS)),
        *((flag, Boolean) for flag in ("create", "cluster_operations", "topic_operations")),
        _TAGS,
    )


class _Request(Request[_Struct]):  # type: ignore[misc]
    API_KEY = 3

    def __init__(self, topic: str) -> None:
        self._topic = topic

    def build(self, struct: Any) -> Any:
        return struct([(0, 0, self._topic, {})], False, False, False, {})


async def topic_id(consumer: Any, topic: str) -> str | None:
    """As "cluster/topic". None if there is no such topic; empty before Kafka 2.8."""
    client = consumer._client
    try:
        response = await client.send(client.get_random_node(), _Request(topic))
    except NotImplementedError:
        return ""
    [(code, _, high, low)] = response.topics
    if code == errors.UnknownTopicOrPartitionError.errno:
        return None
    if code:
        raise errors.for_code(code)(topic)
    return f"{response.cluster}/{high % 2**64:016x}{low % 2**64:016x}"
