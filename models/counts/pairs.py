"""Directed co-occurrence within a window. A pair belongs to the shard that owns its first word.

A few shards send each other their tokens, and each counts the pairs that it owns. Among many that
would cost too much, so each counts its own text and sends the sums to their owners.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from setphrase.core.arrays import Ints, lengths_of, offsets_of, owners_of
from setphrase.core.communicator import Communicator
from setphrase.core.compiled import LOOKAHEAD, kernel, prefetch
from setphrase.corpus.store.index import FIRST_WORD, PUNCTUATION, SENTENCE_END
from setphrase.corpus.store.manifest import WEIGHT_SCALE
from setphrase.corpus.store.schemas import SCHEMAS
from setphrase.models.counts.vocabulary import Change, Vocabulary

_BLOCK_ROWS, _FEW_SHARDS = 2**22, 8


class Rows(NamedTuple):
    """A sparse matrix with a row for each of a range of first words."""

    offsets: Ints
    seconds: Ints
    counts: Ints
    weights: Ints

    def between(self, first: int, last: int) -> "Rows":
        start, end = self.offsets[first], self.offsets[last]
        return Rows(self.offsets[first : last + 1] - start, *(a[start:end] for a in self[1:]))


class _Text(NamedTuple):
    """Tokens in the shared vocabulary's numbers, and where each of a range of words occurs."""

    tokens: Ints
    offsets: Ints
    positions: Ints
    sign: int

    @classmethod
    def of(cls, change: Change, vocabulary: Vocabulary) -> "_Text":
        index, ids = change.text, vocabulary.ids_of(change.text)
        counts = np.zeros(len(vocabulary.words), np.int64)
        counts[ids] = np.diff(index.word_offsets)
        return cls(ids.take(index.tokens), offsets_of(counts), index.suffixes, change.sign)

    def between(self, first: int, last: int) -> "_Text":
        start, end = self.offsets[first], self.offsets[last]
        offsets = self.offsets[first : last + 1] - start
        return self._replace(offsets=offsets, positions=self.positions[start:end])


def count_pairs(
    comm: Communicator, changes: Sequence[Change], vocabulary: Vocabulary, window: int
) -> Iterator[pa.Table]:
    """The changes to the pairs that this shard owns, a block at a time."""
    texts, size = [_Text.of(change, vocabulary) for change in changes], len(vocabulary.words)
    ranges = list(pairwise(vocabulary.bounds.tolist()))
    if comm.world_size <= _FEW_SHARDS:
        inbox = comm.all_to_all([[text.between(*own) for text in texts] for own in ranges])
        parts = _count([text for sent in inbox for text in sent], size, window)
    else:
        counted = _count(texts, size, window)
        sums = comm.all_to_all([[rows.between(*own) for rows in counted] for own in ranges])
        parts = [rows for sent in sums for rows in sent]
    return _tables(parts, vocabulary.words[slice(*ranges[comm.rank])], vocabulary.words)


def _count(texts: list[_Text], words: int, window: int) -> list[Rows]:
    """For the text that enters, and for the text that leaves."""
    parts = []
    for sign in {text.sign for text in texts}:
        tokens, offsets, positions, _ = zip(*(t for t in texts if t.sign == sign), strict=True)
        bounds = np.stack(offsets, axis=1) + offsets_of(lengths_of(positions))[:-1]
        most = int(np.minimum(np.diff(sum(offsets)) * window, words).sum()) + 1
        columns = np.empty(most, np.int32), np.empty(most, np.int64), np.empty(most, np.int64)
        joined = np.concatenate(tokens), offsets_of(lengths_of(tokens)), np.concatenate(positions)
        row_offsets = _count_rows(*joined, bounds, words, window, sign, *columns)
        parts.append(Rows(row_offsets, *(column[: row_offsets[-1]] for column in columns)))
    return parts


@kernel
def _count_rows(
    tokens: Ints,
    bases: Ints,
    positions: Ints,
    bounds: Ints,
    words: int,
    window: int,
    sign: int,
    seconds: Ints,
    counts: Ints,
    weights: Ints,
) -> Ints:
    """One word's row at a time, summed in a dense scratch row that stays in the cache.

    bases: where each text's tokens begin. bounds: into the positions, (rows + 1, texts).
    """
    scratch = np.zeros((words, 2), np.int64)
    row_offsets = np.zeros(len(bounds), np.int64)
    weight_at = np.zeros(window + 1, np.int64)
    for distance in range(window):
        weight_at[distance] = WEIGHT_SCALE // (distance + 1)
    size = 0
    for row in range(len(bounds) - 1):
        uses = 0
        for text in range(bounds.shape[1]):
            uses += bounds[row + 1, text] - bounds[row, text]
        # For a frequent word it is cheaper to search the whole row afterwards than to keep a list.
        is_dense = uses * window > words // 2
        for text in range(bounds.shape[1]):
            base = bases[text]
            for use in range(bounds[row, text], bounds[row + 1, text]):
                later = base + positions[np.uint64(min(use + LOOKAHEAD, len(positions) - 1))]
                prefetch(tokens, later + 1)
                prefetch(tokens, later + window)
                position, distance = np.uint64(base + positions[use]), 0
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
        for other in range(FIRST_WORD, words if is_dense else 0):
            seconds[np.uint64(size)] = other
            size += scratch[other, 0] != 0
        for entry in range(row_offsets[row], size):
            second = np.uint32(seconds[entry])
            counts[entry], weights[entry] = sign * scratch[second, 0], sign * scratch[second, 1]
            scratch[second, 0] = scratch[second, 1] = 0
        row_offsets[row + 1] = size
    return row_offsets


def _tables(parts: list[Rows], owned: pa.StringArray, words: pa.StringArray) -> Iterator[pa.Table]:
    if not parts:
        return
    totals = np.sum([part.offsets for part in parts], axis=0)
    cuts = np.searchsorted(totals, np.arange(0, totals[-1], _BLOCK_ROWS), "right") - 1
    for first, last in pairwise(sorted({*cuts.tolist(), len(owned)})):
        rows = _sum([part.between(first, last) for part in parts], len(words))
        firsts = owners_of(rows.offsets)
        columns = [
            pa.DictionaryArray.from_arrays(firsts, owned[first:last], safe=False),
            pa.DictionaryArray.from_arrays(rows.seconds, words, safe=False),
        ]
        yield pa.table([*columns, rows.counts, rows.weights], schema=SCHEMAS["pairs"])


def _sum(parts: list[Rows], words: int) -> Rows:
    if len(parts) == 1:
        return parts[0]
    offsets, *entries = zip(*parts, strict=True)
    bases = offsets_of(lengths_of(entries[0]))
    sums = [np.empty(bases[-1] + 1, dtype) for dtype in (np.int32, np.int64, np.int64)]
    bounds = np.stack(offsets, axis=1) + bases[:-1]
    seconds, counts, weights = map(np.concatenate, entries)
    row_offsets = _sum_rows(bounds, seconds, counts, weights, words, *sums)
    return Rows(row_offsets, *(column[: row_offsets[-1]] for column in sums))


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
