"""Moves a store's particles by the segments that haven't yet, a segment a rank."""

from dataclasses import replace

import pyarrow as pa

from setphrase.analysis.embeddings.particles import SEED, committed_particles
from setphrase.core.communicator import Communicator
from setphrase.core.executor import Executor
from setphrase.corpus.store.index import FIRST_WORD
from setphrase.corpus.store.manifest import Manifest, Segment
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.staging import Staging, new_name
from setphrase.corpus.store.writer import Writer
from setphrase.models.embeddings.physics import Constants


def _move(comm: Communicator, job: tuple[Snapshot, Staging, Segment]) -> str | None:
    snapshot, staging, segment = job
    index = snapshot.index(segment)
    words = pa.concat_arrays(comm.all_gather(index.vocabulary[FIRST_WORD:]))
    start = committed_particles(snapshot).with_words(words, Constants(), SEED)
    if not (moved := comm.gather(start.after_text(index, Constants()))):
        return None
    with staging.create("particles", name := new_name()) as sink:
        start.merged(moved).bounded().write(sink)
    return name


def unembedded(manifest: Manifest, *, start: bool) -> list[Segment]:
    """A store that has particles keeps them."""
    return [s for s in manifest.segments if not s.embedded] if start or manifest.particles else []


def move_particles(writer: Writer, executor: Executor, segments: list[Segment]) -> None:
    """The state and the segments that it has taken in are committed together, so none is twice."""
    while segments:
        some, segments = segments[: executor.size], segments[executor.size :]
        name = executor.run(_move, [(writer.snapshot, writer.staging, s) for s in some])[0]
        writer.update_segments([replace(s, embedded=True) for s in some], particles=name)
