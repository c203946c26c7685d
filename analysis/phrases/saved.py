"""Keeps a store's inventory beside it, so that only the first question after a commit waits."""

import pyarrow as pa

from setphrase.analysis.cache import CacheEntry
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.memory import is_writable, remembered
from setphrase.analysis.phrases.settings import DEFAULT_SETTINGS, ListSettings
from setphrase.analysis.subcorpus import Subcorpus
from setphrase.core.communicator import Communicator
from setphrase.core.executor import Executor
from setphrase.corpus.store.snapshot import Snapshot

# Raised whenever the same store would get other rows.
_VERSION = 4


def default_min_count(words: int) -> int:
    """Five, but two in a small corpus and three per million words in a large one."""
    return 2 if words < 100_000 else max(5, 3 * words // 1_000_000)


def cache_entry(snapshot: Snapshot, key: object = None) -> CacheEntry:
    segments = [(segment.name, segment.spans) for segment in snapshot.manifest.segments]
    return CacheEntry(snapshot.path, "phrases", (_VERSION, segments), key)


def _build(
    comm: Communicator, job: tuple[Snapshot, int | None, Subcorpus, ListSettings]
) -> pa.Table | None:
    from setphrase.analysis.phrases.inventory import build_inventory

    snapshot, min_count, subcorpus, settings = job
    corpus = Corpus(snapshot, subcorpus, comm)
    table = build_inventory(corpus, min_count or default_min_count(corpus.words), settings)
    return None if comm.rank else table


def inventory_of(
    snapshot: Snapshot,
    min_count: int | None = None,
    subcorpus: Subcorpus = (),
    executor: Executor | None = None,
    settings: ListSettings = DEFAULT_SETTINGS,
) -> pa.Table:
    """Unsorted, and of every kind. If it has to be made, an executor's ranks share the work."""
    job = snapshot, min_count, subcorpus, settings
    entry = cache_entry(snapshot, job[1:])

    def load() -> pa.Table:
        if (table := entry.load()) is None:
            ranks = executor.run(_build, [job] * executor.size) if executor else []
            table = ranks[0] if ranks else _build(Communicator(), job)
            if is_writable(snapshot):
                entry.save(table)
        return table

    return remembered(snapshot, ("phrases", job[1:]), load)
