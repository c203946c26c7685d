"""Keeps columns and partial results in memory, for a program that asks one store many questions."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, is_dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import pyarrow as pa

from setphrase.core.arrays import Ints
from setphrase.core.files import checksum
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.manifest import Segment
from setphrase.corpus.store.snapshot import Snapshot

Result = TypeVar("Result")
_LIMIT, _OVERHEAD = 2**31, 256
# Past this many words, a page of lines reads only the text that it shows.
_TEXT_KEPT, _FEW_DOCUMENTS = 100_000_000, 1000
_TABLES = ("documents", "spans", "tokens")


class CancelledError(Exception):
    """Whoever asked no longer wants the answer."""


def _size_of(value: Any) -> int:
    if hasattr(value, "nbytes"):
        return _OVERHEAD + int(value.nbytes)
    if is_dataclass(value):
        value = list(vars(value).values())
    return _OVERHEAD + (sum(map(_size_of, value)) if isinstance(value, list | tuple) else 0)


class Memory:
    """A least-recently-used cache, bounded in bytes, in which threads compute each value once."""

    def __init__(self, limit: int = _LIMIT) -> None:
        self._limit, self._size, self._lock = limit, 0, threading.Lock()
        self._values: OrderedDict[tuple[str, Hashable], tuple[Any, int]] = OrderedDict()
        self._running: dict[Hashable, threading.Event] = {}

    def get(
        self,
        key: tuple[str, Hashable],
        compute: Callable[[], Result],
        while_waiting: Callable[[], None],
        size_of: Callable[[Result], int] = _size_of,
    ) -> Result:
        """key: the name of the file or commit that the value comes from, and what it is."""
        while True:
            with self._lock:
                if key in self._values:
                    self._values.move_to_end(key)
                    value: Result = self._values[key][0]
                    return value
                if key not in self._running:
                    self._running[key] = threading.Event()
                    break
                other = self._running[key]
            while not other.wait(0.05):
                while_waiting()
        try:
            size = size_of(value := compute())
            with self._lock:
                self._values[key], self._size = (value, size), self._size + size
                while self._size > self._limit and len(self._values) > 1:
                    self._size -= self._values.popitem(last=False)[1][1]
            return value
        finally:
            with self._lock:
                self._running.pop(key).set()

    def keep_only(self, names: set[str]) -> None:
        with self._lock:
            for key in [key for key in self._values if key[0] not in names]:
                self._size -= self._values.pop(key)[1]


@dataclass(frozen=True)
class CachedSnapshot(Snapshot):
    """Reads each column once. Once `cancelled` is set, a question ends at its next step."""

    memory: Memory = field(default_factory=Memory)
    cancelled: threading.Event = field(default_factory=threading.Event)
    # Whether results may be saved in the store's own cache.
    is_writable: bool = True

    @cached_property
    def version(self) -> str:
        return version_of(self)

    def forget_others(self) -> None:
        """What came from other commits, apart from the files that this one shares with them."""
        names = {n for s in self.manifest.segments for n in (s.name, *s.labels.values())}
        self.memory.keep_only({self.version, *names})

    def index(self, segment: Segment) -> Index:
        # The snapshot itself bounds the memory that its positions take.
        load, check = partial(super().index, segment), partial(check_cancelled, self)
        return self.memory.get((segment.name, "index"), load, check, lambda _: _OVERHEAD)

    def take_documents(self, segment: Segment, rows: Ints, columns: list[str]) -> pa.Table:
        if "text" in columns and len(rows) < _FEW_DOCUMENTS and self.words > _TEXT_KEPT:
            return super().take_documents(segment, rows, columns)
        return self.read("documents", [segment.name], columns).take(rows)

    def read(self, table: str, names: Sequence[str], columns: list[str] | None = None) -> pa.Table:
        check_cancelled(self)
        read = partial(super().read, table, names)
        if table not in _TABLES or len(names) != 1 or not columns:
            return read(columns)

        def column(name: str) -> pa.Array:
            key = table, name
            return remembered(self, key, lambda: read([name])[0].combine_chunks(), names[0])

        return pa.table(list(map(column, columns)), columns)


def version_of(snapshot: Snapshot) -> str:
    """Equal for commits that hold the same documents and labels."""
    return checksum(repr(snapshot.manifest.segments).encode())


def check_cancelled(snapshot: Snapshot) -> None:
    if isinstance(snapshot, CachedSnapshot) and snapshot.cancelled.is_set():
        raise CancelledError


def is_writable(snapshot: Snapshot) -> bool:
    return not isinstance(snapshot, CachedSnapshot) or snapshot.is_writable


def remembered(
    snapshot: Snapshot, key: Hashable, compute: Callable[[], Result], file: str | None = None
) -> Result:
    """A plain snapshot computes it each time. No caller may change it.

    file: the name of the one segment or file that it depends on, if not the whole commit.
    """
    if not isinstance(snapshot, CachedSnapshot):
        return compute()
    check = partial(check_cancelled, snapshot)
    return snapshot.memory.get((file or snapshot.version, key), compute, check)
