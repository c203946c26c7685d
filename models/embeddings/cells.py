"""Sums a stream of weighted pairs of words into a sparse matrix, at eight bytes a pair."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import Bools, Floats, Ints, offsets_of
from setphrase.core.executor import ThreadExecutor
from setphrase.core.spool import Spool

# A pair is one integer: two words, then the leading bits of its weight as a 32-bit float.
MAX_TERMS, _WEIGHT_BITS = 2**18, 28
PARTITIONS = 8
# Past this, pairs wait on disk, and one partition is worked on at a time.
BYTES_IN_MEMORY = 2**29
# Under the least weight of one pair, and over what rounding leaves of pairs that cancel.
_LEAST_WEIGHT = 0.05


class Cells(NamedTuple):
    firsts: Ints
    seconds: Ints
    weights: Floats

    def where(self, chosen: Bools) -> "Cells":
        return Cells(self.firsts[chosen], self.seconds[chosen], self.weights[chosen])

    def undirected(self) -> "Cells":
        return Cells(
            np.minimum(self.firsts, self.seconds),
            np.maximum(self.firsts, self.seconds),
            self.weights,
        )


def sum_cells(blocks: Iterable[Cells]) -> list[Cells]:
    """A part for each remainder of the first word's number by `PARTITIONS`."""
    held: list[list[Callable[[], Ints]]] = [[] for _ in range(PARTITIONS)]
    with Spool(BYTES_IN_MEMORY) as spool:
        for firsts, seconds, weights in blocks:
            packed = firsts.astype(np.uint64) * np.uint64(MAX_TERMS) + seconds.astype(np.uint32)
            packed <<= _WEIGHT_BITS
            packed |= (weights.astype(np.float32).view(np.uint32) + 8) >> 32 - _WEIGHT_BITS
            owners = (firsts % PARTITIONS).astype(np.uint8)
            cuts = offsets_of(np.bincount(owners, minlength=PARTITIONS))[1:-1]
            parts = np.split(packed[owners.argsort(kind="stable")], cuts)
            for own, part in zip(held, parts, strict=True):
                own.append(spool.put(part.copy()))
        return ThreadExecutor(1 if spool.is_full else 2).map(_summed, held)


def _summed(parts: list[Callable[[], Ints]]) -> Cells:
    packed = np.concatenate([np.empty(0, np.uint64), *(part() for part in parts)])
    parts.clear()
    packed.sort()
    weights = (packed.astype(np.uint32) << 32 - _WEIGHT_BITS).view(np.float32)
    packed >>= _WEIGHT_BITS
    starts = np.flatnonzero(np.append(len(packed) > 0, packed[1:] != packed[:-1]))
    totals = np.add.reduceat(weights, starts) if len(starts) else weights
    keys = packed[starts[is_kept := totals > _LEAST_WEIGHT]]
    firsts, seconds = keys // MAX_TERMS, keys % MAX_TERMS
    return Cells(firsts.astype(np.int32), seconds.astype(np.int32), totals[is_kept])
