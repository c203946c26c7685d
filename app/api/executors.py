"""Chooses where sharded work runs."""

from collections.abc import Callable

import pyarrow as pa

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.memory import CachedSnapshot
from setphrase.analysis.phrases.saved import inventory_of
from setphrase.analysis.phrases.settings import DEFAULT_SETTINGS, ListSettings
from setphrase.analysis.subcorpus import Subcorpus
from setphrase.core.communicator import Communicator
from setphrase.core.errors import SetphraseError
from setphrase.core.executor import Executor, ThreadExecutor, usable_cores
from setphrase.core.paths import Location
from setphrase.corpus.documents import BYTES_PER_WORD, MEGABYTE
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.workers.executor import RayExecutor
from setphrase.workers.runtime import cluster_address, has_ray

# Below this much input for each, threads cost more than they gain.
_BYTES_PER_THREAD = MEGABYTE // 4
# About a quarter of the work holds the GIL, so on more cores than this processes beat threads.
# They take seconds to start, which only this much input repays.
_CORES_FOR_RAY, _BYTES_FOR_RAY = 4, 1024 * MEGABYTE


def choose_executor(
    workers: int | None, address: str | None, size: int, *paths: Location | None
) -> Executor:
    """size: of the input, in bytes. paths: what a cluster's nodes must be able to see."""
    if workers is not None and workers < 1:
        raise SetphraseError("The number of workers must be positive.")
    is_large = size >= _BYTES_FOR_RAY and usable_cores() > _CORES_FOR_RAY
    wants_ray = bool(cluster_address() or is_large) if workers is None else workers > 1
    if address or (wants_ray and has_ray()):
        return RayExecutor(workers, address, *filter(None, paths))
    return ThreadExecutor(1 + size // _BYTES_PER_THREAD, size=workers)


def executor_for(snapshot: Snapshot, workers: int | None, address: str | None) -> Executor:
    """Wherever a scan of the store's text would run."""
    if isinstance(snapshot, CachedSnapshot):
        # What it has in memory is of no use to another process.
        return ThreadExecutor()
    return choose_executor(workers, address, BYTES_PER_WORD * snapshot.words, snapshot.path)


def inventory_on(
    workers: int | None,
    address: str | None,
    snapshot: Snapshot,
    min_count: int | None = None,
    subcorpus: Subcorpus = (),
    settings: ListSettings = DEFAULT_SETTINGS,
) -> pa.Table:
    with executor_for(snapshot, workers, address) as executor:
        return inventory_of(
            snapshot, min_count, subcorpus, executor if executor.is_remote else None, settings
        )


def answer_on(
    workers: int | None,
    address: str | None,
    snapshot: Snapshot,
    subcorpus: Subcorpus,
    ask: Callable[[Corpus], pa.Table],
) -> pa.Table:
    """On Ray, each actor has a shard of the corpus. Otherwise threads share its segments."""

    def answer(comm: Communicator, _: None) -> pa.Table | None:
        table = ask(Corpus(snapshot, subcorpus, comm))
        return None if comm.rank else table

    with executor_for(snapshot, workers, address) as executor:
        return executor.run(answer, [None] * (executor.size if executor.is_remote else 1))[0]
