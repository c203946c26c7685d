"""64-bit hashes of words and of runs of words, the same in every segment and process."""

import numpy as np
import pyarrow as pa

from setphrase.core.arrays import Ints, read_only, utf8_of
from setphrase.core.compiled import LOOKAHEAD, kernel, prefetch

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BYTES = np.arange(1, 257, dtype=np.uint64)


def word_hashes(words: pa.StringArray) -> Ints:
    utf8, bounds = utf8_of(words)
    return hash_runs(_BYTES, utf8.astype(np.int32), bounds[:-1], bounds[1:])


def buckets_of(words: pa.StringArray, buckets: int) -> Ints:
    return (word_hashes(words) % np.uint64(buckets)).astype(np.int64)


def hash_runs(hashes: Ints, ids: Ints, starts: Ints, ends: Ints) -> Ints:
    """A hash of `hashes[ids[start:end]]` for each start and end."""
    return _hash_runs(hashes, read_only(ids), starts.astype(np.int64), ends.astype(np.int64))


@kernel
def _hash_runs(hashes: Ints, ids: Ints, starts: Ints, ends: Ints) -> Ints:
    found = np.empty(len(starts), np.uint64)
    for run in range(len(starts)):
        prefetch(ids, starts[min(run + LOOKAHEAD, len(starts) - 1)])
        state = _MULTIPLIER
        for at in range(starts[run], ends[run]):
            state = (state ^ hashes[np.uint32(ids[np.uint64(at)])]) * _MULTIPLIER
            state ^= state >> np.uint64(29)
        found[run] = state
    return found
