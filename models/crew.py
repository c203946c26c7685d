"""Runs one task on several shards that exchange messages.

A task is a generator. It yields an `Exchange` to send one message to each shard and get one from
each, or a `Progress` to report work done. Threads and Ray actors run the same tasks.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class Exchange(NamedTuple):
    messages: Sequence[Any]


class Progress(NamedTuple):
    amount: float


class Finished(NamedTuple):
    result: Any


Turn = Exchange | Progress | Finished
Task = Generator[Exchange | Progress, Any, Result]


class Place(NamedTuple):
    """Which shard a task runs on, and how many there are."""

    shard: int
    shards: int

    def gather(self, message: Any) -> Exchange:
        """Everyone gets everyone's message."""
        return Exchange([message] * self.shards)


class Shard:
    """Holds a task between its turns."""

    _task: Task[Any]

    def start(self, task: Callable[[Place, Any], Task[Any]], place: Place, job: Any) -> Turn:
        self._task = task(place, job)
        return self.resume()

    def resume(self, *inbox: Any) -> Turn:
        try:
            return self._task.send(list(inbox) or None)
        except StopIteration as stop:
            return Finished(stop.value)


def _alone(place: Place, job: tuple[Callable[[Any], Result], Any]) -> Task[Result]:
    yield from ()
    return job[0](job[1])


class Crew(ABC):
    def __init__(self, size: int) -> None:
        self.size = size

    @abstractmethod
    def _call(self, shard: int, method: str, *arguments: Any) -> Future[Turn]:
        """Call a method of a `Shard`."""

    def _outcome(self, turn: Future[Turn]) -> Turn:
        return turn.result()

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """Work that needs no exchange, for at most a job a shard."""
        return self.run(_alone, [(work, job) for job in jobs])

    def call(self, work: Callable[[Job], Result], job: Job) -> Result:
        return self.map(work, [job])[0]

    def run(
        self,
        task: Callable[[Place, Job], Task[Result]],
        jobs: Sequence[Job],
        on_progress: Callable[[float], object] = lambda amount: None,
    ) -> list[Result]:
        """Run the task on as many shards as there are jobs. Messages are routed, never opened."""
        shards = range(len(jobs))
        running = {
            self._call(shard, "start", task, Place(shard, len(jobs)), job): shard
            for shard, job in enumerate(jobs)
        }
        outboxes: dict[int, Sequence[Any]] = {}
        results = {}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                shard, turn = running.pop(future), self._outcome(future)
                if isinstance(turn, Progress):
                    on_progress(turn.amount)
                    running[self._call(shard, "resume")] = shard
                elif isinstance(turn, Exchange):
                    outboxes[shard] = turn.messages
                else:
                    results[shard] = turn.result
            if len(outboxes) == len(jobs):
                for shard in shards:
                    inbox = [outboxes[sender][shard] for sender in shards]
                    running[self._call(shard, "resume", *inbox)] = shard
                outboxes.clear()
        return [results[shard] for shard in shards]


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Threads(Crew):
    def __init__(self, size: int, pool: ThreadPoolExecutor) -> None:
        super().__init__(size)
        self._pool = pool
        self._shards = [Shard() for _ in range(size)]

    def _call(self, shard: int, method: str, *arguments: Any) -> Future[Turn]:
        return self._pool.submit(getattr(self._shards[shard], method), *arguments)


@contextmanager
def thread_crew(size: int) -> Iterator[Crew]:
    """Shards in this process. The kernels release the GIL, so they do run side by side."""
    with ThreadPoolExecutor(size, "shard") as pool:
        yield _Threads(size, pool)
