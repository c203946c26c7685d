"""Finds and counts many phrases at once in a segment's index."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import Bools, Ints, concatenated_ranges, offsets_of, owners_of
from setphrase.core.compiled import kernel
from setphrase.corpus.store.index import FIRST_WORD, PUNCTUATION, Index
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS
from setphrase.corpus.tokens.spelling import ANY_NUMBER, ANY_PUNCTUATION, SLOT

# Numba takes longer to start than plain Python takes for this many searches.
_FEW_SEARCHES = 1000


class Patterns(NamedTuple):
    """Sequences of folded words, slots, numbers and punctuation."""

    symbols: pa.StringArray
    ids: Ints
    offsets: Ints

    @classmethod
    def of(cls, spellings: pa.StringArray | Iterable[str]) -> "Patterns":
        """Each spelling has a space between its tokens."""
        lists = pc.split_pattern(pa.array(spellings, pa.string()), " ")
        encoded = lists.flatten().dictionary_encode()
        return cls(encoded.dictionary, encoded.indices.to_numpy(), lists.offsets.to_numpy())

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def among(self, symbols: Iterable[str]) -> Bools:
        """For each token, whether it is one of these."""
        found = pc.is_in(self.symbols, pa.array(symbols, pa.string()))
        is_among: Bools = found.to_numpy(zero_copy_only=False)[self.ids]
        return is_among

    def slices(self, starts: Ints, ends: Ints) -> "Patterns":
        """Stretches of the tokens, as patterns of their own."""
        ids = self.ids[concatenated_ranges(starts, ends - starts)]
        return Patterns(self.symbols, ids, offsets_of(ends - starts))


class Hits(NamedTuple):
    """In order of their patterns."""

    patterns: Ints
    firsts: Ints
    lasts: Ints


class Search:
    """Looks up each pattern's rarest run of words, and checks the rest only where that occurs."""

    def __init__(self, index: Index, patterns: Patterns) -> None:
        self._index, self._patterns = index, patterns
        self._lows, self._highs = (
            bound[patterns.ids] for bound in _bounds(index, patterns.symbols)
        )
        is_word = ~patterns.among([SLOT, ANY_NUMBER, ANY_PUNCTUATION])
        self._is_slot = patterns.among([SLOT])
        begins_run = ~(is_word & np.roll(is_word, 1))
        begins_run[patterns.offsets[:-1]] = True
        runs = np.flatnonzero(begins_run)
        depths = np.minimum(np.diff(runs, append=len(begins_run)), MAX_PHRASE_WORDS)
        starts, ends = index.word_offsets[self._lows[runs]], index.word_offsets[self._highs[runs]]
        # Nothing more is read for a pattern with a word that the segment lacks.
        is_absent = np.logical_or.reduceat(self._lows == self._highs, patterns.offsets[:-1])
        ends = np.where(is_absent[owners_of(patterns.offsets)[runs]], starts, ends)
        if (is_open := (depths > 1) & (starts < ends)).any():
            suffixes = index.positions.column("suffixes", starts[is_open], ends[is_open])
            narrow = _narrow if len(runs) < _FEW_SEARCHES else _compiled_narrow
            narrow(index.tokens, suffixes, self._lows, self._highs, runs, depths, starts, ends)

        # Punctuation has no suffixes to start from.
        costs = np.where(patterns.among([ANY_PUNCTUATION])[runs], len(index), ends - starts)
        ranked = costs << 32 | np.arange(len(runs))
        best = np.minimum.reduceat(ranked, np.searchsorted(runs, patterns.offsets[:-1])) % 2**32
        self._starts, self._sizes = starts[best], (ends - starts)[best]
        self._shifts = runs[best] - patterns.offsets[:-1]
        self._is_settled = (depths[best] == patterns.lengths) & ~self._is_slot[runs[best]]

    def counts(self) -> Ints:
        unsettled = self._checked(np.flatnonzero(~self._is_settled))[0]
        counts: Ints = self._sizes * self._is_settled
        return counts + np.bincount(unsettled, minlength=len(counts))

    def hits(self) -> Hits:
        found = [self._proposed(np.flatnonzero(self._is_settled))]
        found.append(self._checked(np.flatnonzero(~self._is_settled)))
        patterns, firsts = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(patterns, kind="stable")
        patterns, firsts = patterns[order], firsts[order]
        return Hits(patterns, firsts, firsts + self._patterns.lengths[patterns] - 1)

    def _proposed(self, chosen: Ints) -> tuple[Ints, Ints]:
        sizes = self._sizes[chosen]
        patterns = chosen[owners_of(offsets_of(sizes))]
        starts = self._starts[chosen]
        suffixes = self._index.positions.column("suffixes", starts, starts + sizes)
        anchors = suffixes[concatenated_ranges(starts, sizes)]
        return patterns, anchors - self._shifts[patterns]

    def _checked(self, chosen: Ints) -> tuple[Ints, Ints]:
        index, hyphen = self._index, self._index.word_id("-")
        offsets, lengths = self._patterns.offsets, self._patterns.lengths
        patterns, firsts = self._proposed(chosen)
        found = [(patterns[:0], firsts[:0])]
        depth = 0
        while len(patterns):
            # Beyond either end this reads the last sentence's end, which nothing matches.
            there = index.at("tokens", np.clip(firsts + depth, -1, len(index) - 1))
            wanted = offsets[patterns] + depth
            fits = (self._lows[wanted] <= there) & (there < self._highs[wanted])
            fits &= (there != hyphen) | ~self._is_slot[wanted]
            patterns, firsts, depth = patterns[fits], firsts[fits], depth + 1
            is_whole = lengths[patterns] == depth
            found.append((patterns[is_whole], firsts[is_whole]))
            patterns, firsts = patterns[~is_whole], firsts[~is_whole]
        patterns, firsts = map(np.concatenate, zip(*found, strict=True))
        return patterns, firsts


def _bounds(index: Index, symbols: pa.StringArray) -> tuple[Ints, Ints]:
    """The range of the vocabulary that each symbol matches."""
    known = pc.index_in(index.vocabulary[FIRST_WORD:], symbols).fill_null(-1).to_numpy()
    lows, highs = np.zeros((2, len(symbols) + 1), np.int64)
    lows[known] = np.arange(FIRST_WORD, len(index.vocabulary))
    highs[known] = lows[known] + 1
    for symbol, bounds in (
        (SLOT, (FIRST_WORD, len(index.vocabulary))),
        (ANY_NUMBER, index.numbers),
        (ANY_PUNCTUATION, (PUNCTUATION, PUNCTUATION + 1)),
    ):
        place = pc.index(symbols, symbol).as_py()
        lows[place], highs[place] = bounds
    # The last entry took whatever is absent.
    return lows[:-1], highs[:-1]


def _narrow(
    tokens: Ints,
    suffixes: Ints,
    lows: Ints,
    highs: Ints,
    runs: Ints,
    depths: Ints,
    starts: Ints,
    ends: Ints,
) -> None:
    """From the suffixes that begin with a run's first word to those that begin with all of it."""
    for run in range(len(runs)):
        for depth in range(1, depths[run]):
            low = starts[run]
            for bound in (lows[runs[run] + depth], highs[runs[run] + depth]):
                starts[run], high = low, ends[run]
                while low < high:
                    middle = (low + high) >> 1
                    if tokens[suffixes[middle] + depth] < bound:
                        low = middle + 1
                    else:
                        high = middle
            ends[run] = low


_compiled_narrow = kernel(_narrow)
