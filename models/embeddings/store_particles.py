"""Moves a store's particles by the segments that haven't yet, a segment a shard."""

from dataclasses import dataclass, replace

import pyarrow as pa

from setphrase.corpus.store.index import FIRST_WORD
from setphrase.corpus.store.manifest import Segment
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import Staging, Writer, new_name
from setphrase.models.crew import Crew, Exchange, Place, Task
from setphrase.models.embeddings.particles import Particles
from setphrase.models.embeddings.physics import Constants

_SEED = 0


@dataclass(frozen=True)
class _Job:
    snapshot: Snapshot
    staging: Staging
    segment: Segment


def _committed(snapshot: Snapshot) -> Particles:
    name = snapshot.manifest.particles
    return snapshot.parsed("particles", name, Particles.read) if name else Particles.none()


def _move(place: Place, job: _Job) -> Task[str | None]:
    index = job.snapshot.index(job.segment)
    words = pa.concat_arrays((yield place.gather(index.vocabulary[FIRST_WORD:])))
    start = _committed(job.snapshot).with_words(words, Constants(), _SEED)
    moved = yield Exchange([start.after_text(index, Constants()), *[None] * (place.shards - 1)])
    if place.shard:
        return None
    with job.staging.create("particles", name := new_name()) as sink:
        start.merged(moved).bounded().write(sink)
    return name


def move_particles(writer: Writer, crew: Crew) -> None:
    """The state and the segments that it has taken in are committed together, so none is twice."""
    while waiting := [s for s in writer.snapshot.manifest.segments if not s.embedded][: crew.size]:
        name = crew.run(_move, [_Job(writer.snapshot, writer.staging, s) for s in waiting])[0]
        manifest = writer.snapshot.manifest
        segments = [replace(s, embedded=True) if s in waiting else s for s in manifest.segments]
        writer.commit(replace(manifest, segments=segments, particles=name))


def particles_of(snapshot: Snapshot, seed: int | None = None) -> Particles:
    """The committed state, brought up to date in memory. With a seed, a new one."""
    particles = _committed(snapshot) if seed is None else Particles.none()
    for segment in snapshot.manifest.segments:
        if seed is not None or not segment.embedded:
            index = snapshot.index(segment)
            grown = particles.with_words(index.vocabulary[FIRST_WORD:], Constants(), seed or _SEED)
            particles = grown.after_text(index, Constants()).bounded()
    return particles
