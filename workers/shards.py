"""A crew of Ray actors. Messages go from actor to actor through the object store."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from setphrase.corpus.errors import SetphraseError
from setphrase.models.crew import Crew, Exchange, Shard, Turn
from setphrase.workers.runtime import cluster_resource, connected


class ShardActor(Shard):
    def resume(self, *inbox: Any) -> Turn:
        """The driver gets references to the messages, and passes those on."""
        import ray

        turn = super().resume(*inbox)
        if not isinstance(turn, Exchange):
            return turn
        distinct = {id(message): message for message in turn.messages}
        references = {key: ray.put(message) for key, message in distinct.items()}
        return Exchange([references[id(message)] for message in turn.messages])


class _Actors(Crew):
    def __init__(self, actors: list[Any]) -> None:
        super().__init__(len(actors))
        self._actors = actors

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
            raise
        except RayError as error:
            raise SetphraseError(
                "A Ray worker was lost. The store is at its last commit, and the same command "
                f"will finish the job. Ray says: {error}"
            ) from error


@contextmanager
def actor_crew(size: int | None, address: str | None) -> Iterator[Crew]:
    """By default, an actor for each CPU of the cluster."""
    with connected(address, size or 1):
        import ray

        cpus = cluster_resource("CPU")
        size = size or max(1, cpus)
        # Shards wait for each other, so all must run at once, even on fewer CPUs.
        share = 1 if size <= cpus else int(100 * cpus / size) / 200
        actor = ray.remote(ShardActor).options(num_cpus=share, scheduling_strategy="SPREAD")
        actors: list[Any] = [actor.remote() for _ in range(size)]
        try:
            yield _Actors(actors)
        finally:
            for handle in actors:
                ray.kill(handle)
