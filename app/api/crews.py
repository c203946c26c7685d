"""Chooses where sharded work runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.locations import Location
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.crew import Crew, thread_crew, usable_cores
from setphrase.models.phrases.saved import inventory_of
from setphrase.workers.runtime import check_nodes, cluster_address
from setphrase.workers.shards import actor_crew

MEGABYTE = 2**20
_BATCH_PER_ACTOR, _BATCH_IN_PROCESS = 32 * MEGABYTE, 48 * MEGABYTE
# Below this much input for each, threads cost more than they gain.
_BYTES_PER_THREAD = MEGABYTE // 4
_MOST_THREADS = 8
_BYTES_A_WORD = 5
# About a quarter of the work holds the GIL, so on more cores than this processes beat threads.
# They take seconds to start, which only this much input repays.
_CORES_FOR_RAY, _BYTES_FOR_RAY = 4, 1024 * MEGABYTE


class CrewChoice(NamedTuple):
    # Of threads; none, for actors.
    threads: int | None
    actors: int | None
    address: str | None
    batch_megabytes: float | None

    @property
    def is_remote(self) -> bool:
        return self.threads is None

    def batch_size(self, crew: Callable[[], Crew]) -> int:
        """Characters in a commit. Only a running cluster knows how many actors it has."""
        if self.batch_megabytes:
            return max(1, int(self.batch_megabytes * MEGABYTE))
        return _BATCH_PER_ACTOR * crew().size if self.is_remote else _BATCH_IN_PROCESS

    @contextmanager
    def start(self, *paths: Location | None) -> Iterator[Crew]:
        """Actors must be able to see these paths."""
        if self.threads:
            with thread_crew(self.threads) as crew:
                yield crew
        else:
            with actor_crew(self.actors, self.address) as crew:
                check_nodes(*filter(None, paths))
                yield crew


def choose_crew(
    workers: int | None, address: str | None, size: int, batch_megabytes: float | None
) -> CrewChoice:
    if (workers is not None and workers < 1) or (
        batch_megabytes is not None and batch_megabytes <= 0
    ):
        raise SetphraseError("The number of workers and the batch size must be positive.")
    cores = usable_cores()
    repays_ray = bool(cluster_address()) or (size >= _BYTES_FOR_RAY and cores > _CORES_FOR_RAY)
    if address or (repays_ray if workers is None else workers > 1):
        return CrewChoice(None, workers, address, batch_megabytes)
    threads = workers or min(cores, _MOST_THREADS, 1 + size // _BYTES_PER_THREAD)
    return CrewChoice(threads, None, None, batch_megabytes)


def inventory_on(
    workers: int | None,
    address: str | None,
    snapshot: Snapshot,
    min_count: int | None = None,
    group: str | None = None,
) -> pa.Table:
    """A list that isn't yet made is made wherever a scan of that size would run."""
    choice = choose_crew(workers, address, _BYTES_A_WORD * snapshot.words, None)
    start = partial(choice.start, snapshot.path) if choice.is_remote else None
    return inventory_of(snapshot, min_count, group, start)
