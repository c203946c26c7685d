"""Collective operations among the ranks of one piece of sharded work, as in MPI.

Every rank must make the same calls in the same order.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, TypeVar, cast

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")
# Takes a round's number, and each message with the ranks that it is for.
Send = Callable[[int, list[tuple[Sequence[int], Any]]], None]


class AbortedError(Exception):
    """Another rank has failed, or the work is no longer wanted."""


class Mailbox:
    """One rank's messages, by round and sender. Any thread may add to it."""

    def __init__(self) -> None:
        self._rounds: dict[int, dict[int, Any]] = defaultdict(dict)
        self._changed, self._is_aborted, self._awaited = threading.Condition(), False, 0

    def put(self, number: int, sender: int, message: Any) -> None:
        with self._changed:
            self._rounds[number][sender] = message
            if len(self._rounds[number]) >= self._awaited:
                self._changed.notify()

    def take(self, number: int, senders: int) -> list[Any]:
        with self._changed:
            self._awaited = senders
            self._changed.wait_for(lambda: self._is_aborted or len(self._rounds[number]) == senders)
            if self._is_aborted:
                raise AbortedError
            messages = self._rounds.pop(number)
        return [messages[sender] for sender in sorted(messages)]

    def abort(self) -> None:
        with self._changed:
            self._is_aborted = True
            self._changed.notify()


class Communicator:
    """Messages go straight from rank to rank. With no arguments, a rank on its own."""

    def __init__(
        self,
        rank: int = 0,
        world_size: int = 1,
        mailbox: Mailbox | None = None,
        send: Send = lambda number, messages: None,
    ) -> None:
        self.rank, self.world_size = rank, world_size
        self._mailbox, self._send, self._rounds = mailbox or Mailbox(), send, count()

    def _exchange(self, messages: list[tuple[Sequence[int], Any]], senders: int) -> list[Any]:
        number, outgoing = next(self._rounds), []
        for ranks, message in messages:
            if self.rank in ranks:
                self._mailbox.put(number, self.rank, message)
            if others := [rank for rank in ranks if rank != self.rank]:
                outgoing.append((others, message))
        self._send(number, [*outgoing])
        return self._mailbox.take(number, senders)

    def all_to_all(self, messages: Sequence[Item]) -> list[Item]:
        """Sends one message to each rank, and returns one from each."""
        return self._exchange([([rank], m) for rank, m in enumerate(messages)], self.world_size)

    def all_gather(self, message: Item) -> list[Item]:
        return self._exchange([(range(self.world_size), message)], self.world_size)

    def gather(self, message: Item) -> list[Item]:
        """Rank 0 gets everyone's message, and the others get none."""
        return self._exchange([([0], message)], 0 if self.rank else self.world_size)

    def all_reduce(self, own: Iterable[Item], reduce: Callable[[list[Item]], Result]) -> Result:
        """Rank 0 reduces everyone's items, in order, and all get the result."""
        items = [item for sent in self.gather(list(own)) for item in sent]
        messages: Any = [] if self.rank else [(range(self.world_size), reduce(items))]
        return cast(Result, self._exchange(messages, 1)[0])

    def sum(self, own: Iterable[Any]) -> Any:
        """Of everyone's numbers or arrays."""
        return self.all_reduce([sum(own)], sum)

    def concatenate(self, own: pa.Table) -> pa.Table:
        return self.all_reduce([own], pa.concat_tables)

    def shuffle(self, own: pa.Table) -> pa.Table:
        """Rows that are equal in their first column end up on one rank."""
        if self.world_size == 1:
            return own
        from setphrase.core.hashing import buckets_of

        owners = buckets_of(own[0].cast(pa.string()).combine_chunks(), self.world_size)
        parts = [own.filter(owners == rank) for rank in range(self.world_size)]
        return pa.concat_tables(self.all_to_all(parts))
