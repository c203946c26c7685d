"""Prometheus metrics at /metrics, and at /health whether work is going on."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    ProcessCollector,
    generate_latest,
)

from setphrase.core.errors import SetphraseError

_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)
_log = logging.getLogger(__name__)


class Monitoring:
    def __init__(self, patience: float) -> None:
        """patience: the seconds without progress after which it is unhealthy."""
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        ours: dict[str, Any] = {"namespace": "setphrase", "registry": registry}
        self._messages = Counter("messages", "Messages labelled or counted", **ours)
        self._dead = Counter("dead_letters", "Messages dead-lettered or set aside", **ours)
        self._tombstones = Counter("tombstones", "Messages without a value", **ours)
        self._lost = Counter("lost_messages", "Offsets deleted before they were read", **ours)
        self._lag = Gauge("lag_messages", "Offsets not yet read", **ours)
        self._latency = Histogram(
            "latency_seconds", "From a message's timestamp to its result", buckets=_BUCKETS, **ours
        )
        self._model = Info("model", "The model in use", **ours)
        self._patience, self._progressed, self._is_working = patience, time.monotonic(), False

    @property
    def is_healthy(self) -> bool:
        return time.monotonic() < self._progressed + self._patience

    @contextmanager
    def working(self) -> Iterator[None]:
        """Meanwhile, only finishing is progress."""
        self._is_working = True
        yield
        self._is_working, self._progressed = False, time.monotonic()

    def note_lag(self, messages: int) -> None:
        """The broker answered. With nothing to do, that is progress."""
        self._lag.set(messages)
        if not (messages or self._is_working):
            self._progressed = time.monotonic()

    def note_messages(self, ages: Sequence[float], dead: int, tombstones: int) -> None:
        self._messages.inc(len(ages) - dead)
        self._dead.inc(dead)
        self._tombstones.inc(tombstones)
        for age in ages:
            self._latency.observe(age)

    def note_lost(self, partition: tuple[str, int], first: int, end: int) -> None:
        self._lost.inc(end - first)
        message = "Kafka deleted offsets %d to %d of %s:%d before they were read."
        _log.warning(message, first, end - 1, *partition)

    def note_model(self, version: str) -> None:
        self._model.info({"version": version})

    @contextmanager
    def served(self, address: str) -> Iterator[None]:
        """At PORT on loopback, or at HOST:PORT."""
        monitoring = self

        class Handler(BaseHTTPRequestHandler):
            timeout = 10

            def do_GET(self) -> None:
                status, body = 404, b"Try /metrics or /health.\n"
                if self.path.partition("?")[0] == "/metrics":
                    status, body = 200, generate_latest(monitoring.registry)
                elif self.path == "/health":
                    status, body = (200, b"ok\n") if monitoring.is_healthy else (503, b"stalled\n")
                self.send_response(status)
                self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *arguments: Any) -> None:
                pass

        host, _, port = address.rpartition(":")
        try:
            server = ThreadingHTTPServer((host or "127.0.0.1", int(port)), Handler)
        except (OSError, ValueError, OverflowError) as error:
            raise SetphraseError(f"Can't serve metrics at {address}: {error}") from error
        with server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            _log.info("Metrics are at http://%s:%d/metrics.", *server.server_address[:2])
            try:
                yield
            finally:
                server.shutdown()
