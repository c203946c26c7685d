"""A crew of Ray actors. Messages go from actor to actor through the object store."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from setphrase.corpus.errors import SetphraseError
from setphrase.models.crew import Crew, Exchange, Job, Place, Result, Shard, Task, Turn
from setphrase.workers.runtime import cluster_resource, connected

_ATTEMPTS = 4
_RELEASE_SECONDS = 5
_log = logging.getLogger(__name__)


class ShardActor(Shard):
    _kept: Any = None

    def start(self, task: Callable[[Place, Any], Task[Any]], place: Place, job: Any) -> Turn:
        self._shard = place.shard
        return super().start(task, place, job)

    def resume(self, *inbox: Any) -> Turn:
        """The driver gets references to the messages, and passes those on. Its own stays here."""
        import ray

        own = self._shard
        turn = super().resume(*(self._kept if at == own else m for at, m in enumerate(inbox)))
        if not isinstance(turn, Exchange):
            self._kept = None
            return turn
        messages = list(turn.messages)
        self._kept, messages[own] = messages[own], None
        distinct = {id(message): message for message in messages if message is not None}
        references = {key: ray.put(message) for key, message in distinct.items()}
        return Exchange([references.get(id(message)) for message in messages])


class _LostError(Exception):
    pass


def _busy_cpus() -> float:
    import ray

    return round(float(cluster_resource("CPU") - ray.available_resources().get("CPU", 0)), 2)


class _Actors(Crew):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._actors: list[Any] = []
        self._others_cpus = _busy_cpus()
        self._hire(share=1)

    def _hire(self, share: float) -> None:
        """Shards wait for each other, so all must run at once, even on fewer CPUs."""
        import ray

        cpus = cluster_resource("CPU")
        share = share if self.size <= cpus else max(1, int(100 * cpus / self.size)) / 200
        actor = ray.remote(ShardActor).options(num_cpus=share, scheduling_strategy="SPREAD")
        self._actors = [actor.remote() for _ in range(self.size)]

    def dismiss(self) -> None:
        import ray

        for actor in self._actors:
            ray.kill(actor)

    def _replace(self) -> None:
        self.dismiss()
        # Hired sooner, they would all crowd onto whichever node was free first.
        deadline = time.monotonic() + _RELEASE_SECONDS
        while _busy_cpus() > self._others_cpus and time.monotonic() < deadline:
            time.sleep(0.1)
        # Ray may still be counting the CPUs of a node that has gone.
        self._hire(share=0.25)

    def _call(self, shard: int, method: str, *arguments: Any) -> Future[Turn]:
        future: Future[Turn] = getattr(self._actors[shard], method).remote(*arguments).future()
        return future

    def _outcome(self, turn: Future[Turn]) -> Turn:
        from ray.exceptions import RayError, RayTaskError

        try:
            return turn.result()
        except RayTaskError as error:
            if isinstance(error.cause, SetphraseError | OSError):
                raise error.cause from None
            if isinstance(error.cause, RayError):
                raise _LostError(error.cause) from error
            raise
        except RayError as error:
            raise _LostError(error) from error

    def run(
        self,
        task: Callable[[Place, Job], Task[Result]],
        jobs: Sequence[Job],
        on_progress: Callable[[float], object] = lambda amount: None,
    ) -> list[Result]:
        """If an actor or its node is lost, new actors start the task again.

        That is safe because a task changes nothing: it stages files under new names.
        """
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return super().run(task, jobs, on_progress)
            except _LostError as error:
                reason = str(error).partition("\n")[0]
            if attempt < _ATTEMPTS:
                _log.warning("A Ray worker was lost, so this step starts again. %s", reason)
                self._replace()
        raise SetphraseError(
            f"A Ray worker was lost {_ATTEMPTS} times. The store is at its last commit, and the "
            f"same command will finish the job. Ray says: {reason}"
        )


@contextmanager
def actor_crew(size: int | None, address: str | None) -> Iterator[Crew]:
    """By default, an actor for each CPU of the cluster."""
    with connected(address, size or 1):
        crew = _Actors(size or max(1, cluster_resource("CPU")))
        try:
            yield crew
        finally:
            crew.dismiss()
