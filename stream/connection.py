"""How to reach a Kafka cluster, and the topics that must be there."""

import os
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aiokafka import AIOKafkaConsumer, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from dotenv import dotenv_values

from setphrase.core.errors import SetphraseError, check_choice

PREFIX = "SETPHRASE_KAFKA_"
_PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
# librdkafka's names, so that one file serves other clients too.
_KEYS = (
    "security.protocol",
    "sasl.mechanism",
    "sasl.username",
    "sasl.password",
    "ssl.ca.location",
    "ssl.certificate.location",
    "ssl.key.location",
    "ssl.key.password",
)
_TOPIC = re.compile(r"[\w.-]{1,249}", re.ASCII)
_TIMEOUT_MS = 15_000


@dataclass(frozen=True)
class Connection:
    broker: str
    # Arguments of every aiokafka client. They hold secrets.
    options: dict[str, Any] = field(repr=False)

    @classmethod
    def to(cls, broker: str, config: Path | None) -> "Connection":
        """The environment overrides the file."""
        servers = [server.strip().removeprefix("kafka://") for server in broker.split(",")]
        if not all(re.fullmatch(r"(?:[\w.-]+|\[[\w:]+\])(?::\d{1,5})?", s) for s in servers):
            raise SetphraseError("A broker is HOST:PORT, or several with commas between them.")
        settings = _from_file(config) if config else {}
        variables = {key: PREFIX + key.upper().replace(".", "_") for key in _KEYS}
        settings |= {key: os.environ[name] for key, name in variables.items() if name in os.environ}
        options = {"bootstrap_servers": servers, "client_id": "setphrase", **_security(settings)}
        return cls(",".join(servers), options)

    def consumer(self, **options: Any) -> Any:
        consumer = AIOKafkaConsumer(
            **self.options,
            enable_auto_commit=False,
            isolation_level="read_committed",
            # New partitions are noticed this soon.
            metadata_max_age_ms=30_000,
            **options,
        )
        # It must ask about all topics, since asking about a deleted one would bring that back.
        update = consumer._client._metadata_update
        consumer._client._metadata_update = lambda cluster, topics: update(cluster, None)
        return consumer

    @asynccontextmanager
    async def admin(self) -> AsyncIterator["Topics"]:
        client = AIOKafkaAdminClient(**self.options, request_timeout_ms=_TIMEOUT_MS)
        try:
            await client.start()
            yield Topics(client, self.broker)
        except (errors.KafkaError, OSError) as error:
            raise SetphraseError(
                f"Can't use the broker at {self.broker}: {error}. "
                "Check that it is running, and any TLS and SASL settings."
            ) from None
        finally:
            await client.close()


def _from_file(path: Path) -> dict[str, str]:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        values = dotenv_values(stream=stream, interpolate=False)
    settings = {key.replace("mechanisms", "mechanism"): v or "" for key, v in values.items()}
    # Not named, since a misplaced password would be one of them.
    if any(key.startswith(("ssl", "sasl")) for key in settings.keys() - _KEYS) or not (
        settings.keys() & _KEYS
    ):
        raise SetphraseError(f"{path} may have only these TLS and SASL keys: {', '.join(_KEYS)}.")
    return settings


def _security(settings: dict[str, str]) -> dict[str, Any]:
    has_user, has_tls = "sasl.username" in settings, any(k.startswith("ssl.") for k in settings)
    # A password goes unencrypted only if that is asked for.
    default = "SASL_SSL" if has_user else "SSL" if has_tls else "PLAINTEXT"
    protocol = settings.get("security.protocol", default).upper()
    check_choice("security protocol", protocol, _PROTOCOLS)
    options: dict[str, Any] = {"security_protocol": protocol}
    if protocol.startswith("SASL"):
        mechanism = settings.get("sasl.mechanism", "PLAIN").upper()
        check_choice("SASL mechanism", mechanism, _MECHANISMS)
        if not (has_user and "sasl.password" in settings):
            raise SetphraseError(f"{protocol} needs sasl.username and sasl.password.")
        options |= {
            "sasl_mechanism": mechanism,
            "sasl_plain_username": settings["sasl.username"],
            "sasl_plain_password": settings["sasl.password"],
        }
    if protocol.endswith("SSL"):
        try:
            context = ssl.create_default_context(cafile=settings.get("ssl.ca.location"))
            if certificate := settings.get("ssl.certificate.location"):
                password = settings.get("ssl.key.password", "")
                context.load_cert_chain(certificate, settings.get("ssl.key.location"), password)
        except OSError as error:
            raise SetphraseError(f"Can't load the TLS certificates or key: {error}") from None
        options["ssl_context"] = context
    return options


DENIALS = (errors.TopicAuthorizationFailedError, errors.GroupAuthorizationFailedError)


def denial(error: Exception, topic: str, group: str = "") -> SetphraseError:
    is_group = isinstance(error, errors.GroupAuthorizationFailedError)
    what = f"group {group!r}" if is_group else f"topic {topic!r}"
    return SetphraseError(f"The broker denies you the {what}. It needs an ACL that allows Read.")


def check_topic_names(*topics: str) -> None:
    if bad := [topic for topic in topics if not _TOPIC.fullmatch(topic)]:
        raise SetphraseError(f"{bad[0]!r} can't name a topic: use letters, digits, . _ and -.")
    if len(set(topics)) < len(topics):
        raise SetphraseError("The topics that are read and written must all differ.")


@dataclass(frozen=True)
class Topics:
    _client: Any
    _broker: str

    async def partitions(self, topic: str) -> int:
        """0 if it is absent. All topics are listed, as asking for one could create it."""
        listed = await self._client.describe_topics()
        return next((len(entry["partitions"]) for entry in listed if entry["topic"] == topic), 0)

    async def require(self, topic: str) -> int:
        if not (partitions := await self.partitions(topic)):
            raise SetphraseError(
                f"The broker at {self._broker} has no topic {topic!r}, or denies it to you."
            )
        return partitions

    async def create_if_absent(self, topic: str, partitions: int, message_bytes: int) -> None:
        # A cluster that names no controller can't be asked, but may make a topic on first use.
        if await self.partitions(topic) or self._client._client.cluster.controller is None:
            return
        wanted = NewTopic(
            topic, partitions, 1, topic_configs={"max.message.bytes": str(message_bytes)}
        )
        # The cluster's own default, which the constructor has no way to ask for.
        wanted.replication_factor = -1
        try:
            response = await self._client.create_topics([wanted])
        except errors.IncompatibleBrokerVersion:
            # Such a broker may still create a topic when it is first used.
            return
        for _, code, *reason in response.topic_errors:
            if code not in (errors.NoError.errno, errors.TopicAlreadyExistsError.errno):
                raise SetphraseError(
                    f"Can't create the topic {topic!r}: {errors.for_code(code).message} {reason}"
                )

    async def message_limit(self, topic: str) -> int | None:
        """None if the broker won't say."""
        resource = ConfigResource(ConfigResourceType.TOPIC, topic, {"max.message.bytes": None})
        with suppress(errors.KafkaError, IndexError):
            [response] = await self._client.describe_configs([resource])
            return int(response.resources[0][4][0][1])
        return None
