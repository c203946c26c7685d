"""A store's particles."""

from setphrase.corpus.store.index import FIRST_WORD
from setphrase.corpus.store.manifest import file_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.embeddings.particles import Particles
from setphrase.models.embeddings.physics import Constants

SEED = 0


def committed_particles(snapshot: Snapshot) -> Particles:
    name = snapshot.manifest.particles
    return snapshot.load(file_of("particles", name), Particles.read) if name else Particles.none()


def particles_of(snapshot: Snapshot, seed: int | None = None) -> Particles:
    """The committed state, brought up to date in memory. With a seed, a new one."""
    particles = committed_particles(snapshot) if seed is None else Particles.none()
    for segment in snapshot.manifest.segments:
        if seed is not None or not segment.embedded:
            index = snapshot.index(segment)
            grown = particles.with_words(index.vocabulary[FIRST_WORD:], Constants(), seed or SEED)
            particles = grown.after_text(index, Constants()).bounded()
    return particles
