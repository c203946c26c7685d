"""Builds a segment's index from tokens, or from part of another index."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.corpus.arrays import Bools, Ints, offsets_of
from setphrase.corpus.compiled import LOOKAHEAD, kernel, prefetch
from setphrase.corpus.store.index import FIRST_WORD, PUNCTUATION, SENTENCE_END, SEPARATORS, Index
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.spelling import fold


def sorted_distinct(words: pa.StringArray) -> tuple[pa.StringArray, Ints]:
    """The distinct words in order, and each word's place among them."""
    encoded = words.dictionary_encode()
    order = pc.array_sort_indices(encoded.dictionary).to_numpy()
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return encoded.dictionary.take(order), places[encoded.indices.to_numpy()]


def index_tokens(tokens: Tokens) -> Index:
    vocabulary, places = sorted_distinct(pa.array(SEPARATORS + fold(tokens.forms), pa.string()))
    stream, sentence_offsets = _word_stream(
        tokens.form_ids, places[FIRST_WORD:], tokens.is_counted(), tokens.sentence_offsets
    )
    return _index(vocabulary, stream, sentence_offsets[tokens.document_offsets])


def select_documents(index: Index, is_selected: Bools) -> Index:
    """From stored tokens, so that what leaves the counts is exactly what entered them."""
    sizes = np.diff(index.document_offsets)
    stream = index.tokens[np.repeat(is_selected, sizes)]
    return _index(index.vocabulary, stream, offsets_of(sizes[is_selected]))


def _index(vocabulary: pa.StringArray, stream: Ints, document_offsets: Ints) -> Index:
    counts = _tally(stream, len(vocabulary))
    is_used = counts > 0
    is_used[:FIRST_WORD] = True
    stream = (offsets_of(is_used)[:-1].astype(np.int32)).take(stream)
    offsets = offsets_of(counts[is_used])
    suffixes = _sort_suffixes(stream, offsets, np.empty_like(stream), np.empty_like(stream))
    separators = offsets[FIRST_WORD]
    word_offsets = np.maximum(offsets - separators, 0)
    return Index(
        vocabulary.filter(is_used), stream, suffixes[separators:], word_offsets, document_offsets
    )


@kernel
def _tally(stream: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    for token in stream:
        counts[token] += 1
    return counts


@kernel
def _word_stream(
    form_ids: Ints, word_ids: Ints, is_counted: Bools, sentence_offsets: Ints
) -> tuple[Ints, Ints]:
    stream = np.empty(len(form_ids) + len(sentence_offsets), np.int32)
    offsets = np.zeros(len(sentence_offsets), np.int64)
    size = 0
    for sentence in range(len(sentence_offsets) - 1):
        follows_word = follows_punctuation = False
        for token in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
            if is_counted[token]:
                if follows_punctuation:
                    stream[size] = PUNCTUATION
                    size += 1
                stream[size] = word_ids[form_ids[token]]
                size += 1
                follows_word, follows_punctuation = True, False
            else:
                follows_punctuation = follows_word
        stream[size] = SENTENCE_END
        size += 1
        offsets[sentence + 1] = size
    return stream[:size], offsets


@kernel
def _sort_suffixes(stream: Ints, offsets: Ints, order: Ints, spare: Ints) -> Ints:
    """A radix sort from the last of the eight tokens to the first, in linear time.

    Given positions in order of their first k tokens, a stable sort of the positions before them by
    their own token orders those by k + 1. The stream wraps around, which only separators see.
    """
    for position in range(len(stream)):
        order[position] = position
    for _ in range(MAX_PHRASE_WORDS):
        cursors = offsets.astype(np.uint32)
        for rank in range(len(order)):
            prefetch(stream, order[np.uint64(min(rank + 4 * LOOKAHEAD, len(order) - 1))] - 1)
            position = order[rank]
            before = np.uint32(position - 1 if position else len(stream) - 1)
            token = np.uint32(stream[before])
            spare[cursors[token]] = before
            cursors[token] += 1
        order, spare = spare, order
    return order
