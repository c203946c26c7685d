"""A segment's words in text order and in sorted order, which answer for any phrase."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from setphrase.corpus.arrays import Ints
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS

# Two tokens that aren't words. A phrase crosses neither; a window crosses punctuation.
SENTENCE_END, PUNCTUATION, FIRST_WORD = 0, 1, 2
SEPARATORS = ["", " "]
_ARRAYS = ("tokens", "suffixes", "word_offsets", "document_offsets")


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

    def __post_init__(self) -> None:
        # Built or memory-mapped, the arrays then have one Numba type, and kernels compile once.
        for name in _ARRAYS:
            getattr(self, name).setflags(write=False)

    def write(self, sink: pa.NativeFile) -> None:
        """One uncompressed row of lists, so that it can be mapped and searched in place."""
        values = {"vocabulary": self.vocabulary} | {n: pa.array(getattr(self, n)) for n in _ARRAYS}
        table = pa.table(
            {name: pa.ListArray.from_arrays([0, len(v)], v) for name, v in values.items()}
        )
        with pa.ipc.new_file(sink, table.schema) as writer:
            writer.write(table)

    @classmethod
    def map(cls, path: Path) -> "Index":
        row = pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0)
        return cls(row["vocabulary"].values, *(row[name].values.to_numpy() for name in _ARRAYS))

    def word_id(self, word: str) -> int | None:
        place = bisect_left(self.vocabulary, word, FIRST_WORD, key=lambda entry: entry.as_py())
        is_present = place < len(self.vocabulary) and self.vocabulary[place].as_py() == word
        return place if is_present else None

    def find(self, pattern: Sequence[str | None]) -> Ints:
        """Where the pattern begins, in no order. None stands for any one word."""
        ids = [None if word is None else self.word_id(word) for word in pattern]
        if any(word is not None and i is None for word, i in zip(pattern, ids, strict=True)):
            return self.suffixes[:0]
        shift, hits = min(
            ((shift, self._beginning_with(ids[shift:])) for shift in range(len(ids))),
            key=lambda anchor: len(anchor[1]),
        )
        starts = hits[(hits >= shift) & (hits < len(self.tokens) - len(ids) + shift)] - shift
        hyphen = self.word_id("-")
        for offset, word in enumerate(ids):
            there = self.tokens[starts + offset]
            starts = starts[
                (there >= FIRST_WORD) & (there != hyphen) if word is None else there == word
            ]
        return starts

    def _beginning_with(self, ids: Sequence[int | None]) -> Ints:
        """The suffixes that match as far as the first open slot."""
        hits = self.suffixes
        for offset, word in enumerate(ids[:MAX_PHRASE_WORDS]):
            if word is None:
                break
            token_at = self.tokens[offset:].item
            hits = hits[
                bisect_left(hits, word, key=token_at) : bisect_right(hits, word, key=token_at)
            ]
        return hits

    def documents_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self.document_offsets, positions, "right") - 1
