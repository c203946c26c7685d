"""A segment's words in text order and in sorted order, which answer for any phrase."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from setphrase.core.arrays import Ints, owners_of
from setphrase.corpus.store.array_files import as_one_row, write_uncompressed
from setphrase.corpus.store.positions import SCHEMA, Positions

# Two tokens that aren't words. A phrase crosses neither; a window crosses punctuation.
SENTENCE_END, PUNCTUATION, FIRST_WORD = 0, 1, 2
SEPARATORS = ["", " "]
# How a token was written. A sentence's first capital, or a word all in capitals, tells little.
LOWER_CASE, CAPITALISED, UNTELLING = 0, 1, 2
LONGEST_TOKEN = 255
_ARRAYS = ("word_offsets", "document_offsets", "digests")


@dataclass(frozen=True)
class Index:
    # The separators, then the words in the order of their UTF-8 bytes.
    vocabulary: pa.StringArray
    # Into the suffixes, for each entry of the vocabulary.
    word_offsets: Ints
    # Into the tokens.
    document_offsets: Ints
    # Equal for documents that have the same tokens.
    digests: Ints
    positions: Positions

    def __post_init__(self) -> None:
        # Built or memory-mapped, the arrays then have one Numba type, and kernels compile once.
        for name in _ARRAYS:
            getattr(self, name).setflags(write=False)

    @property
    def tokens(self) -> Ints:
        """Places in the vocabulary. Every sentence is followed by SENTENCE_END."""
        return self.positions.column("tokens")

    @property
    def suffixes(self) -> Ints:
        """The position of every word, ordered by the eight tokens that begin there."""
        return self.positions.column("suffixes")[: self.words]

    @property
    def starts(self) -> Ints:
        """Where each token begins in its document's text."""
        return self.positions.column("starts")

    @property
    def lengths(self) -> Ints:
        return self.positions.column("lengths")

    @property
    def cases(self) -> Ints:
        return self.positions.column("cases")

    @property
    def words(self) -> int:
        return int(self.word_offsets[-1])

    def __len__(self) -> int:
        return int(self.document_offsets[-1])

    def at(self, column: str, positions: Ints) -> Ints:
        """Reads no more of a stored column than it must."""
        return self.positions.column(column, positions).take(positions)

    def write(self, sink: pa.NativeFile) -> None:
        """All but the positions."""
        arrays = {name: getattr(self, name) for name in ("vocabulary", *_ARRAYS)}
        write_uncompressed(sink, as_one_row(arrays))

    @classmethod
    def map(
        cls, content: pa.Buffer, positions: Callable[[pa.StringArray, int], Positions]
    ) -> "Index":
        """positions: takes the vocabulary and the number of tokens. Format 1 has them here."""
        row = pa.ipc.open_file(content).get_batch(0)
        vocabulary = row["vocabulary"].values
        arrays = {name: row[name].values.to_numpy() for name in row.schema.names[1:]}
        own = {name: arrays.pop(name) for name in SCHEMA.names if name in arrays}
        held = Positions(**own) if own else positions(vocabulary, arrays["document_offsets"][-1])
        return cls(vocabulary, **arrays, positions=held)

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
        ends: Ints = self.at("starts", positions) + self.at("lengths", positions)
        return ends

    def position_of(self, documents: Ints, starts: Ints) -> Ints:
        """The last token that begins at or before each of these characters."""
        low, high = self.document_offsets[documents], self.document_offsets[documents + 1]
        held = self.positions.column("starts", low, high)
        while (high - low > 1).any():
            middle = (low + high) >> 1
            is_before = held[middle] <= starts
            low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)
        return low

    def random_keys(self, positions: Ints, documents: Ints) -> Ints:
        """Random 64-bit numbers that depend only on a document's text and the place in it."""
        places = (positions - self.document_offsets[documents]).astype(np.uint64)
        random_keys: Ints = (self.digests[documents] + places) * np.uint64(0x9E3779B97F4A7C15)
        return random_keys

    def documents_at(self, positions: Ints) -> Ints:
        # For many positions, a table is quicker than a search for each.
        if len(positions) > len(self) // 50:
            return owners_of(self.document_offsets).take(positions)
        return np.searchsorted(self.document_offsets, positions, "right") - 1
