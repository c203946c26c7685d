"""Exact counts of words and frequent n-grams, kept up to date as text is added and removed.

This is Apriori (Agrawal and Srikant 1994): n-grams grow a word at a time, from frequent prefixes.
At each length, ranks send what the changed text holds to each n-gram's owner. The owner asks how
often the unchanged text holds those same n-grams, and only then decides which are frequent. So
nothing is pruned before it is merged, an n-gram that turns frequent gets its full count, and
unchanged text is searched but never read through. A length takes two exchanges.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import Ints, offsets_of, read_only
from setphrase.core.communicator import Communicator
from setphrase.core.compiled import kernel
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS
from setphrase.corpus.store.schemas import SCHEMAS
from setphrase.models.counts.frontier import WORD_MASK, Frontier, Tally
from setphrase.models.counts.vocabulary import Change, Vocabulary, share_vocabulary


class NgramChanges(NamedTuple):
    words: pa.Table
    ngrams: pa.Table


def count_ngrams(
    comm: Communicator,
    changes: Sequence[Change],
    vocabulary: Vocabulary,
    floor: int,
    longest: int = MAX_PHRASE_WORDS,
    unchanged: Sequence[Index] | None = None,
) -> NgramChanges:
    """The changes to the rows that this rank owns.

    unchanged: this rank's part of the rest of the text; None on every rank if there is no rest.
    """
    growing = [(Frontier(change.text, vocabulary), change.sign) for change in changes]
    searched = [Frontier(index, vocabulary) for index in unchanged or ()]
    owners, is_searching = range(comm.world_size), unchanged is not None

    def extensions(owner: int) -> list[tuple[Tally, int]]:
        return [(frontier.expand(owner), sign) for frontier, sign in growing]

    # From each rank: what it found for the last length, and its tallies for this one.
    inbox: list[tuple[list[Tally], list[tuple[Tally, int]]]]
    inbox = comm.all_to_all([([], extensions(owner)) for owner in owners])
    # Of the last length's candidates, which are this length's prefixes.
    is_frequent, prefix_rows, prefixes = np.ones(1, bool), np.zeros(1, int), None
    tables = []
    for length in range(1, longest + 1):
        row_floor, is_last = 1 if length == 1 else floor, length == longest
        keys, totals = _summed([tally for _, sent in inbox for tally in sent])
        # Without a search the totals are final, and only what gets a row need go on.
        chosen = np.flatnonzero(
            is_frequent[keys >> 32] if is_searching else _peaks(totals) >= row_floor
        )
        keys, totals = read_only(keys[chosen]), totals.take(chosen, axis=0)
        if is_searching or not is_last:
            candidates = comm.all_gather(keys)
            is_last = is_last or not any(map(len, candidates))
            found = [[f.probe(k, candidates[k], row_floor) for f in searched] for k in owners]
            for frontier in [] if is_last else [frontier for frontier, _ in growing] + searched:
                frontier.advance(candidates)
            # The next length's tallies go with these, before it is known which will be needed.
            inbox = comm.all_to_all([(found[k], [] if is_last else extensions(k)) for k in owners])
            for tally in (tally for sent, _ in inbox for tally in sent):
                _add(keys, totals, read_only(tally.keys), read_only(tally.amounts), True, True)
        peaks = _peaks(totals)
        rows = np.flatnonzero(peaks >= row_floor)
        phrases = vocabulary.spell(comm, keys[rows] & WORD_MASK)
        if prefixes is not None:
            starts = prefixes.take(prefix_rows[keys[rows] >> 32])
            phrases = pc.binary_join_element_wise(starts, phrases, " ")
        tables.append(_differences(phrases, length, totals[rows], row_floor))
        is_frequent, prefix_rows, prefixes = peaks >= floor, offsets_of(peaks >= row_floor), phrases
        if is_last:
            break
    words = tables[0].drop_columns("n").rename_columns(SCHEMAS["words"].names)
    return NgramChanges(words, pa.concat_tables([SCHEMAS["ngrams"].empty_table(), *tables[1:]]))


def mine_ngrams(comm: Communicator, indexes: list[Index], min_count: int) -> pa.Table:
    """This rank's n-grams of whole indexes, for a floor below that of a store's rows."""
    changes = [Change(index, +1) for index in indexes]
    return count_ngrams(comm, changes, share_vocabulary(comm, changes), min_count).ngrams


def _summed(tallies: list[tuple[Tally, int]]) -> tuple[Ints, Ints]:
    """The keys, and for each its occurrences and documents before the change and after it."""
    keys = _union([tally.keys for tally, _ in tallies])
    totals = np.zeros((len(keys), 2, 2), np.int64)
    for tally, sign in tallies:
        _add(keys, totals, read_only(tally.keys), read_only(tally.amounts), sign < 0, sign > 0)
    return keys, totals


def _peaks(totals: Ints) -> Ints:
    return np.maximum(totals[:, 0, 0], totals[:, 1, 0])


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
