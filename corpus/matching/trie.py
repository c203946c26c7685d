"""A trie over word stems, searched with gaps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from setphrase.core.arrays import Ints, offsets_of
from setphrase.core.compiled import kernel
from setphrase.corpus.tokens.batch import intern
from setphrase.corpus.tokens.spelling import SLOT

# A match's members are the bits of one integer.
WIDEST_MATCH = 60
# In place of a stem's number: a word that no entry has, and a token that can't even fill a slot.
OTHER_WORD, NO_WORD = -1, -2


class Matches(NamedTuple):
    entries: Ints
    starts: Ints
    # Bit k is set if the token k places after the start is a member.
    member_bits: Ints


def member_bits(members: Sequence[int]) -> int:
    return sum(1 << (member - members[0]) for member in members)


def places_of(start: int, bits: int) -> list[int]:
    return [start + offset for offset in range(bits.bit_length()) if bits >> offset & 1]


class Trie(NamedTuple):
    """Its first level is the stems' own numbers."""

    stems: dict[str, int]
    edge_offsets: Ints
    edge_stems: Ints
    edge_targets: Ints
    # One of the entries that end at each node, or -1.
    node_entries: Ints
    # The most tokens that may be skipped after each node.
    node_gaps: Ints

    @classmethod
    def build(
        cls, stems: Sequence[str], ids: Ints, offsets: Ints, gaps: Ints
    ) -> tuple["Trie", Ints]:
        """An entry for each run of `stems[ids]`, and the node at which each ends.

        gaps: for each of `ids`, the most tokens that may be skipped before it.
        """
        names, numbers = intern(stems)
        ids, starts, lengths = numbers[ids], offsets[:-1], np.diff(offsets)
        nodes, size = ids[starts].astype(np.int64), len(names)
        edges, node_gaps = [np.empty(0, np.int64)], np.zeros(size + len(ids), np.uint8)
        # A level's nodes are numbered in the order of their edges, so the edges come out sorted.
        for depth in range(1, lengths.max(initial=0)):
            going = np.flatnonzero(lengths > depth)
            np.maximum.at(node_gaps, nodes[going], gaps[starts[going] + depth].astype(np.uint8))
            keys, children = np.unique(
                nodes[going] << 32 | ids[starts[going] + depth], return_inverse=True
            )
            nodes[going], size = size + children, size + len(keys)
            edges.append(keys)
        keys, node_entries = np.concatenate(edges), np.full(size, -1, np.int32)
        node_entries[nodes] = np.arange(len(nodes))
        trie = cls(
            dict(zip(names, range(len(names)), strict=True)),
            offsets_of(np.bincount(keys >> 32, minlength=size)).astype(np.int32),
            (keys % 2**32).astype(np.int32),
            np.arange(len(names), size, dtype=np.int32),
            node_entries,
            node_gaps[:size].copy(),
        )
        return trie, nodes

    def match(self, stem_ids: Ints, sentence_offsets: Ints, *, one_gap: bool) -> Matches:
        """Every match within a sentence, overlapping or not.

        Unless `one_gap`, a match may have any number, but takes the nearest token of each stem.
        An entry's `*` is then any next word.
        """
        slot = OTHER_WORD if one_gap else self.stems.get(SLOT, OTHER_WORD)
        found = _match(stem_ids, sentence_offsets, *self[1:], slot, one_gap)
        return Matches(*np.ascontiguousarray(found.T))


@kernel
def _readings(stem: Any, slot: int) -> tuple[int, int]:
    """A word may be read as itself or as a slot's filler."""
    return stem, OTHER_WORD if stem in (NO_WORD, slot) else slot


@kernel
def _match(
    stem_ids: Ints,
    sentence_offsets: Ints,
    edge_offsets: Ints,
    edge_stems: Ints,
    edge_targets: Ints,
    node_entries: Ints,
    node_gaps: Ints,
    slot: int,
    one_gap: bool,
) -> Ints:
    found = [0][:0]
    # Paths still to follow: node, last member, member bits.
    paths = [(0, 0, 0)][:0]
    for sentence in range(len(sentence_offsets) - 1):
        for start in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
            end = min(sentence_offsets[sentence + 1], start + WIDEST_MATCH)
            for stem in _readings(np.int64(stem_ids[start]), slot):
                if stem >= 0:
                    paths.append((stem, start, 1))
            while paths:
                node, last, bits = paths.pop()
                if node_entries[node] >= 0:
                    found.append(node_entries[node])
                    found.append(start)
                    found.append(bits)
                first, after = edge_offsets[node], edge_offsets[node + 1]
                gap = 0 if one_gap and bits & (bits + 1) else node_gaps[node]
                for token in range(last + 1, min(end, last + 2 + gap) if first < after else 0):
                    filler = slot if token == last + 1 else OTHER_WORD
                    for stem in _readings(np.int64(stem_ids[token]), filler):
                        low, high = first, after
                        while low < high and stem >= 0:
                            middle = (low + high) >> 1
                            if edge_stems[middle] < stem:
                                low = middle + 1
                            else:
                                high = middle
                        is_edge = low < after and edge_stems[low] == stem
                        for nearer in range(last + 1, token if is_edge and not one_gap else 0):
                            is_edge &= stem_ids[nearer] != stem
                        if is_edge:
                            paths.append((int(edge_targets[low]), token, bits | 1 << token - start))
    return np.array(found).reshape(-1, 3)
