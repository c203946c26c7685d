"""The Faust app that labels a topic."""

import asyncio
import logging
import tempfile
import time
from dataclasses import dataclass
from typing import Any

import faust
from mode import CrashingSupervisor

from setphrase.core.errors import SetphraseError
from setphrase.corpus.reading.options import ReadOptions
from setphrase.pipeline.reloading import ReloadingLabeller
from setphrase.stream.connection import DENIALS, Connection, denial
from setphrase.stream.delivery import OutputProducer
from setphrase.stream.driver import BatchTransport, Fetch, Fetches
from setphrase.stream.messages import label_messages
from setphrase.stream.monitoring import Monitoring

_RELOAD_INTERVAL = 1.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Route:
    topic: str
    output: str
    dead_letter: str
    group: str
    options: ReadOptions
    max_message_bytes: int


class _App(faust.App):  # type: ignore[misc]
    class BootStrategy(faust.App.BootStrategy):  # type: ignore[misc]
        # Its web server would listen on every interface, even when the settings disable it.
        enable_web = False
        enable_kafka_producer = False

    logger = logging.getLogger("faust")
    drain_seconds = 15.0

    def __init__(
        self, connection: Connection, group: str, monitoring: Monitoring, folder: str
    ) -> None:
        super().__init__(
            group,
            broker=[f"aiokafka://{server}" for server in connection.broker.split(",")],
            datadir=folder,
            store="memory://",
            agent_supervisor=CrashingSupervisor,
            topic_allow_declare=False,
            topic_disable_leader=True,
            broker_commit_interval=1.0,
            broker_session_timeout=10.0,
            broker_rebalance_timeout=60.0,
            stream_recovery_delay=0.0,
        )
        self.connection, self.monitoring = connection, monitoring
        self.fetches = Fetches()

    def _new_transport(self) -> Any:
        return BatchTransport(self.conf.broker_consumer, self)


async def label_topic(
    connection: Connection,
    route: Route,
    labeller: ReloadingLabeller,
    monitoring: Monitoring,
    stop: asyncio.Event,
) -> None:
    """Until `stop` is set, and then until what was fetched is delivered."""
    faults: list[Exception] = []
    async with OutputProducer.opened(
        connection, route.topic, route.output, route.dead_letter
    ) as producer:
        with tempfile.TemporaryDirectory(prefix="setphrase-") as folder:
            app = _App(connection, route.group, monitoring, folder)

            async def label(stream: object) -> None:
                """Messages come by `app.fetches`, and not one by one from the stream."""
                try:
                    while True:
                        fetch = await app.fetches.take_all()
                        await _deliver(fetch, route, labeller, producer, monitoring)
                        await app.consumer.delivered(fetch)
                except Exception as error:
                    faults.append(error)
                    app.drain_seconds = 0
                    stop.set()
                    # Returning would have the agent restarted, to go on past the lost fetch.
                    await asyncio.Future()

            app.agent(app.topic(route.topic, value_serializer="raw"), name="label")(label)
            app.timer(_RELOAD_INTERVAL)(_reloader(labeller, monitoring))
            _log.info(
                "Labelling %s into %s, in the group %s.", route.topic, route.output, route.group
            )
            await _run(app, route.topic, stop)
    if faults:
        raise faults[0]


def _reloader(labeller: ReloadingLabeller, monitoring: Monitoring) -> Any:
    async def reload() -> None:
        await asyncio.to_thread(labeller.reload_if_changed)
        monitoring.note_model(labeller.current.model.version)

    monitoring.note_model(labeller.current.model.version)
    return reload


async def _deliver(
    fetch: Fetch,
    route: Route,
    labeller: ReloadingLabeller,
    producer: OutputProducer,
    monitoring: Monitoring,
) -> None:
    with monitoring.working():
        outcomes = await asyncio.to_thread(
            label_messages, labeller.current, fetch.messages, route.options, route.max_message_bytes
        )
        dead = await producer.deliver(outcomes)
    now = time.time()
    ages = [now - outcome.message.timestamp / 1000 for outcome in outcomes]
    monitoring.note_messages(ages, dead, len(fetch.messages) - len(outcomes))


async def _run(app: _App, topic: str, stop: asyncio.Event) -> None:
    async def serve() -> None:
        await app.start()
        await app.wait_until_stopped()

    works = serve(), app.consumer.watch(topic), stop.wait(), app._crashed.wait()
    running = [asyncio.ensure_future(work) for work in works]
    done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
    fault = app.crash_reason or next(filter(None, (task.exception() for task in done)), None)
    # Leaving the group takes the broker, which may be what has gone.
    await asyncio.wait([asyncio.ensure_future(app.stop())], timeout=app.drain_seconds + 8)
    for task in running:
        task.cancel()
    if isinstance(fault, (SetphraseError, *DENIALS)):
        raise fault if isinstance(fault, SetphraseError) else denial(fault, topic, app.conf.id)
    if not stop.is_set():
        raise SetphraseError(f"The stream stopped, with nothing lost: {fault!r}")
