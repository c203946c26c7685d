"""Chooses where sharded work runs."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from setphrase.api.arguments import usable_cores
from setphrase.corpus.errors import SetphraseError
from setphrase.models.crew import Crew, thread_crew
from setphrase.workers.runtime import cluster_address
from setphrase.workers.shards import actor_crew

MEGABYTE = 2**20
_BATCH_PER_ACTOR, _BATCH_IN_PROCESS = 32 * MEGABYTE, 48 * MEGABYTE
# Below this much input for each, threads cost more than they gain.
_BYTES_PER_THREAD = MEGABYTE // 4
_MOST_THREADS = 8
# About a quarter of the work holds the GIL, so on more cores than this processes beat threads.
# They take seconds to start, which only this much input repays.
_CORES_FOR_RAY, _BYTES_FOR_RAY = 4, 1024 * MEGABYTE


class CrewChoice(NamedTuple):
    start: Callable[[], AbstractContextManager[Crew]]
    is_remote: bool
    # Characters in a commit.
    batch_size: int


def choose_crew(
    workers: int | None, address: str | None, size: int, batch_megabytes: float | None
) -> CrewChoice:
    if (workers is not None and workers < 1) or (
        batch_megabytes is not None and batch_megabytes <= 0
    ):
        raise SetphraseError("The number of workers and the batch size must be positive.")
    cores, batch_size = (
        usable_cores(),
        max(1, int(batch_megabytes * MEGABYTE)) if batch_megabytes else 0,
    )
    repays_ray = bool(cluster_address()) or (size >= _BYTES_FOR_RAY and cores > _CORES_FOR_RAY)
    if address or (repays_ray if workers is None else workers > 1):
        batch_size = batch_size or _BATCH_PER_ACTOR * (workers or cores)
        return CrewChoice(lambda: actor_crew(workers, address), True, batch_size)
    threads = workers or min(cores, _MOST_THREADS, 1 + size // _BYTES_PER_THREAD)
    return CrewChoice(lambda: thread_crew(threads), False, batch_size or _BATCH_IN_PROCESS)
