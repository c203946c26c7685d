"""Runs the two services that read a Kafka topic, until they are told to stop."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from setphrase.core.compiled import always_compile
from setphrase.core.durations import Duration, seconds_in
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.reading.options import ReadOptions
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD
from setphrase.stream.connection import Connection, check_topic_names
from setphrase.stream.messages import MAX_MESSAGE_BYTES
from setphrase.stream.monitoring import Monitoring

# Seconds without progress before a service is unhealthy. A commit may include a recount.
_STREAM_PATIENCE, _INGEST_PATIENCE = 60, 900
# Of text in a commit. Less than a scan's, since it is labelled before the next is read.
_INGEST_MEGABYTES = 8


def _until_signalled(serve: Callable[[asyncio.Event], Coroutine[Any, Any, None]]) -> None:
    async def run() -> None:
        stop, loop, handlers = asyncio.Event(), asyncio.get_running_loop(), {}

        def on_signal(number: int, frame: object) -> None:
            # A second one isn't waited for.
            signal.signal(number, signal.SIG_DFL)
            loop.call_soon_threadsafe(stop.set)

        if threading.current_thread() is threading.main_thread():
            handlers = {n: signal.signal(n, on_signal) for n in (signal.SIGINT, signal.SIGTERM)}
        try:
            await serve(stop)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler or signal.SIG_DFL)

    asyncio.run(run())


def _connection(broker: str, config: str | Path | None, *topics: str) -> Connection:
    """Fails now if it is going to, before anything slow is loaded or any store is made."""

    async def check() -> None:
        async with connection.admin() as cluster:
            await cluster.require(topics[0])

    check_topic_names(*topics)
    connection = Connection.to(broker, Path(config) if config else None)
    asyncio.run(check())
    return connection


def stream(
    broker: str,
    topic: str,
    output: str,
    *,
    dead_letter: str | None = None,
    group: str | None = None,
    model: PathLike | None = None,
    lexicon: PathLike | None = None,
    store: PathLike | None = None,
    lang: str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    max_message_bytes: int = MAX_MESSAGE_BYTES,
    kafka_config: str | Path | None = None,
    metrics: str = "0",
    **reading: Any,
) -> None:
    from setphrase.pipeline.reloading import ReloadingLabeller
    from setphrase.stream.labelling import Route, label_topic

    route = Route(
        topic=topic,
        output=output,
        dead_letter=dead_letter or f"{output}-dead",
        group=group or f"setphrase-{topic}-{output}",
        options=ReadOptions(**reading),
        max_message_bytes=max_message_bytes,
    )
    connection = _connection(broker, kafka_config, topic, output, route.dead_letter)
    paths = (locate(path) if path else None for path in (model, lexicon))
    always_compile()
    labeller = ReloadingLabeller(*paths, store=store, threshold=threshold, lang=lang)
    with (monitoring := Monitoring(_STREAM_PATIENCE)).served(metrics):
        _until_signalled(lambda stop: label_topic(connection, route, labeller, monitoring, stop))


def ingest(
    broker: str,
    topic: str,
    store: PathLike,
    *,
    workers: int | None = None,
    address: str | None = None,
    label: bool = True,
    model: PathLike | None = None,
    embed: bool = True,
    lang: str | None = None,
    spacy: str | None = None,
    window: int | None = None,
    batch_size: float | None = None,
    commit_every: Duration = "2s",
    retain: Duration | None = None,
    until_end: bool = False,
    trends: str | None = None,
    trends_every: Duration = "1m",
    max_message_bytes: int = MAX_MESSAGE_BYTES,
    kafka_config: str | Path | None = None,
    metrics: str = "0",
    **reading: Any,
) -> None:
    from setphrase.api.executors import choose_executor
    from setphrase.corpus.store.writer import writing
    from setphrase.pipeline.commit import commit_size
    from setphrase.pipeline.ingestion import LiveStore
    from setphrase.pipeline.labelling import model_for
    from setphrase.pipeline.language import checked_language
    from setphrase.stream.ingestion import Feed, ingest_topic

    feed = Feed(
        topic=topic,
        options=ReadOptions(**reading),
        max_message_bytes=max_message_bytes,
        interval=seconds_in(commit_every),
        until_end=until_end,
        trends_topic=trends,
        trends_interval=seconds_in(trends_every),
    )
    kept, model_path = seconds_in(retain) if retain else None, locate(model) if model else None
    always_compile()
    lang = checked_language(lang, spacy)
    connection = _connection(broker, kafka_config, topic, *filter(None, [trends]))
    with ExitStack() as stack:
        writer = stack.enter_context(writing(locate(store)))
        model_for(model_path, writer.settle(lang, window, spacy))
        # It runs for good, so by default it leaves a cluster's other CPUs to other jobs.
        executor = choose_executor(workers or 1, address, 0, writer.staging.folder, model_path)
        live = LiveStore(
            writer=writer,
            executor=stack.enter_context(executor),
            batch_size=commit_size(executor, batch_size or _INGEST_MEGABYTES),
            label=label,
            model=model_path,
            embed=embed,
            retain=kept,
        )
        stack.callback(live.close)
        executor.start()
        stack.enter_context((monitoring := Monitoring(_INGEST_PATIENCE)).served(metrics))
        _until_signalled(lambda stop: ingest_topic(connection, feed, live, monitoring, stop))
