"""Builds a segment's index from tokens, or from part of another index."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import Bools, Ints, lengths_of, offsets_of
from setphrase.core.compiled import LOOKAHEAD, kernel, prefetch
from setphrase.core.hashing import hash_runs, word_hashes
from setphrase.corpus.store.index import (
    CAPITALISED,
    FIRST_WORD,
    LONGEST_TOKEN,
    LOWER_CASE,
    PUNCTUATION,
    SENTENCE_END,
    SEPARATORS,
    UNTELLING,
    Index,
)
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS
from setphrase.corpus.store.positions import SCHEMA, Positions
from setphrase.corpus.tokens import flags
from setphrase.corpus.tokens.batch import Tokens


def sorted_distinct(words: pa.StringArray) -> tuple[pa.StringArray, Ints]:
    """The distinct words in order, and each word's place among them."""
    order = pc.array_sort_indices(words).to_numpy()
    ordered, is_new = words.take(order), np.ones(len(order), bool)
    is_new[1:] = pc.not_equal(ordered[1:], ordered[:-1]).to_numpy(zero_copy_only=False)
    places = np.empty(len(order), np.int32)
    places[order] = is_new.cumsum() - 1
    return ordered.filter(is_new), places


def index_tokens(tokens: Tokens) -> Index:
    vocabulary, places = sorted_distinct(pa.array(SEPARATORS + tokens.folded, pa.string()))
    cases = np.where(tokens.flags & flags.HAS_LOWER_CASE, CAPITALISED, UNTELLING)
    cases[tokens.flags & flags.CAPITALISED == 0] = LOWER_CASE
    room = len(tokens.form_ids) + len(tokens.sentence_offsets)
    columns: list[Ints] = [
        np.empty(room, dtype) for dtype in (np.int32, np.int32, np.uint8, np.uint8)
    ]
    sentence_offsets = _word_stream(
        tokens.form_ids,
        tokens.starts,
        tokens.ends,
        tokens.is_counted(),
        tokens.sentence_offsets,
        places[FIRST_WORD:],
        cases.astype(np.uint8),
        *columns,
    )
    columns = [column[: sentence_offsets[-1]] for column in columns]
    return _index(vocabulary, sentence_offsets[tokens.document_offsets], *columns)


def select_documents(index: Index, is_selected: Bools) -> Index:
    """From stored tokens, so that what leaves the counts is exactly what entered them."""
    sizes = np.diff(index.document_offsets)
    kept = np.repeat(is_selected, sizes)
    columns = (column[kept] for column in (index.tokens, index.starts, index.lengths, index.cases))
    return _index(index.vocabulary, offsets_of(sizes[is_selected]), *columns)


def join_indexes(indexes: Sequence[Index]) -> Index:
    vocabulary, ids = sorted_distinct(pa.concat_arrays([index.vocabulary for index in indexes]))
    bases = offsets_of(lengths_of([index.vocabulary for index in indexes]))
    stream = [ids[base + index.tokens] for base, index in zip(bases, indexes, strict=False)]
    sizes = np.concatenate([np.diff(index.document_offsets) for index in indexes])
    layout = zip(*((index.starts, index.lengths, index.cases) for index in indexes), strict=True)
    return _index(vocabulary, offsets_of(sizes), *map(np.concatenate, (stream, *layout)))


def _index(
    vocabulary: pa.StringArray, document_offsets: Ints, stream: Ints, *layout: Ints
) -> Index:
    counts = _tally(stream, len(vocabulary))
    is_used = counts > 0
    is_used[:FIRST_WORD] = True
    vocabulary = vocabulary.filter(is_used)
    stream = (offsets_of(is_used)[:-1].astype(np.int32)).take(stream)
    offsets = offsets_of(counts[is_used])
    suffixes = _sort_suffixes(stream, offsets, np.empty_like(stream), np.empty_like(stream))
    separators = offsets[FIRST_WORD]
    word_offsets = np.maximum(offsets - separators, 0)
    digests = hash_runs(
        word_hashes(vocabulary), stream, document_offsets[:-1], document_offsets[1:]
    )
    columns = dict(zip(SCHEMA.names, (stream, suffixes[separators:], *layout), strict=True))
    return Index(vocabulary, word_offsets, document_offsets, digests, Positions(**columns))


@kernel
def _tally(stream: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    for token in stream:
        counts[token] += 1
    return counts


@kernel
def _word_stream(
    form_ids: Ints,
    token_starts: Ints,
    token_ends: Ints,
    is_counted: Bools,
    sentence_offsets: Ints,
    word_ids: Ints,
    form_cases: Ints,
    stream: Ints,
    starts: Ints,
    lengths: Ints,
    cases: Ints,
) -> Ints:
    offsets = np.zeros(len(sentence_offsets), np.int64)
    size = 0
    for sentence in range(len(sentence_offsets) - 1):
        first, end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
        follows_word = follows_punctuation = False
        for token in range(first, end):
            if is_counted[token]:
                if follows_punctuation:
                    stream[size], starts[size] = PUNCTUATION, token_starts[token - 1]
                    lengths[size] = cases[size] = 0
                    size += 1
                form = np.uint32(form_ids[token])
                stream[size], starts[size] = word_ids[form], token_starts[token]
                lengths[size] = min(token_ends[token] - token_starts[token], LONGEST_TOKEN)
                is_opening = size == offsets[sentence] and form_cases[form] == CAPITALISED
                cases[size] = UNTELLING if is_opening else form_cases[form]
                size += 1
                follows_word, follows_punctuation = True, False
            else:
                follows_punctuation = follows_word
        stream[size], starts[size] = SENTENCE_END, token_ends[end - 1] if end > first else 0
        lengths[size] = cases[size] = 0
        size += 1
        offsets[sentence + 1] = size
    return offsets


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
