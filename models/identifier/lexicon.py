"""Finds a lexicon's entries in text, inflected and with gaps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from setphrase.core.arrays import Bools, Floats, Ints, lengths_of, offsets_of
from setphrase.core.compiled import kernel
from setphrase.corpus.tokens.batch import intern
from setphrase.corpus.tokens.spelling import SLOT

MAX_GAP = 5
MAX_ENTRY_WORDS = 12
# A match's members are the bits of one integer.
LONGEST_MATCH = 62 - MAX_GAP
# In place of a stem's number: a word that no entry has, and a token that can't even fill a slot.
OTHER_WORD, NO_WORD = -1, -2
# A matched word is the first, a middle or the last of an unbroken match, or the first or a later
# one of a match with a gap.
ROLES = 5


class Entry(NamedTuple):
    stems: tuple[str, ...]
    may_have_gap: bool


class Matches(NamedTuple):
    entries: Ints
    starts: Ints
    # Bit k is set if the token k places after the start is a member.
    member_bits: Ints


def member_bits(members: Sequence[int]) -> int:
    return sum(1 << (member - members[0]) for member in members)


def places_of(start: int, bits: int) -> list[int]:
    return [start + offset for offset in range(bits.bit_length()) if bits >> offset & 1]


class Lexicon(NamedTuple):
    """A trie over stems, whose first level is the stems' own numbers. Entries carry weights."""

    stems: dict[str, int]
    edge_offsets: Ints
    edge_stems: Ints
    edge_targets: Ints
    node_entries: Ints
    # Whether a node leads to an entry that may have a gap.
    node_gaps: Bools
    entry_gaps: Bools
    # (entries, channels)
    weights: Floats

    @classmethod
    def build(cls, entries: Sequence[Entry], weights: Floats) -> "Lexicon":
        stems, ids = intern([stem for entry in entries for stem in entry.stems])
        offsets = offsets_of(lengths_of([entry.stems for entry in entries]))
        gaps = np.array([entry.may_have_gap for entry in entries], bool)
        trie, _ = cls.of_runs(stems, ids, offsets[:-1], offsets[1:], gaps)
        return trie._replace(weights=weights.astype(np.float32))

    @classmethod
    def of_runs(
        cls, stems: Sequence[str], ids: Ints, starts: Ints, ends: Ints, gaps: Bools
    ) -> tuple["Lexicon", Ints]:
        """An entry for the stems `ids[start:end]` of each run, and the node at which each ends."""
        names, numbers = intern(stems)
        ids, lengths = numbers[ids], ends - starts
        nodes, size = ids[starts].astype(np.int64), len(names)
        edges, leading_to_gaps = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        # A level's nodes are numbered in the order of their edges, so the edges come out sorted.
        for depth in range(1, lengths.max(initial=0)):
            going = np.flatnonzero(lengths > depth)
            leading_to_gaps.append(nodes[going[gaps[going]]])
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
            np.bincount(np.concatenate(leading_to_gaps), minlength=size) > 0,
            np.bincount(nodes, gaps, size)[nodes] > 0,
            np.zeros((len(nodes), 0), np.float32),
        )
        return trie, nodes

    def number(self, stems: Sequence[str]) -> Ints:
        return np.array([self.stems.get(stem, OTHER_WORD) for stem in stems], np.int32)

    def match(self, stem_ids: Ints, sentence_offsets: Ints, *, slots: bool = False) -> Matches:
        """Every match within a sentence, overlapping or not, with at most one gap.

        slots: an entry's `*` is any word, and not just itself.
        """
        found = _match(
            stem_ids,
            sentence_offsets,
            self.edge_offsets,
            self.edge_stems,
            self.edge_targets,
            self.node_entries,
            self.node_gaps,
            self.entry_gaps,
            self.stems.get(SLOT, OTHER_WORD) if slots else OTHER_WORD,
        )
        return Matches(*np.ascontiguousarray(found.T))

    def features(self, stem_ids: Ints, sentence_offsets: Ints) -> Floats:
        """For each token, role and channel, the highest weight of a match: (tokens, features)."""
        features = np.zeros((len(stem_ids), ROLES, self.weights.shape[1]), np.float32)
        _mark(*self.match(stem_ids, sentence_offsets), self.weights, features)
        return features.reshape(len(stem_ids), ROLES * self.weights.shape[1])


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
    node_gaps: Bools,
    entry_gaps: Bools,
    slot: int,
) -> Ints:
    found = [0][:0]
    # Paths still to follow: node, last member, member bits, whether it has had its gap.
    paths = [(0, 0, 0, False)][:0]
    for sentence in range(len(sentence_offsets) - 1):
        end = sentence_offsets[sentence + 1]
        for start in range(sentence_offsets[sentence], end):
            for stem in _readings(np.int64(stem_ids[start]), slot):
                if stem >= 0:
                    paths.append((stem, start, 1, False))
            while paths:
                node, last, bits, has_gap = paths.pop()
                entry = node_entries[node]
                if entry >= 0 and (entry_gaps[entry] or not has_gap):
                    found.append(entry)
                    found.append(start)
                    found.append(bits)
                reach = 1 if has_gap or not node_gaps[node] else 1 + MAX_GAP
                for token in range(last + 1, min(end, last + 1 + reach)):
                    for stem in _readings(np.int64(stem_ids[token]), slot):
                        low, high = edge_offsets[node], edge_offsets[node + 1]
                        while low < high and stem >= 0:
                            middle = (low + high) >> 1
                            if edge_stems[middle] < stem:
                                low = middle + 1
                            else:
                                high = middle
                        if low < edge_offsets[node + 1] and edge_stems[low] == stem:
                            members = bits | 1 << (token - start)
                            skipped = has_gap or token > last + 1
                            paths.append((int(edge_targets[low]), token, members, skipped))
    return np.array(found).reshape(-1, 3)


@kernel
def _mark(entries: Ints, starts: Ints, bits: Ints, weights: Floats, features: Floats) -> None:
    for match in range(len(entries)):
        remaining, token = bits[match], starts[match]
        has_gap = remaining & (remaining + 1) != 0
        while remaining:
            if remaining & 1:
                if token == starts[match]:
                    role = 3 if has_gap else 0
                else:
                    role = 4 if has_gap else 2 if remaining == 1 else 1
                for channel in range(weights.shape[1]):
                    weight = weights[entries[match], channel]
                    features[token, role, channel] = max(features[token, role, channel], weight)
            remaining >>= 1
            token += 1
