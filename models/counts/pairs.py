"""Directed co-occurrence within a window: counted by shard, then summed by each word's owner."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from setphrase.core.arrays import Ints, offsets_of, owners_of
from setphrase.core.communicator import Communicator
from setphrase.core.compiled import LOOKAHEAD, kernel, prefetch
from setphrase.corpus.store.index import FIRST_WORD, PUNCTUATION, SENTENCE_END
from setphrase.corpus.store.manifest import WEIGHT_SCALE
from setphrase.corpus.store.schemas import SCHEMAS
from setphrase.models.counts.vocabulary import Change, Vocabulary

_BLOCK_ROWS = 2**20


class Rows(NamedTuple):
    """A sparse matrix with a row for each of a range of first words."""

    offsets: Ints
    seconds: Ints
    counts: Ints
    weights: Ints

    def between(self, first: int, last: int) -> "Rows":
        start, end = self.offsets[first], self.offsets[last]
        return Rows(self.offsets[first : last + 1] - start, *(a[start:end] for a in self[1:]))


def count_pairs(
    comm: Communicator, changes: Sequence[Change], vocabulary: Vocabulary, window: int
) -> Iterator[pa.Table]:
    """The changes to the pairs that this shard owns, a block at a time."""
    counted = [_count(change, vocabulary, window) for change in changes]
    bounds = vocabulary.bounds
    inbox = comm.all_to_all(
        [[rows.between(*bounds[k : k + 2]) for rows in counted] for k in range(comm.world_size)]
    )
    owned = vocabulary.words[bounds[comm.rank] : bounds[comm.rank + 1]]
    return _sum([rows for sent in inbox for rows in sent], owned, vocabulary.words)


def _count(change: Change, vocabulary: Vocabulary, window: int) -> Rows:
    index, ids = change.text, vocabulary.ids_of(change.text)
    most = int(np.minimum(np.diff(index.word_offsets) * window, len(ids)).sum()) + 1
    columns = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int64)
    sizes = np.zeros(len(vocabulary.words), np.int64)
    sizes[ids] = _count_rows(
        index.tokens, index.suffixes, index.word_offsets, ids, window, change.sign, *columns
    )
    offsets = offsets_of(sizes)
    return Rows(offsets, *(column[: offsets[-1]] for column in columns))


@kernel
def _count_rows(
    tokens: Ints,
    suffixes: Ints,
    word_offsets: Ints,
    ids: Ints,
    window: int,
    sign: int,
    seconds: Ints,
    counts: Ints,
    weights: Ints,
) -> Ints:
    """One word's row at a time, summed in a dense scratch row that stays in the cache."""
    scratch = np.zeros((len(ids), 2), np.int64)
    sizes = np.zeros(len(ids), np.int64)
    weight_at = np.zeros(window + 1, np.int64)
    for distance in range(window):
        weight_at[distance] = WEIGHT_SCALE // (distance + 1)
    size = 0
    for word in range(len(ids)):
        row_start = size
        # For a frequent word it is cheaper to search the whole row afterwards than to keep a list.
        is_dense = (word_offsets[word + 1] - word_offsets[word]) * window > len(ids) // 2
        for suffix in range(word_offsets[word], word_offsets[word + 1]):
            later = suffixes[np.uint64(min(suffix + LOOKAHEAD, len(suffixes) - 1))]
            prefetch(tokens, later + 1)
            prefetch(tokens, later + window)
            position, distance = np.uint64(suffixes[suffix]), 0
            while distance < window:
                position += np.uint64(1)
                second = np.uint32(tokens[position])
                if second == SENTENCE_END:
                    break
                is_word = second != PUNCTUATION
                if not is_dense:
                    # Without a branch: whether a word is new to the row can't be predicted.
                    seconds[np.uint64(size)] = second
                    size += is_word & (scratch[second, 0] == 0)
                scratch[second, 0] += 1
                scratch[second, 1] += weight_at[np.uint64(distance)]
                distance += is_word
        for other in range(FIRST_WORD, len(ids) if is_dense else 0):
            seconds[np.uint64(size)] = other
            size += scratch[other, 0] != 0
        for entry in range(row_start, size):
            second = np.uint32(seconds[entry])
            seconds[entry] = ids[second]
            counts[entry], weights[entry] = sign * scratch[second, 0], sign * scratch[second, 1]
            scratch[second, 0] = scratch[second, 1] = 0
        sizes[word] = size - row_start
    return sizes


def _sum(parts: list[Rows], owned: pa.StringArray, words: pa.StringArray) -> Iterator[pa.Table]:
    if not parts:
        return
    totals = np.sum([part.offsets for part in parts], axis=0)
    cuts = np.searchsorted(totals, np.arange(0, totals[-1], _BLOCK_ROWS), "right") - 1
    edges = np.unique([*cuts, len(owned)]).tolist()
    for first, last in itertools.pairwise(edges):
        blocks = [part.between(first, last) for part in parts]
        bases = offsets_of(np.array([block.offsets[-1] for block in blocks]))
        offsets = np.stack([block.offsets + bases[k] for k, block in enumerate(blocks)], axis=1)
        entries = Rows(offsets, *(np.concatenate([b[k] for b in blocks]) for k in (1, 2, 3)))
        counts, weights = np.empty((2, bases[-1]), np.int64)
        seconds = np.empty(bases[-1] + 1, np.int32)
        row_offsets = _sum_rows(*entries, len(words), seconds, counts, weights)
        seconds, counts, weights = (part[: row_offsets[-1]] for part in (seconds, counts, weights))
        yield pa.table(
            [
                pa.DictionaryArray.from_arrays(
                    owners_of(row_offsets), owned[first:last], safe=False
                ),
                pa.DictionaryArray.from_arrays(seconds, words, safe=False),
                counts,
                weights,
            ],
            schema=SCHEMAS["pairs"],
        )


@kernel
def _sum_rows(
    offsets: Ints,
    seconds: Ints,
    counts: Ints,
    weights: Ints,
    words: int,
    summed_seconds: Ints,
    summed_counts: Ints,
    summed_weights: Ints,
) -> Ints:
    """offsets: (rows + 1, parts). Pairs whose changes cancel are left out."""
    scratch = np.zeros((words, 2), np.int64)
    last_row = np.full(words, -1, np.int32)
    row_offsets = np.zeros(len(offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        touched = size
        for part in range(offsets.shape[1]):
            for entry in range(offsets[row, part], offsets[row + 1, part]):
                second = np.uint32(seconds[entry])
                summed_seconds[np.uint64(touched)] = second
                touched += last_row[second] != row
                last_row[second] = row
                scratch[second, 0] += counts[entry]
                scratch[second, 1] += weights[entry]
        for entry in range(size, touched):
            second = np.uint32(summed_seconds[entry])
            count, weight = scratch[second, 0], scratch[second, 1]
            summed_seconds[size], summed_counts[size], summed_weights[size] = second, count, weight
            size += count != 0 or weight != 0
            scratch[second, 0] = scratch[second, 1] = 0
        row_offsets[row + 1] = size
    return row_offsets
