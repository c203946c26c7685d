"""Finds a lexicon's entries in text, inflected and with gaps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from setphrase.corpus.arrays import Bools, Floats, Ints, offsets_of
from setphrase.corpus.compiled import kernel

MAX_GAP = 5
MAX_ENTRY_WORDS = 12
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
        names = sorted({stem for entry in entries for stem in entry.stems})
        stems = {stem: number for number, stem in enumerate(names)}
        edges: dict[tuple[int, int], int] = {}
        node_entries, node_gaps = [-1] * len(stems), [False] * len(stems)
        for number, entry in enumerate(entries):
            node = stems[entry.stems[0]]
            for stem in entry.stems[1:]:
                node_gaps[node] |= entry.may_have_gap
                node = edges.setdefault((node, stems[stem]), len(node_entries))
                if node == len(node_entries):
                    node_entries.append(-1)
                    node_gaps.append(False)
            node_entries[node] = number
        table = np.array(sorted((*edge, to) for edge, to in edges.items()), np.int32).reshape(-1, 3)
        return cls(
            stems,
            offsets_of(np.bincount(table[:, 0], minlength=len(node_entries))).astype(np.int32),
            table[:, 1].copy(),
            table[:, 2].copy(),
            np.array(node_entries, np.int32),
            np.array(node_gaps, bool),
            np.array([entry.may_have_gap for entry in entries], bool),
            weights.astype(np.float32),
        )

    def number(self, stems: Sequence[str]) -> Ints:
        return np.array([self.stems.get(stem, -1) for stem in stems], np.int32)

    def match(self, stem_ids: Ints, sentence_offsets: Ints) -> Matches:
        """Every match within a sentence, overlapping or not, with at most one gap."""
        found = _match(
            stem_ids,
            sentence_offsets,
            self.edge_offsets,
            self.edge_stems,
            self.edge_targets,
            self.node_entries,
            self.node_gaps,
            self.entry_gaps,
        )
        return Matches(*np.ascontiguousarray(found.T))

    def features(self, stem_ids: Ints, sentence_offsets: Ints) -> Floats:
        """For each token, role and channel, the highest weight of a match: (tokens, features)."""
        features = np.zeros((len(stem_ids), ROLES, self.weights.shape[1]), np.float32)
        _mark(*self.match(stem_ids, sentence_offsets), self.weights, features)
        return features.reshape(len(stem_ids), ROLES * self.weights.shape[1])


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
) -> Ints:
    found = [0][:0]
    # Paths still to follow: node, last member, member bits, whether it has had its gap.
    paths = [(0, 0, 0, False)][:0]
    for sentence in range(len(sentence_offsets) - 1):
        end = sentence_offsets[sentence + 1]
        for start in range(sentence_offsets[sentence], end):
            if stem_ids[start] >= 0:
                paths.append((int(stem_ids[start]), start, 1, False))
            while paths:
                node, last, bits, has_gap = paths.pop()
                entry = node_entries[node]
                if entry >= 0 and (entry_gaps[entry] or not has_gap):
                    found.append(entry)
                    found.append(start)
                    found.append(bits)
                reach = 1 if has_gap or not node_gaps[node] else 1 + MAX_GAP
                for token in range(last + 1, min(end, last + 1 + reach)):
                    low, high = edge_offsets[node], edge_offsets[node + 1]
                    while low < high:
                        middle = (low + high) >> 1
                        if edge_stems[middle] < stem_ids[token]:
                            low = middle + 1
                        else:
                            high = middle
                    if low < edge_offsets[node + 1] and edge_stems[low] == stem_ids[token]:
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
