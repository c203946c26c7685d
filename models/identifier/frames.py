"""Finds sentence frames with a finite automaton over stems."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import Bools, Ints
from setphrase.core.compiled import kernel

DEAD, START = 0, 1
MIN_FRAME_WORDS = 3
# SentenceFrames that overlap are joined, up to this length.
_MAX_JOINED_WORDS = 12


class SentenceFrames(NamedTuple):
    # Stems that no frame tells apart share a symbol. Symbol 0 is any other word.
    symbols: dict[str, int]
    # (states, symbols)
    transitions: Ints
    is_final: Bools

    def find(self, stems: Sequence[str], form_ids: Ints, sentence_offsets: Ints) -> Ints:
        """The first token and the end of each frame, none overlapping: (frames, 2)."""
        symbols = np.array([self.symbols.get(stem, 0) for stem in stems], np.int32)[form_ids]
        return _find(symbols, sentence_offsets, self.transitions, self.is_final)


@kernel
def _find(symbols: Ints, sentence_offsets: Ints, transitions: Ints, is_final: Bools) -> Ints:
    found = np.empty((len(symbols) // MIN_FRAME_WORDS + 1, 2), np.int64)
    count = 0
    for sentence in range(len(sentence_offsets) - 1):
        for start in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
            state, end = START, start
            for token in range(start, sentence_offsets[sentence + 1]):
                state = transitions[state, symbols[token]]
                if state == DEAD:
                    break
                if is_final[state]:
                    end = token + 1
            if end - start < MIN_FRAME_WORDS:
                continue
            if count == 0 or start >= found[count - 1, 1]:
                found[count, 0], found[count, 1] = start, end
                count += 1
            elif end - found[count - 1, 0] <= _MAX_JOINED_WORDS:
                found[count - 1, 1] = max(end, found[count - 1, 1])
    return found[:count]
