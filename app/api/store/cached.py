"""A store for a program that asks it many questions."""

import threading
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any, Self

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.memory import CachedSnapshot, Memory
from setphrase.analysis.overview import overview_of
from setphrase.api.store import Store
from setphrase.api.store.base import Result
from setphrase.core.paths import PathLike
from setphrase.corpus.store.snapshot import DamagedStoreError, Snapshot


class CachedStore(Store):
    """Answers from one commit, and keeps what it reads and works out in memory.

    is_writable: whether it may add to the store's cache on disk.
    """

    def __init__(self, path: PathLike, *, is_writable: bool = True) -> None:
        super().__init__(path)
        manifest = Snapshot.latest(self.path).manifest
        self.snapshot = CachedSnapshot(self.path, manifest, Memory(), is_writable=is_writable)

    def _with(self, snapshot: CachedSnapshot) -> Self:
        (other := copy(self)).snapshot = snapshot
        return other

    def latest(self) -> Self:
        """Itself, or a store at a later commit that shares its memory."""
        latest = Snapshot.latest(self.path)
        if latest.manifest == self.snapshot.manifest:
            return self
        return self._with(replace(self.snapshot, manifest=latest.manifest))

    def until(self, cancelled: threading.Event) -> Self:
        """Once the event is set, its questions raise `CancelledError` at their next step."""
        return self._with(replace(self.snapshot, cancelled=cancelled))

    def overview(self) -> dict[str, Any]:
        return self._remembered("overview", lambda snapshot: overview_of(Corpus(snapshot)))

    def _query(self, ask: Callable[[Snapshot], Result]) -> Result:
        try:
            with self.snapshot.pinned():
                return ask(self.snapshot)
        except DamagedStoreError:
            # A later commit may have retired its files.
            if (latest := self.latest()) is self:
                raise
            return latest._query(ask)
