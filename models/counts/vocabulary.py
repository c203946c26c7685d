"""The words of one commit, numbered alike on every shard and divided among them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import Ints
from setphrase.core.communicator import Communicator
from setphrase.core.hashing import buckets_of
from setphrase.corpus.store.index import FIRST_WORD, SEPARATORS, Index
from setphrase.corpus.store.indexing import sorted_distinct

# A word's rows grow more slowly than its frequency, since its neighbours repeat. Weighing words by
# this power keeps the shard that owns "the" from being given too little, or too much, else.
_LOAD_EXPONENT = 0.7
_FEW_SHARDS = 2


class Change(NamedTuple):
    """Text that enters (+1) or leaves (-1) the counts."""

    text: Index
    sign: int


@dataclass(frozen=True)
class Vocabulary:
    # In the order of an index's, so that sorted data stays sorted when it is renumbered.
    words: pa.StringArray
    # Shard k owns whatever begins with a word from bounds[k] up to bounds[k + 1].
    bounds: Ints
    # Each index is kept with its numbers, so that its id stays its own.
    _known: dict[int, tuple[Index, Ints]] = field(default_factory=dict)

    def ids_of(self, index: Index) -> Ints:
        """For each of the index's words its number here, or -1."""
        if id(index) not in self._known:
            ids = pc.index_in(index.vocabulary, self.words).fill_null(-1).to_numpy().copy()
            self._known[id(index)] = index, ids
        return self._known[id(index)][1]


def _merged(inbox: list[list[tuple[pa.StringArray, Any]]]) -> tuple[pa.StringArray, Any, Ints]:
    """The words, their frequencies, and the place among them of each word that was sent."""
    vocabularies, frequencies = zip(*(part for sent in inbox for part in sent), strict=True)
    words, ids = sorted_distinct(pa.concat_arrays(vocabularies))
    return words, np.bincount(ids, np.concatenate(frequencies)), ids


def share_vocabulary(comm: Communicator, changes: Sequence[Change], passes: int = 1) -> Vocabulary:
    """With several passes, the bounds are of that many ranges for each shard."""
    own = [(pa.array(SEPARATORS), np.zeros(FIRST_WORD))]
    own += [(change.text.vocabulary, np.diff(change.text.word_offsets)) for change in changes]
    if comm.world_size > _FEW_SHARDS:
        # Each word is first summed on one shard, so that no shard is sent everyone's copy of it.
        words, frequencies, _ = _merged([own])
        owners = buckets_of(words, comm.world_size)
        masks = (owners == rank for rank in range(comm.world_size))
        own = [_merged(comm.all_to_all([[(words.filter(m), frequencies[m])] for m in masks]))[:2]]
    words, frequencies, ids = _merged(inbox := comm.all_gather(own))
    known = {}
    if comm.world_size <= _FEW_SHARDS:
        start = FIRST_WORD + sum(len(part) for sent in inbox[: comm.rank] for part, _ in sent)
        for index, _ in changes:
            known[id(index)] = index, ids[start : (start := start + len(index.vocabulary))]
    load = np.cumsum(frequencies**_LOAD_EXPONENT)
    ranges = passes * comm.world_size
    inner = np.searchsorted(load, load[-1] * np.arange(1, ranges) / ranges)
    return Vocabulary(words, np.maximum([0, *inner, len(words)], FIRST_WORD), known)
