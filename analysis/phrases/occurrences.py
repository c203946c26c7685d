"""What surrounds the uses of each candidate in one part of a corpus."""

from typing import NamedTuple

import numpy as np

from setphrase.analysis.corpus import Part
from setphrase.analysis.phrases.settings import ListSettings
from setphrase.analysis.uses import Spellings, Uses, find_uses, splits_a_word
from setphrase.core.arrays import Bools, Floats, Ints
from setphrase.core.communicator import Communicator
from setphrase.core.compiled import kernel
from setphrase.core.hashing import hash_runs, word_hashes
from setphrase.corpus.store.index import CAPITALISED, LOWER_CASE, SENTENCE_END

_HASH_BITS = 40


class UseCounts(NamedTuple):
    """For each row, how many of its uses outside copies are of each sort. Sums over parts."""

    original: Ints
    capitalised: Ints
    lower_case: Ints
    whole_sentence: Ints
    at_document_edge: Ints
    after_number: Ints
    before_number: Ints


class Occurrences:
    def __init__(self, part: Part, spellings: Spellings, settings: ListSettings) -> None:
        self.part, self._size = part, spellings.size
        self.uses = uses = find_uses(part, spellings)
        self.is_original = ~part.is_copy[uses.documents]
        # Whether a use is a phrase of its own, not a piece of a word or of a longer phrase.
        self.is_independent = ~splits_a_word(part.index, uses)
        # For each token, the last token of the farthest-reaching kept phrase over it.
        self._reach = np.zeros(len(part.index.tokens), np.int32)
        self.contexts = self._contexts(settings.context_tokens)

    def tally(self, chosen: Bools) -> Ints:
        return np.bincount(self.uses.rows[chosen], minlength=self._size)

    def _contexts(self, width: int) -> tuple[Ints, Ints]:
        """Hashes of the words to the left and right. At an edge, the document stands for them."""
        index, uses = self.part.index, self.uses
        hashes, offsets = word_hashes(index.vocabulary), index.document_offsets
        salts = (index.digests + self.part.repeats.astype(np.uint64) * index.digests)[
            uses.documents
        ]
        start, end = offsets[uses.documents], offsets[uses.documents + 1]
        low, high = uses.firsts - width, uses.lasts + 1 + width
        left = hash_runs(hashes, index.tokens, np.maximum(low, start), uses.firsts)
        right = hash_runs(hashes, index.tokens, uses.lasts + 1, np.minimum(high, end))
        left, right = left + salts * (low < start), right + salts * (high > end)
        shift = np.uint64(64 - _HASH_BITS)
        return (left >> shift).view(np.int64), (right >> shift).view(np.int64)

    def sampled_contexts(self, side: int, shares: Floats) -> Ints:
        """Row and hash in one key. The same hashes are chosen in every part, so that they merge."""
        hashes = self.contexts[side]
        chosen = self.is_original & (
            hashes < (shares * 2**_HASH_BITS).astype(np.int64)[self.uses.rows]
        )
        keys: Ints = self.uses.rows[chosen].astype(np.int64) << _HASH_BITS | hashes[chosen]
        return keys

    def use_counts(self, *, capitalises_nouns: bool) -> UseCounts:
        index, (_, _, firsts, lasts, documents) = self.part.index, self.uses
        has_capital, has_lower = _cases(index.cases, firsts, lasts)
        # A document that is all in lower case says nothing about names.
        capitals = np.flatnonzero(index.cases != LOWER_CASE)
        has_lower &= np.diff(np.searchsorted(capitals, index.document_offsets))[documents] > 0
        if capitalises_nouns:
            has_capital = (index.cases[firsts] == CAPITALISED) & (index.cases[lasts] == CAPITALISED)
        before, after, (low, high) = (
            index.tokens[firsts - 1],
            index.tokens[lasts + 1],
            index.numbers,
        )
        is_first = firsts == index.document_offsets[documents]
        is_last = lasts + 2 == index.document_offsets[documents + 1]
        sorts = (
            self.is_original,
            has_capital,
            has_lower & ~has_capital,
            (before == SENTENCE_END) & (after == SENTENCE_END),
            is_first != is_last,
            (low <= before) & (before < high),
            (low <= after) & (after < high),
        )
        return UseCounts(*(self.tally(sort & self.is_original) for sort in sorts))

    def fold(self, chosen: Ints) -> Ints:
        """Note which of these uses lie inside a kept phrase, and count the other original ones."""
        self.is_independent[chosen] &= (
            self._reach[self.uses.firsts[chosen]] < self.uses.lasts[chosen]
        )
        free = chosen[self.is_independent[chosen] & self.is_original[chosen]]
        return np.bincount(self.uses.rows[free], minlength=self._size)

    def keep(self, uses: Uses) -> None:
        _cover(self._reach, uses.firsts, uses.lasts)


def distinct_contexts(
    occurrences: list[Occurrences], counts: Ints, comm: Communicator, settings: ListSettings
) -> Floats:
    """For each row, the number of different contexts on its less varied side: an estimate."""
    shares = np.minimum(1, settings.sampled_contexts / counts)

    def estimate(samples: list[Ints]) -> Floats:
        keys = np.sort(np.concatenate(samples))
        distinct = keys[np.diff(keys, prepend=-1) != 0]
        return np.bincount(distinct >> _HASH_BITS, minlength=len(counts)) / shares

    left, right = (
        comm.all_reduce([some.sampled_contexts(side, shares) for some in occurrences], estimate)
        for side in range(2)
    )
    return np.minimum(np.minimum(left, right), counts)


@kernel
def _cases(cases: Ints, firsts: Ints, lasts: Ints) -> tuple[Bools, Bools]:
    has_capital, has_lower = np.zeros(len(firsts), np.bool_), np.zeros(len(firsts), np.bool_)
    for use in range(len(firsts)):
        for token in range(firsts[use], lasts[use] + 1):
            has_capital[use] |= cases[token] == CAPITALISED
            has_lower[use] |= cases[token] == LOWER_CASE
    return has_capital, has_lower


@kernel
def _cover(reach: Ints, firsts: Ints, lasts: Ints) -> None:
    for use in range(len(firsts)):
        for token in range(firsts[use], lasts[use] + 1):
            reach[token] = max(reach[token], lasts[use])
