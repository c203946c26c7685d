"""Walks an index's sorted suffixes as a trie, one word deeper at a time.

An n-gram's key is its prefix's number in the high 32 bits and its last word's in the low ones.
Prefixes are numbered in order, so keys are always sorted, and sets of them merge in one pass.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from setphrase.core.arrays import Ints, read_only
from setphrase.core.compiled import LOOKAHEAD, kernel, prefetch
from setphrase.corpus.store.index import FIRST_WORD, Index
from setphrase.models.counts.vocabulary import Vocabulary

WORD_MASK = 2**32 - 1


class Tally(NamedTuple):
    keys: Ints
    # (keys, 2): occurrences and documents.
    amounts: Ints


class Frontier:
    """The n-grams of one index that may still grow, for each shard that owns some."""

    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self._index = index
        self._ids = vocabulary.ids_of(index)
        known = np.flatnonzero(self._ids >= 0)
        self._words = len(vocabulary.words)
        cuts = np.append(known, len(self._ids))[
            np.searchsorted(self._ids[known], vocabulary.bounds)
        ]
        edges = index.word_offsets[cuts]
        # A node is a prefix's number and its range of suffixes. All begin as the empty prefix.
        self._nodes: list[Ints] = [
            np.array([[0, edges[k], edges[k + 1]]], np.int32) for k in range(len(edges) - 1)
        ]
        self._children: dict[int, tuple[Ints, Ints]] = {}
        self._range, self._depth = slice(edges[0], edges[-1]), 0

    @cached_property
    def _own_ids(self) -> Ints:
        own_ids, known = np.full(self._words, -1, np.int32), np.flatnonzero(self._ids >= 0)
        own_ids[self._ids[known]] = known
        return own_ids

    @cached_property
    def _suffix_documents(self) -> Ints:
        """Of the range that is walked."""
        return self._index.documents_at(self._index.suffixes[self._range]).astype(
            np.int32, copy=False
        )

    def expand(self, owner: int) -> Tally:
        """Every way in which the text continues the owner's n-grams."""
        index, nodes = self._index, self._nodes[owner]
        room = _room_for(int((nodes[:, 2] - nodes[:, 1]).sum()))
        size = _expand(
            index.tokens[self._depth :],
            index.suffixes,
            self._suffix_documents,
            int(self._range.start),
            len(index.document_offsets),
            self._ids,
            nodes,
            *room,
        )
        return self._keep(owner, room, size)

    def probe(self, owner: int, keys: Ints, floor: int) -> Tally:
        """Just these continuations, by binary search. Only rare ones get a document count."""
        index, room = self._index, _room_for(len(keys))
        size = _probe(
            index.tokens[self._depth :],
            index.suffixes,
            index.document_offsets,
            self._own_ids,
            self._nodes[owner],
            read_only(keys),
            floor,
            *room,
        )
        return self._keep(owner, room, size)

    def _keep(self, owner: int, room: tuple[Ints, Ints, Ints], size: int) -> Tally:
        keys, starts, amounts = (array[:size] for array in room)
        self._children[owner] = keys, np.column_stack([starts, starts + amounts[:, 0]])
        return Tally(keys, amounts)

    def advance(self, survivors: list[Ints]) -> None:
        """Go on from each owner's surviving keys, which are the next level's prefixes."""
        for owner, keys in enumerate(survivors):
            self._nodes[owner] = _advance(*self._children.pop(owner), read_only(keys))
        self._depth += 1


def _room_for(children: int) -> tuple[Ints, Ints, Ints]:
    return (
        np.empty(children, np.int64),
        np.empty(children, np.int32),
        np.empty((children, 2), np.int32),
    )


@kernel
def _expand(
    next_tokens: Ints,
    suffixes: Ints,
    suffix_documents: Ints,
    first_suffix: int,
    documents: int,
    ids: Ints,
    nodes: Ints,
    keys: Ints,
    starts: Ints,
    amounts: Ints,
) -> int:
    last_child = np.full(documents, -1, np.int32)
    child = -1
    for node in range(len(nodes)):
        previous = -1
        for suffix in range(nodes[node, 1], nodes[node, 2]):
            prefetch(next_tokens, suffixes[np.uint64(min(suffix + LOOKAHEAD, len(suffixes) - 1))])
            token = next_tokens[np.uint32(suffixes[suffix])]
            if token >= FIRST_WORD:
                if token != previous:
                    child += 1
                    keys[child], starts[child] = np.int64(nodes[node, 0]) << 32 | ids[token], suffix
                    amounts[child, 0] = amounts[child, 1] = 0
                    previous = token
                document = np.uint32(suffix_documents[np.uint64(suffix - first_suffix)])
                amounts[child, 0] += 1
                amounts[child, 1] += last_child[document] != child
                last_child[document] = child
    return child + 1


@kernel
def _first_at_least(next_tokens: Ints, suffixes: Ints, low: Any, high: Any, token: Any) -> Any:
    """Gallops from `low`, since neighbouring keys are found close together."""
    step = 1
    while low + step < high and next_tokens[suffixes[low + step]] < token:
        low += step
        step *= 2
    high = min(high, low + step)
    while low < high:
        middle = (low + high) >> 1
        if next_tokens[suffixes[middle]] < token:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _probe(
    next_tokens: Ints,
    suffixes: Ints,
    document_offsets: Ints,
    own_ids: Ints,
    nodes: Ints,
    wanted: Ints,
    floor: int,
    keys: Ints,
    starts: Ints,
    amounts: Ints,
) -> int:
    last_child = np.zeros(len(document_offsets), np.int32)
    child = at = 0
    for node in range(len(nodes)):
        end, high = np.int64(nodes[node, 1]), np.int64(nodes[node, 2])
        while at < len(wanted) and wanted[at] >> 32 <= nodes[node, 0]:
            key, token = wanted[at], np.int64(own_ids[wanted[at] & WORD_MASK])
            at += 1
            if key >> 32 < nodes[node, 0] or token < 0:
                continue
            start = _first_at_least(next_tokens, suffixes, end, high, token)
            end = _first_at_least(next_tokens, suffixes, start, high, token + 1)
            if start < end:
                keys[child], starts[child] = key, start
                amounts[child, 0], amounts[child, 1] = end - start, 0
                for suffix in range(start, end if end - start < floor else start):
                    document, after = 0, len(document_offsets)
                    while after - document > 1:
                        middle = (document + after) >> 1
                        if document_offsets[middle] <= suffixes[suffix]:
                            document = middle
                        else:
                            after = middle
                    amounts[child, 1] += last_child[document] != child + 1
                    last_child[document] = child + 1
                child += 1
    return child


@kernel
def _advance(keys: Ints, ranges: Ints, survivors: Ints) -> Ints:
    nodes = np.empty((len(survivors), 3), np.int32)
    size = child = 0
    for number in range(len(survivors)):
        while child < len(keys) and keys[child] < survivors[number]:
            child += 1
        if child < len(keys) and keys[child] == survivors[number]:
            nodes[size, 0], nodes[size, 1], nodes[size, 2] = (
                number,
                ranges[child, 0],
                ranges[child, 1],
            )
            size += 1
    return nodes[:size]
