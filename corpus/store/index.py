"""A segment's words in text order and in sorted order, which answer for any phrase."""

from bisect import bisect_left
from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa

from setphrase.core.arrays import Ints, owners_of
from setphrase.corpus.store.array_files import as_one_row, write_uncompressed

# Two tokens that aren't words. A phrase crosses neither; a window crosses punctuation.
SENTENCE_END, PUNCTUATION, FIRST_WORD = 0, 1, 2
SEPARATORS = ["", " "]
# How a token was written. A sentence's first capital, or a word all in capitals, tells little.
LOWER_CASE, CAPITALISED, UNTELLING = 0, 1, 2
LONGEST_TOKEN = 255


@dataclass(frozen=True)
class Index:
    # The separators, then the words in the order of their UTF-8 bytes.
    vocabulary: pa.StringArray
    # Places in the vocabulary. Every sentence is followed by SENTENCE_END.
    tokens: Ints
    # The position of every word, ordered by the eight tokens that begin there.
    suffixes: Ints
    # Into the suffixes, for each entry of the vocabulary.
    word_offsets: Ints
    # Into the tokens.
    document_offsets: Ints
    # Equal for documents that have the same tokens.
    digests: Ints
    # For each token: where it begins in its document's text, its length there, and its case.
    starts: Ints
    lengths: Ints
    cases: Ints

    def __post_init__(self) -> None:
        # Built or memory-mapped, the arrays then have one Numba type, and kernels compile once.
        for name in _ARRAYS:
            getattr(self, name).setflags(write=False)

    def write(self, sink: pa.NativeFile) -> None:
        write_uncompressed(sink, as_one_row({f.name: getattr(self, f.name) for f in fields(self)}))

    @classmethod
    def map(cls, content: pa.Buffer) -> "Index":
        row = pa.ipc.open_file(content).get_batch(0)
        return cls(row["vocabulary"].values, *(row[name].values.to_numpy() for name in _ARRAYS))

    def _place(self, word: str) -> int:
        return bisect_left(self.vocabulary, word, FIRST_WORD, key=lambda entry: entry.as_py())

    def word_id(self, word: str) -> int:
        """-1 if it is absent."""
        place = self._place(word)
        return place if self.vocabulary[place : place + 1].to_pylist() == [word] else -1

    @property
    def numbers(self) -> tuple[int, int]:
        """The range of the vocabulary that begins with a digit."""
        return self._place("0"), self._place(":")

    def document_words(self) -> Ints:
        separators = np.flatnonzero(self.tokens < FIRST_WORD)
        return np.diff(self.document_offsets - np.searchsorted(separators, self.document_offsets))

    def ends_at(self, positions: Ints) -> Ints:
        ends: Ints = self.starts[positions] + self.lengths[positions]
        return ends

    def position_of(self, documents: Ints, starts: Ints) -> Ints:
        """The last token that begins at or before each of these characters."""
        low, high = self.document_offsets[documents], self.document_offsets[documents + 1]
        while (high - low > 1).any():
            middle = (low + high) >> 1
            is_before = self.starts[middle] <= starts
            low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)
        return low

    def random_keys(self, positions: Ints, documents: Ints) -> Ints:
        """Random 64-bit numbers that depend only on a document's text and the place in it."""
        places = (positions - self.document_offsets[documents]).astype(np.uint64)
        random_keys: Ints = (self.digests[documents] + places) * np.uint64(0x9E3779B97F4A7C15)
        return random_keys

    def documents_at(self, positions: Ints) -> Ints:
        # For many positions, a table is quicker than a search for each.
        if len(positions) > len(self.tokens) // 50:
            return owners_of(self.document_offsets).take(positions)
        return np.searchsorted(self.document_offsets, positions, "right") - 1


_ARRAYS = [field.name for field in fields(Index)[1:]]
