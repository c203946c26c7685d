"""Counts a store's n-grams afresh, in time that grows only with its size.

Keeping them current costs a search of every segment at every commit. A long scan therefore leaves
them stale, and ends with this.
"""

from dataclasses import replace

from setphrase.core.communicator import Communicator
from setphrase.core.executor import Executor
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.staging import Staging, new_name
from setphrase.corpus.store.writer import Writer
from setphrase.models.counts.ngrams import count_ngrams
from setphrase.models.counts.vocabulary import Change, partition_vocabulary

# For each shard. The vocabulary is gone through in as many ranges as this takes.
_WORDS_AT_ONCE = 6_000_000


def _recount(comm: Communicator, job: tuple[Snapshot, Staging]) -> list[str]:
    (snapshot, staging), size = job, comm.world_size
    texts = [Change(snapshot.index(s), +1) for s in snapshot.manifest.segments[comm.rank :: size]]
    passes = 1 + snapshot.words // (_WORDS_AT_ONCE * size)
    whole, names = partition_vocabulary(comm, texts, passes * size), []
    for start in range(0, passes * size, size):
        part = replace(whole, bounds=whole.bounds[start : start + size + 1])
        rows = count_ngrams(comm, texts, part, snapshot.manifest.settings.ngram_floor)
        names.append(new_name())
        staging.write("ngrams", names[-1], [rows.ngrams])
    return names


def recount_ngrams(writer: Writer, executor: Executor) -> None:
    """If they are stale."""
    if writer.manifest.stale_ngrams:
        staged = executor.run(_recount, [(writer.snapshot, writer.staging)] * executor.size)
        writer.commit(
            runs=[replace(run, has_ngrams=False) for run in writer.manifest.runs],
            recounted=[name for own in staged for name in own],
            stale_ngrams=False,
        )
