"""The executor on Ray: tasks for independent jobs, and actors for ranks that exchange messages."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from queue import SimpleQueue
from typing import Any

from setphrase.core.communicator import Communicator, Mailbox, Result
from setphrase.core.errors import SetphraseError
from setphrase.core.executor import Executor, Job, OnProgress, ignore_progress, progress_listener
from setphrase.core.paths import Location
from setphrase.workers.runtime import check_nodes, connected

_ATTEMPTS = 4
_log = logging.getLogger(__name__)


def with_progress(work: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    """Yields each amount that the work reports, and then its result in a list."""
    amounts: SimpleQueue[float | None] = SimpleQueue()
    with ThreadPoolExecutor(1, "job", progress_listener.set, (amounts.put,)) as pool:
        future = pool.submit(work, *arguments)
        future.add_done_callback(lambda _: amounts.put(None))
        while (amount := amounts.get()) is not None:
            yield amount
    yield [future.result()]


class ShardActor:
    """One thread runs a rank, and another takes in what the other actors send it."""

    def __init__(self) -> None:
        self._mailboxes: dict[int, Mailbox] = {}

    def connect(self, actors: list[Any]) -> None:
        self._actors = actors

    def deliver(self, step: int, number: int, sender: int, message: Any) -> None:
        self._mailboxes.setdefault(step, Mailbox()).put(number, sender, message)

    def run(
        self, step: int, rank: int, world_size: int, work: Any, job: Any, connection: None
    ) -> Iterator[Any]:
        """connection: the result of `connect`, which Ray therefore waits for."""
        import ray

        def send(number: int, messages: list[tuple[Sequence[int], Any]]) -> None:
            sent = []
            for ranks, message in messages:
                shared = ray.put(message) if len(ranks) > 1 else message
                sent += [self._actors[k].deliver.remote(step, number, rank, shared) for k in ranks]
            # A message that can't be delivered must fail the step, or its reader would wait on.
            ray.get(sent)

        mailbox = self._mailboxes.setdefault(step, Mailbox())
        yield from with_progress(work, Communicator(rank, world_size, mailbox, send), job)
        del self._mailboxes[step]


class _LostError(Exception):
    pass


class RayExecutor(Executor):
    """Nothing starts until it is used. By default it has a shard for each CPU that is then free.

    paths: what every node must be able to see.
    """

    is_remote = True

    def __init__(self, size: int | None, address: str | None, *paths: Location) -> None:
        self._size, self._address, self._paths = size, address, paths
        self._group: Any = None
        self._actors: list[Any] = []
        self._stack, self._steps = ExitStack(), count()

    @property
    def size(self) -> int:
        if not self._size:
            self._size = self._reserved().bundle_count
        return self._size

    def start(self) -> None:
        self._reserved()

    def _reserved(self) -> Any:
        if self._group is None:
            self._stack.enter_context(connected(self._address, self._size or 1))
            from setphrase.workers.placement import reserve

            self._group = reserve(self._size)
            check_nodes(*self._paths)
        return self._group

    def _options(self, bundle: int, cpus: int) -> dict[str, Any]:
        from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

        strategy = PlacementGroupSchedulingStrategy(self._group, bundle)
        return {"scheduling_strategy": strategy, "num_cpus": cpus}

    def _start_actors(self) -> None:
        import ray

        # Actors and tasks take turns, so the bundles' CPUs are left for the tasks to claim.
        actor: Any = ray.remote(ShardActor)
        bundles = self._group.bundle_count
        self._actors = [
            actor.options(max_concurrency=2, **self._options(rank % bundles, 0)).remote()
            for rank in range(self.size)
        ]
        everyone = ray.put(self._actors)
        self._connections = [actor.connect.remote(everyone) for actor in self._actors]

    def _stop_actors(self) -> None:
        import ray

        while self._actors:
            ray.kill(self._actors.pop())

    def _release(self) -> None:
        if self._group is not None:
            from ray.util import remove_placement_group

            self._stop_actors()
            remove_placement_group(self._group)
            self._group = None

    def __exit__(self, *error: object) -> None:
        with self._stack:
            self._release()

    def map(
        self,
        work: Callable[[Job], Result],
        jobs: Sequence[Job],
        on_progress: OnProgress = ignore_progress,
    ) -> list[Result]:
        """Ray runs a lost task again elsewhere, and the others go on."""
        results: dict[int, Result] = {}

        def attempt() -> None:
            import ray

            task = ray.remote(max_retries=_ATTEMPTS - 1, **self._options(-1, 1))(with_progress)
            running = {task.remote(work, j): k for k, j in enumerate(jobs) if k not in results}
            self._collect(running, results, on_progress, 1)

        self._retry(attempt)
        return [results[number] for number in range(len(jobs))]

    def run(
        self,
        work: Callable[[Communicator, Job], Result],
        jobs: Sequence[Job],
        on_progress: OnProgress = ignore_progress,
    ) -> list[Result]:
        """Ranks hold each other's counts, so if one is lost, new actors start the step again."""
        results: dict[int, Result] = {}

        def attempt() -> None:
            if not self._actors:
                self._start_actors()
            step = next(self._steps)
            running = {
                self._actors[k].run.remote(step, k, len(jobs), work, job, self._connections[k]): k
                for k, job in enumerate(jobs)
            }
            try:
                self._collect(running, results, on_progress, self._group.bundle_count)
            except BaseException:
                # The others are waiting for messages that will never come.
                self._stop_actors()
                raise

        self._retry(attempt)
        return [results[rank] for rank in range(len(jobs))]

    def _retry(self, attempt: Callable[[], None]) -> None:
        for number in range(1, _ATTEMPTS + 1):
            group = self._reserved()
            try:
                return attempt()
            except _LostError as error:
                reason = str(error).partition("\n")[0]
            if number < _ATTEMPTS:
                _log.warning("A Ray worker was lost, so this step starts again. %s", reason)
            if self._placed() < group.bundle_count:
                self._release()
        raise SetphraseError(
            f"A Ray worker was lost {_ATTEMPTS} times. The store is at its last commit, and the "
            f"same command will finish the job. Ray says: {reason}"
        )

    def _placed(self) -> int:
        from setphrase.workers.placement import placed_bundles

        return placed_bundles(self._group)

    def _collect(
        self, running: dict[Any, int], results: dict[int, Any], report: OnProgress, bundles: int
    ) -> None:
        """bundles: how many must still have a node for the work to be able to end."""
        import ray
        from ray.exceptions import RayError, RayTaskError

        try:
            while running:
                ready: list[Any] = ray.wait(list(running), timeout=1)[0]
                if not ready and self._placed() < bundles:
                    raise _LostError("A node has gone.")
                for stream in ready:
                    if isinstance(item := ray.get(next(stream)), list):
                        results[running.pop(stream)] = item[0]
                    else:
                        report(item)
        except RayTaskError as error:
            if isinstance(error.cause, SetphraseError | OSError):
                raise error.cause from None
            if isinstance(error.cause, RayError):
                raise _LostError(error.cause) from error
            raise
        except RayError as error:
            raise _LostError(error) from error
        finally:
            for stream in running:
                ray.cancel(stream)
