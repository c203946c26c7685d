"""Lets work that is written as plain calls run on every shard at once, and share its results.

Every shard must make the same calls in the same order.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar, cast

import pyarrow as pa

from setphrase.models.crew import Crew, Exchange, Job, Place, Result, Task

Own = TypeVar("Own")


@dataclass(frozen=True)
class Peers:
    place: Place
    # Sends a message to each shard, and returns one from each.
    exchange: Callable[[Sequence[Any]], list[Any]]

    def pooled(self, own: Iterable[Own], merge: Callable[[list[Own]], Result]) -> Result:
        """The first shard merges everyone's items, in order, and all get the result."""
        shard, shards = self.place
        inbox = self.exchange([list(own), *[[]] * (shards - 1)])
        merged = None if shard else merge([item for sent in inbox for item in sent])
        return cast(Result, self.exchange([merged] * shards)[0])

    def total(self, own: Iterable[Any]) -> Any:
        """The sum of everyone's numbers or arrays."""
        return self.pooled([sum(own)], sum)

    def joined(self, own: pa.Table) -> pa.Table:
        return self.pooled([own], pa.concat_tables)

    def shuffled(self, own: pa.Table) -> pa.Table:
        """Rows that are equal in their first column end up on one shard."""
        if (shards := self.place.shards) == 1:
            return own
        from setphrase.corpus.hashing import buckets_of

        owners = buckets_of(own[0].cast(pa.string()).combine_chunks(), shards)
        return pa.concat_tables(self.exchange([own.filter(owners == k) for k in range(shards)]))

    def run(self, task: Task[Result]) -> Result:
        inbox = None
        try:
            while True:
                turn = task.send(inbox)
                inbox = self.exchange(turn.messages) if isinstance(turn, Exchange) else None
        except StopIteration as stop:
            return cast(Result, stop.value)


ALONE = Peers(Place(0, 1), list)


def together(crew: Crew, work: Callable[[Peers, Job], Result], job: Job) -> Result:
    """The first shard's result."""
    return cast(Result, crew.run(_as_task, [(work, job)] * crew.size)[0])


def _as_task(place: Place, job: tuple[Callable[[Peers, Any], Result], Any]) -> Task[Result | None]:
    """The work has a thread of its own, which waits while the task is between turns."""
    outbox: SimpleQueue[Exchange | None] = SimpleQueue()
    inbox: SimpleQueue[list[Any]] = SimpleQueue()
    outcome: Future[Result] = Future()

    def exchange(messages: Sequence[Any]) -> list[Any]:
        outbox.put(Exchange(messages))
        return inbox.get()

    def work() -> None:
        try:
            outcome.set_result(job[0](Peers(place, exchange), job[1]))
        except BaseException as error:
            outcome.set_exception(error)
        outbox.put(None)

    # A daemon, since it would wait for ever if another shard failed.
    Thread(target=work, daemon=True).start()
    while turn := outbox.get():
        inbox.put((yield turn))
    result = outcome.result()
    return None if place.shard else result
