"""The words of one commit, numbered alike on every shard and divided among them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import Ints, lengths_of, offsets_of
from setphrase.core.communicator import Communicator
from setphrase.core.hashing import buckets_of
from setphrase.corpus.store.index import FIRST_WORD, SEPARATORS, Index
from setphrase.corpus.store.indexing import sorted_distinct

# A word's rows grow more slowly than its frequency, since its neighbours repeat. Weighing words by
# this power keeps the shard that owns "the" from being given too little, or too much, else.
_LOAD_EXPONENT = 0.7
_FEW_SHARDS, _SAMPLED_WORDS = 2, 64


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

    def spell(self, comm: Communicator, ids: Ints) -> pa.StringArray:
        return self.words.take(ids)


@dataclass(frozen=True, kw_only=True)
class PartitionedVocabulary(Vocabulary):
    """`words` are only this shard's range. It numbers only the indexes that it was made from."""

    # Where each shard's range begins, and the last one ends.
    offsets: Ints

    def spell(self, comm: Communicator, ids: Ints) -> pa.StringArray:
        """A collective operation."""
        distinct, places = np.unique(ids, return_inverse=True)
        asked = comm.all_to_all(np.split(distinct, np.searchsorted(distinct, self.offsets[1:-1])))
        answers = [self.words.take(own - self.offsets[comm.rank]) for own in asked]
        return pa.concat_arrays(comm.all_to_all(answers)).take(places)


def _merged(inbox: list[list[tuple[pa.StringArray, Any]]]) -> tuple[pa.StringArray, Any, Ints]:
    """The words, their frequencies, and the place among them of each word that was sent."""
    vocabularies, frequencies = zip(*(part for sent in inbox for part in sent), strict=True)
    words, ids = sorted_distinct(pa.concat_arrays(vocabularies))
    return words, np.bincount(ids, np.concatenate(frequencies)), ids


def _tallies(changes: Sequence[Change]) -> list[tuple[pa.StringArray, Any]]:
    own = [(change.text.vocabulary, np.diff(change.text.word_offsets)) for change in changes]
    return [(pa.array(SEPARATORS), np.zeros(FIRST_WORD)), *own]


def _numbered(changes: Sequence[Change], ids: Ints) -> dict[int, tuple[Index, Ints]]:
    """ids: begin with those of the words of `_tallies`."""
    bounds = FIRST_WORD + offsets_of(lengths_of([index.vocabulary for index, _ in changes]))
    return {id(c.text): (c.text, ids[bounds[n] : bounds[n + 1]]) for n, c in enumerate(changes)}


def share_vocabulary(comm: Communicator, changes: Sequence[Change]) -> Vocabulary:
    own = _tallies(changes)
    if comm.world_size > _FEW_SHARDS:
        # Each word is first summed on one shard, so that no shard is sent everyone's copy of it.
        words, frequencies, _ = _merged([own])
        owners = buckets_of(words, comm.world_size)
        masks = (owners == rank for rank in range(comm.world_size))
        own = [_merged(comm.all_to_all([[(words.filter(m), frequencies[m])] for m in masks]))[:2]]
    words, frequencies, ids = _merged(inbox := comm.all_gather(own))
    before = sum(len(part) for sent in inbox[: comm.rank] for part, _ in sent)
    known = _numbered(changes, ids[before:]) if comm.world_size <= _FEW_SHARDS else {}
    load = np.cumsum(frequencies**_LOAD_EXPONENT)
    inner = np.searchsorted(load, load[-1] * np.arange(1, comm.world_size) / comm.world_size)
    return Vocabulary(words, np.maximum([0, *inner, len(words)], FIRST_WORD), known)


def partition_vocabulary(
    comm: Communicator, changes: Sequence[Change], ranges: int
) -> PartitionedVocabulary:
    """A sample sort, after which no shard holds all the words. The bounds are of so many ranges."""
    own, frequencies, places = _merged([_tallies(changes)])
    sample = own.take(np.linspace(0, len(own) - 1, _SAMPLED_WORDS).astype(int)).to_pylist()
    splitters = comm.all_reduce(sample, lambda every: sorted(every)[_SAMPLED_WORDS::_SAMPLED_WORDS])
    cuts = [0, *(bisect_left(own, s, key=lambda word: word.as_py()) for s in splitters), len(own)]
    # A slice would be sent with all of its array.
    parts = [[(pa.concat_arrays([own[a:b]]), frequencies[a:b])] for a, b in pairwise(cuts)]
    words, frequencies, ids = _merged(inbox := comm.all_to_all(parts))
    load = np.append(0, np.cumsum(frequencies**_LOAD_EXPONENT))
    sizes, loads = np.array(comm.all_gather((len(words), load[-1]))).T
    offsets = offsets_of(sizes.astype(np.int64))
    senders = offsets_of(lengths_of([sent[0][0] for sent in inbox]))[1:-1]
    answers = comm.all_to_all(np.split((ids + offsets[comm.rank]).astype(np.int32), senders))
    wanted = loads.sum() * np.arange(1, ranges) / ranges - loads[: comm.rank].sum()
    bounds = [0, *comm.sum([np.searchsorted(load[1:], wanted)]), offsets[-1]]
    known = _numbered(changes, np.concatenate(answers)[places])
    return PartitionedVocabulary(words, np.maximum(bounds, FIRST_WORD), known, offsets=offsets)
