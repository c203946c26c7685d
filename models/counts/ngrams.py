"""Exact counts of words and frequent n-grams, kept up to date as text is added and removed.

N-grams grow a word at a time. At each length, shards send what the changed text holds to each
n-gram's owner. The owner asks how often the unchanged text holds those same n-grams, and only
then decides which are frequent. So nothing is pruned before it is merged, an n-gram that turns
frequent gets its full count, and unchanged text is searched but never read through.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.corpus.arrays import Ints, read_only
from setphrase.corpus.compiled import kernel
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS
from setphrase.corpus.store.schemas import SCHEMAS
from setphrase.models.counts.frontier import WORD_MASK, Frontier
from setphrase.models.counts.vocabulary import Change, Vocabulary
from setphrase.models.crew import Exchange, Place, Task


class NgramChanges(NamedTuple):
    words: pa.Table
    ngrams: pa.Table


def count_ngrams(
    place: Place,
    changes: Sequence[Change],
    unchanged: Sequence[Index],
    vocabulary: Vocabulary,
    floor: int,
    longest: int = MAX_PHRASE_WORDS,
) -> Task[NgramChanges]:
    """The changes to the rows that this shard owns."""
    growing = [(Frontier(change.text, vocabulary), change.sign) for change in changes]
    searched = [Frontier(index, vocabulary) for index in unchanged]
    anyone_searches = any((yield place.gather(bool(searched))))
    owners = range(place.shards)
    prefixes = None
    tables = []
    for length in range(1, longest + 1):
        row_floor = 1 if length == 1 else floor
        inbox = yield Exchange([[(f.expand(k), sign) for f, sign in growing] for k in owners])
        changed = [tally for sent in inbox for tally in sent]
        keys = _union([tally.keys for tally, _ in changed])
        # For each key, its occurrences and documents before the change and after it.
        totals = np.zeros((len(keys), 2, 2), np.int64)
        for tally, sign in changed:
            _add(keys, totals, read_only(tally.keys), read_only(tally.amounts), sign < 0, sign > 0)
        if anyone_searches:
            wanted = yield place.gather(keys)
            inbox = yield Exchange(
                [[f.probe(k, wanted[k], row_floor) for f in searched] for k in owners]
            )
            for sent in inbox:
                for tally in sent:
                    _add(keys, totals, read_only(tally.keys), read_only(tally.amounts), True, True)

        peaks = np.maximum(totals[:, 0, 0], totals[:, 1, 0])
        rows = np.flatnonzero(peaks >= row_floor)
        phrases = _spell(keys[rows], prefixes, vocabulary)
        tables.append(_differences(phrases, length, totals[rows], row_floor))
        survives = peaks[rows] >= floor
        prefixes = phrases.filter(survives)
        survivors = yield place.gather(keys[rows][survives])
        if not any(map(len, survivors)):
            break
        for frontier in [frontier for frontier, _ in growing] + searched:
            frontier.advance(survivors)
    words = tables[0].drop_columns("n").rename_columns(SCHEMAS["words"].names)
    return NgramChanges(words, pa.concat_tables([SCHEMAS["ngrams"].empty_table(), *tables[1:]]))


def _spell(keys: Ints, prefixes: pa.StringArray | None, vocabulary: Vocabulary) -> pa.StringArray:
    words = vocabulary.words.take(keys & WORD_MASK)
    if prefixes is None:
        return words
    return pc.binary_join_element_wise(prefixes.take(keys >> 32), words, " ")


def _differences(phrases: pa.StringArray, length: int, totals: Ints, floor: int) -> pa.Table:
    """What the stored rows must gain. Below the floor an n-gram has no row, which is a row of 0."""
    stored = totals * (totals[:, :, :1] >= floor)
    counts, documents = np.ascontiguousarray((stored[:, 1] - stored[:, 0]).T)
    lengths = np.full(len(phrases), length, np.int8)
    table = pa.table([phrases, lengths, counts, documents], schema=SCHEMAS["ngrams"])
    return table.filter((counts != 0) | (documents != 0))


def _union(parts: list[Ints]) -> Ints:
    # Merging the two oldest each time makes a balanced tree.
    queue = [*parts] or [np.empty(0, np.int64)]
    while len(queue) > 1:
        left, right = read_only(queue.pop(0)), read_only(queue.pop(0))
        queue.append(_merge(left, right, np.empty(len(left) + len(right), np.int64)))
    return read_only(queue[0])


@kernel
def _merge(left: Ints, right: Ints, merged: Ints) -> Ints:
    i = j = size = 0
    while i < len(left) and j < len(right):
        a, b = left[np.uint64(i)], right[np.uint64(j)]
        merged[np.uint64(size)] = min(a, b)
        i += a <= b
        j += b <= a
        size += 1
    for rest in (left[i:], right[j:]):
        for key in rest:
            merged[size] = key
            size += 1
    return merged[:size]


@kernel
def _add(
    keys: Ints, totals: Ints, some_keys: Ints, amounts: Ints, to_before: bool, to_after: bool
) -> None:
    at = 0
    for entry in range(len(some_keys)):
        while keys[at] != some_keys[entry]:
            at += 1
        for amount in range(2):
            totals[at, 0, amount] += to_before * amounts[entry, amount]
            totals[at, 1, amount] += to_after * amounts[entry, amount]
