"""Words as particles on a plane: their state, and how it takes in text, merges and stays small."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import Floats, Ints
from setphrase.core.hashing import word_hashes
from setphrase.corpus.store.array_files import write_uncompressed
from setphrase.corpus.store.index import FIRST_WORD, Index
from setphrase.models.embeddings.physics import (
    CHAIN_SIZE,
    COUNT,
    NO_FOLLOWER,
    Constants,
    Grid,
    move,
    settle,
)
from setphrase.models.embeddings.space import Links, Space, pack_state, unpack_state

MAX_PARTICLES = 100_000
# The mean velocity under which the paper takes the system to have converged.
CONVERGED = 1.0
# New words fall anywhere in a disc that has this much area for each particle.
_AREA = 10
_RECORDED_PERIODS = 2000


@dataclass(frozen=True)
class Particles:
    """The paper's Table 1, with a row for each word. A particle's ID is its row."""

    words: pa.StringArray
    counts: Ints
    positions: Floats
    masses: Floats
    history_masses: Floats
    current_masses: Floats
    velocities: Floats
    chains: Ints
    links: Floats
    # Not by word: each stretch of text's bigrams, and the sum of their velocities.
    progress: Floats

    @classmethod
    def none(cls) -> "Particles":
        scalars = np.zeros(0, np.float32)
        return cls(
            pa.array([], pa.string()),
            np.zeros(0, np.int64),
            np.zeros((0, 2), np.float32),
            scalars,
            scalars,
            scalars,
            scalars,
            chains=np.zeros((0, CHAIN_SIZE), np.int32),
            links=np.zeros((0, CHAIN_SIZE, 2), np.float32),
            progress=np.zeros((0, 2)),
        )

    def _columns(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self)[1:-1]}

    def write(self, sink: pa.NativeFile) -> None:
        arrays = {**self._columns(), "progress": self.progress}
        write_uncompressed(sink, pack_state(self.words, arrays))

    @classmethod
    def read(cls, content: pa.Buffer) -> "Particles":
        words, arrays = unpack_state(pa.ipc.open_file(content).read_all())
        return cls(words, **arrays)

    def with_words(self, words: pa.StringArray, constants: Constants, seed: int) -> "Particles":
        """Each new word gets a place, which depends on its spelling and the seed."""
        new = pc.unique(words.filter(pc.invert(pc.is_in(words, self.words)))).sort()
        random_keys = (word_hashes(new) + np.uint64(seed)) * np.uint64(0x9E3779B97F4A7C15)
        area, angle = random_keys.view(np.uint32).reshape(-1, 2).T / 2**32
        places = np.sqrt(area * _AREA * (len(self.words) + len(new)) / np.pi) * np.exp(
            2j * np.pi * angle
        )
        starts = {
            "positions": np.column_stack([places.real, places.imag]),
            "masses": constants.base_mass,
            "chains": NO_FOLLOWER,
        }
        columns = {
            name: np.concatenate(
                [old, np.full((len(new), *old.shape[1:]), starts.get(name, 0), old.dtype)]
            )
            for name, old in self._columns().items()
        }
        grown = replace(self, words=pa.concat_arrays([self.words, new]), **columns)
        grown.settle(np.arange(len(grown.words)))
        return grown

    def settle(self, order: Ints) -> Grid:
        """Part particles that overlap; the earlier in this order keeps its place."""
        grid = Grid.empty(np.abs(self.positions).max(initial=0) + np.sqrt(len(order)) / 4 + 4)
        settle(self.positions, order, *grid)
        return grid

    def after_text(self, index: Index, constants: Constants) -> "Particles":
        """Every word of the text must have a particle."""
        ids = pc.index_in(index.vocabulary, self.words).fill_null(-1).to_numpy()[index.tokens]
        adjacent = np.flatnonzero(
            (index.tokens[:-1] >= FIRST_WORD) & (index.tokens[1:] >= FIRST_WORD)
        )
        moved = self.after_bigrams(ids[adjacent], ids[adjacent + 1], constants)
        moved.counts[:] += np.bincount(ids[ids >= 0], minlength=len(self.words))
        return moved

    def after_bigrams(self, firsts: Ints, seconds: Ints, constants: Constants) -> "Particles":
        own = replace(self, **{name: column.copy() for name, column in self._columns().items()})
        grid, progress = own.settle(np.arange(len(own.words))), []
        history, current = own.history_masses, own.current_masses
        # Periods run on from one text to the next.
        into_period = int(self.progress[:, 0].sum()) % constants.period
        for end in range(
            constants.period - into_period, len(firsts) + constants.period, constants.period
        ):
            some = slice(max(0, end - constants.period), end)
            state = own.positions, own.masses, own.velocities, own.chains, own.links
            total = move(firsts[some], seconds[some], *state, *grid, constants)
            progress.append((len(firsts[some]), total))
            np.add.at(current, seconds[some], np.float32(1))
            if end <= len(firsts):
                # Equation 1. The period then joins the history; a vanishing one would be slow.
                history += current
                history *= np.float32(0.5) * (history > 1e-6)
                np.add(history, constants.base_mass, own.masses, casting="same_kind")
                current[:] = 0
        return replace(own, progress=np.concatenate([self.progress, np.reshape(progress, (-1, 2))]))

    def merged(self, shards: Sequence["Particles"]) -> "Particles":
        """Shards that each went on from this state.

        A word goes to the mean of its places, weighted by its uses on each shard, and takes the
        rest from the shard that used it most. Heavier words keep their places in a clash.
        """
        if len(shards) == 1:
            return shards[0]
        uses = np.stack([shard.counts - self.counts for shard in shards])
        busiest = uses.argmax(axis=0), np.arange(len(self.words))
        columns = {
            name: np.stack([getattr(shard, name) for shard in shards])[busiest]
            for name in self._columns()
        }
        weights = (uses + 1e-3)[:, :, None]
        places = (weights * [shard.positions for shard in shards]).sum(0) / weights.sum(0)
        columns |= {"counts": self.counts + uses.sum(0), "positions": places.astype(np.float32)}
        since = [shard.progress[len(self.progress) :] for shard in shards]
        # The shards' first periods ran side by side, and so on.
        steps = np.zeros((max(map(len, since)), 2))
        for own in since:
            steps[: len(own)] += own
        merged = replace(self, **columns, progress=np.concatenate([self.progress, steps]))
        merged.settle(np.argsort(-merged.masses, kind="stable"))
        return merged

    def bounded(self, size: int = MAX_PARTICLES) -> "Particles":
        """Without the lightest particles beyond this many, and with a coarser record if need be."""
        step = -(-len(self.progress) // _RECORDED_PERIODS)
        if step > 1:
            bigrams = self.progress[:, 0].cumsum()
            edges = np.searchsorted(
                bigrams, np.linspace(0, bigrams[-1], _RECORDED_PERIODS // 2, False)
            )
            progress = np.add.reduceat(self.progress, np.unique(edges))
        else:
            progress = self.progress
        kept = np.sort(np.lexsort((-self.counts, -self.masses))[:size])
        # The last entry is where NO_FOLLOWER leads.
        numbers = np.full(len(self.words) + 1, NO_FOLLOWER, np.int32)
        numbers[kept] = np.arange(len(kept))
        columns = {name: column[kept] for name, column in self._columns().items()}
        columns["chains"] = numbers[columns["chains"]]
        return Particles(self.words.take(kept), **columns, progress=progress)

    def convergence(self) -> tuple[Floats, Floats]:
        """The bigrams seen by the end of each stretch of text, and its mean velocity."""
        bigrams, velocities = self.progress[self.progress[:, 0] > 0].T
        return bigrams.cumsum(), velocities / bigrams

    def space(self) -> Space:
        leaders, places = np.nonzero(self.chains != NO_FOLLOWER)
        links = Links(leaders, self.chains[leaders, places], self.links[leaders, places, COUNT])
        kinds = pa.repeat("word", len(self.words))
        return Space(self.words, kinds, self.counts, self.positions, self.masses, links)
