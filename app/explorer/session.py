"""What an explorer has open: a store that it follows, a lexicon, and stores to compare with."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from setphrase.analysis.memory import CancelledError
from setphrase.api.lexicon import LexiconFile
from setphrase.api.store.cached import CachedStore
from setphrase.core.errors import SetphraseError, without_credentials
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.store.manifest import MANIFEST_NAME
from setphrase.pipeline.labeller import Labeller
from setphrase.report.page import kinds_for

_log = logging.getLogger(__name__)


def _shown(path: PathLike) -> str:
    """As a command would name it."""
    place = locate(path)
    is_near = isinstance(place, Path) and place.is_relative_to(Path.cwd())
    name = str(place.relative_to(Path.cwd()) if isinstance(place, Path) and is_near else place)
    return "./" * name.startswith("-") + without_credentials(name)


class Session:
    def __init__(
        self, store: PathLike, lexicon: PathLike, vs: Sequence[PathLike], model: PathLike | None
    ) -> None:
        self.path, self.lexicon, self.model = locate(store), LexiconFile(lexicon), model
        self.lexicon.entries()
        # None until it has been scanned.
        self.store: CachedStore | None = None
        # The scan's progress bar.
        self.bar: Any = None
        self.bad_records = 0
        self.closed = threading.Event()
        self._others = {_shown(path): CachedStore(path, is_writable=False) for path in vs}
        self._follower, self._rested, self._lock = threading.Thread(), 0.0, threading.Lock()
        self._labeller = lru_cache(1)(self._load_labeller)

    def open(self) -> None:
        self.store = CachedStore(self.path)
        self._start(self.store)

    def follow(self, patience: float = 0) -> None:
        """Move on to the latest commit, once its phrase list is made. Questions don't wait."""
        with self._lock:
            if not self.store or self._follower.is_alive() or time.monotonic() < self._rested:
                return
            if (latest := self.store.latest()) is self.store:
                return
            self._start(latest)
        self._follower.join(patience)

    def _start(self, store: CachedStore) -> None:
        self._follower = threading.Thread(target=self._prepare, args=[store], daemon=True)
        self._follower.start()

    def _prepare(self, store: CachedStore) -> None:
        began = time.monotonic()
        try:
            own = store.until(self.closed)
            own.overview()
            for phrase in own.phrases(top=1)["phrase"].to_pylist():
                # This reads what the first click would otherwise wait for.
                own.kwic(phrase, listed=True, sort="random", top=100)
        except CancelledError:
            return
        except Exception as error:
            # The page shows it, to whoever asks the same.
            _log.debug("Couldn't prepare %s: %s", self.path, error)
        is_first, self.store = store is self.store, store
        store.snapshot.forget_others()
        # However often a large store changes, half the time is left for questions.
        self._rested = 0 if is_first else 2 * time.monotonic() - began

    def other_names(self) -> list[str]:
        """Those that were named at the start, and those in the same folder."""
        beside = self.path.parent.glob(f"*/{MANIFEST_NAME}") if isinstance(self.path, Path) else ()
        names = {*self._others, *(_shown(file.parent) for file in beside)}
        return sorted(names - {_shown(self.path)})

    def other(self, name: str) -> CachedStore:
        if name not in self.other_names():
            raise SetphraseError(f"To use {name!r}, start the explorer with --vs and its path.")
        known = self._others.get(name) or CachedStore(name, is_writable=False)
        self._others[name] = known.latest()
        return self._others[name]

    def labeller(self, store: CachedStore) -> Labeller:
        is_english = store.snapshot.manifest.settings.language == "en"
        return self._labeller(self.lexicon.stamp, "" if is_english else store.snapshot.version)

    def _load_labeller(self, lexicon_stamp: str, store_version: str) -> Labeller:
        lexicon = self.lexicon.path if lexicon_stamp else None
        return Labeller(self.model, lexicon=lexicon, store=self.path if store_version else None)

    def status(self) -> dict[str, Any]:
        title = without_credentials(self.path.stem)
        if not self.store:
            bar = self.bar
            done = None if bar is None or not bar.total else bar.n / bar.total
            step = getattr(bar, "desc", "Reading")
            return {"title": title, "scan": {"step": step, "done": done if done != 1 else None}}
        self.follow(patience=1)
        store, stamp, own_kinds = self.store, self.lexicon.stamp, []
        # A mistake in the lexicon is reported by the questions that need it.
        with suppress(SetphraseError):
            own_kinds = [entry.kind for entry in self.lexicon.entries()]
        return store.overview() | {
            "title": title,
            "version": store.snapshot.version + stamp,
            "kinds": kinds_for(own_kinds),
            "store": _shown(self.path),
            "others": self.other_names(),
            "model": self.model and _shown(self.model),
            "lexicon": _shown(self.lexicon.path),
            "has_lexicon": bool(stamp),
            "bad_records": self.bad_records,
            "undo": self.lexicon.last_decided,
        }
