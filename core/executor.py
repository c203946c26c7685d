"""Runs work side by side. The same functions run on threads here, and on Ray in `workers`."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, Self, TypeVar

from setphrase.core.communicator import AbortedError, Communicator, Mailbox, Result

Job = TypeVar("Job")
# It may raise, to end the work.
OnProgress = Callable[[float], object]

# More threads than this would mostly wait for the GIL.
_MAX_THREADS = 8
progress_listener: ContextVar[OnProgress] = ContextVar("progress_listener")


def ignore_progress(amount: float) -> None:
    pass


def report_progress(amount: float) -> None:
    """From inside a job, to whoever gave the executor an `on_progress`."""
    progress_listener.get(ignore_progress)(amount)


def _reporting(listener: OnProgress, call: Callable[[], Result]) -> Result:
    progress_listener.set(listener)
    return call()


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Executor(ABC):
    """A job may be run more than once, so it only stages files, and its caller commits them."""

    is_remote = False

    @property
    @abstractmethod
    def size(self) -> int:
        """How many jobs run at once: the number of shards."""

    @abstractmethod
    def map(
        self,
        work: Callable[[Job], Result],
        jobs: Sequence[Job],
        on_progress: OnProgress = ignore_progress,
    ) -> list[Result]:
        """Any number of jobs that exchange nothing."""

    @abstractmethod
    def run(
        self,
        work: Callable[[Communicator, Job], Result],
        jobs: Sequence[Job],
        on_progress: OnProgress = ignore_progress,
    ) -> list[Result]:
        """Up to `size` jobs at once, each as one rank (single program, multiple data)."""

    def start(self) -> None:  # noqa: B027
        """Now, and not on first use. Ray's processes die with the thread that started them."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:  # noqa: B027
        pass


class ThreadExecutor(Executor):
    """The kernels release the GIL, so threads do run side by side."""

    def __init__(self, max_threads: int = _MAX_THREADS, *, size: int | None = None) -> None:
        self._size = size or min(max_threads, _MAX_THREADS, usable_cores())

    @property
    def size(self) -> int:
        return self._size

    def map(
        self,
        work: Callable[[Job], Result],
        jobs: Sequence[Job],
        on_progress: OnProgress = ignore_progress,
    ) -> list[Result]:
        return self._call_all([partial(work, job) for job in jobs], on_progress, [])

    def run(
        self,
        work: Callable[[Communicator, Job], Result],
        jobs: Sequence[Job],
        on_progress: OnProgress = ignore_progress,
    ) -> list[Result]:
        mailboxes = [Mailbox() for _ in jobs]

        def send(sender: int, number: int, messages: list[tuple[Sequence[int], Any]]) -> None:
            for ranks, message in messages:
                for rank in ranks:
                    mailboxes[rank].put(number, sender, message)

        calls = [
            partial(work, Communicator(rank, len(jobs), mailboxes[rank], partial(send, rank)), job)
            for rank, job in enumerate(jobs)
        ]
        return self._call_all(calls, on_progress, mailboxes)

    def _call_all(
        self, calls: Sequence[Callable[[], Result]], on_progress: OnProgress, boxes: list[Mailbox]
    ) -> list[Result]:
        """After a failure or Ctrl-C, the others stop at their next exchange or report."""
        is_over, one_at_a_time = threading.Event(), threading.Lock()

        def report(amount: float) -> None:
            if is_over.is_set():
                raise AbortedError
            with one_at_a_time:
                on_progress(amount)

        pool = ThreadPoolExecutor(self.size, "shard")
        try:
            futures = [pool.submit(copy_context().run, _reporting, report, call) for call in calls]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
            return [future.result() for future in futures]
        finally:
            is_over.set()
            for mailbox in boxes:
                mailbox.abort()
            pool.shutdown(cancel_futures=True)
