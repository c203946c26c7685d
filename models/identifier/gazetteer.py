"""Phrase lists whose matches, inflected and with a gap, are features for the network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import Bools, Floats, Ints, lengths_of, offsets_of
from setphrase.core.compiled import kernel
from setphrase.corpus.matching.trie import OTHER_WORD, Matches, Trie
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.tokens.batch import Tokens, intern

MAX_GAP = 5
MAX_ENTRY_WORDS = 12
# A matched word is the first, a middle or the last of an unbroken match, or the first or a later
# one of a match with a gap.
ROLES = 5


class Entry(NamedTuple):
    stems: tuple[str, ...]
    may_have_gap: bool


class Gazetteer(NamedTuple):
    trie: Trie
    entry_gaps: Bools
    # (entries, channels)
    weights: Floats

    @classmethod
    def build(cls, entries: Sequence[Entry], weights: Floats) -> "Gazetteer":
        stems, ids = intern([stem for entry in entries for stem in entry.stems])
        lengths = lengths_of([entry.stems for entry in entries])
        gaps = np.array([entry.may_have_gap for entry in entries], bool)
        trie, _ = Trie.build(stems, ids, offsets_of(lengths), np.repeat(MAX_GAP * gaps, lengths))
        return cls(trie, gaps, weights.astype(np.float32))

    def match(
        self, tokens: Tokens, lemmas: Lemmas, sentence_offsets: Ints | None = None
    ) -> Matches:
        """In all sentences, or in just these."""
        numbers = [self.trie.stems.get(stem, OTHER_WORD) for stem in lemmas.stems(tokens.folded)]
        offsets = tokens.sentence_offsets if sentence_offsets is None else sentence_offsets
        found = self.trie.match(np.array(numbers, np.int32)[tokens.form_ids], offsets, one_gap=True)
        kept = self.entry_gaps[found.entries] | (found.member_bits & (found.member_bits + 1) == 0)
        return Matches(*(column[kept] for column in found))

    def features(self, tokens: Tokens, lemmas: Lemmas, offsets: Ints | None = None) -> Floats:
        """For each token, role and channel, the highest weight of a match: (tokens, features)."""
        matches = self.match(tokens, lemmas, offsets)
        return match_features(*matches, self.weights, len(tokens.form_ids))


def match_features(entries: Ints, starts: Ints, bits: Ints, weights: Floats, tokens: int) -> Floats:
    features = np.zeros((tokens, ROLES, weights.shape[1]), np.float32)
    _mark(entries, starts, bits, weights, features)
    return features.reshape(tokens, ROLES * weights.shape[1])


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
