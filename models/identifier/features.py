"""What the network sees of each token."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from setphrase.core.arrays import Floats, Ints
from setphrase.core.compiled import kernel
from setphrase.corpus.tokens.batch import Tokens

UNKNOWN_WORD = 0
SPELLING_FEATURES = 6
SPELLING_BUCKETS = 8192
# Words this near each other may share an edge of the mutual information graph.
MI_REACH = 4
_SHAPES = str.maketrans(
    dict.fromkeys("abcdefghijklmnopqrstuvwxyz", "x")
    | dict.fromkeys("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "X")
    | dict.fromkeys("0123456789", "d")
)
_LONG_RUN = re.compile(r"(.)(?=\1\1\1)")


class Features(NamedTuple):
    """The network's inputs, with a row for each token."""

    words: Ints
    spellings: Ints
    matches: Floats
    # Positive NPMI with each of the next MI_REACH tokens.
    associations: Floats
    # From a spaCy pipeline, for a network that doesn't predict its own: a tag, then the distance
    # to the head.
    syntax: Ints

    def at(self, tokens: Ints) -> "Features":
        return Features(*(column[tokens] for column in self))  # type: ignore[arg-type]


@lru_cache(maxsize=2**15)
def _spelling(form: str, word: str) -> tuple[int, ...]:
    """Affixes and shape, hashed, so that unseen words need no entry anywhere."""
    shape = _LONG_RUN.sub("", form[:24].translate(_SHAPES))
    if not shape.isascii():
        shape = "X" if form[0].isupper() else "x" if form.isalpha() else "?"
    parts = (shape, word[:3], word[:5], word[-2:], word[-3:], word[-5:])
    return tuple([crc32(part.encode(), seed) for seed, part in enumerate(parts)])


@dataclass(frozen=True)
class WordStatistics:
    """A corpus's commonest words, and a sparse matrix of how strongly one predicts another."""

    # The first stands for every unknown word.
    words: list[str]
    row_offsets: Ints
    seconds: Ints
    # Positive NPMI, in 255ths.
    strengths: Ints

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def features(self, tokens: Tokens, matches: Floats, syntax: Ints | None) -> Features:
        folded, ids = tokens.folded, self._ids
        words = np.array([ids.get(word, UNKNOWN_WORD) for word in folded], np.int32)[
            tokens.form_ids
        ]
        hashes = np.array(list(map(_spelling, tokens.forms, folded)), np.int64)
        spellings = (hashes % SPELLING_BUCKETS).astype(np.int32).reshape(-1, SPELLING_FEATURES)
        associations = _associations(
            words, tokens.sentence_offsets, self.row_offsets, self.seconds, self.strengths
        )
        if syntax is None:
            syntax = np.zeros((len(words), 2), np.int32)
        return Features(words, spellings[tokens.form_ids], matches, associations, syntax)


@kernel
def _associations(
    words: Ints, sentence_offsets: Ints, row_offsets: Ints, seconds: Ints, strengths: Ints
) -> Floats:
    found = np.zeros((len(words), MI_REACH), np.float32)
    for sentence in range(len(sentence_offsets) - 1):
        end = sentence_offsets[sentence + 1]
        for token in range(sentence_offsets[sentence], end):
            for step in range(min(MI_REACH, end - token - 1)):
                second, low = words[token + step + 1], row_offsets[words[token]]
                size = row_offsets[words[token] + 1] - low
                while size > 1:
                    half = size >> 1
                    low += half * (seconds[low + half] <= second)
                    size -= half
                if size and seconds[low] == second:
                    found[token, step] = strengths[low] / 255
    return found
