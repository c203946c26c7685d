"""Phrase frames (Fletcher's kfNgram): runs of words that are alike but for one, the slot."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.core.arrays import Bools, Ints, offsets_of
from setphrase.core.compiled import LOOKAHEAD, kernel, prefetch
from setphrase.core.hashing import word_hashes
from setphrase.corpus.store.index import FIRST_WORD, Index
from setphrase.corpus.store.indexing import sorted_distinct
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS
from setphrase.corpus.tokens.spelling import CLITICS, SLOT

_MOST_BUCKET_BITS, _SATURATED = 28, 255
_WEIGHTS = np.random.default_rng(0).integers(2**63, size=MAX_PHRASE_WORDS, dtype=np.uint64) * 2 + 1
# A row for each filler of each frame in a part. A frame's first row has its documents there.
_ROWS = pa.schema(
    {"phrase": pa.string(), "filler": pa.string(), "count": pa.int64(), "documents": pa.int64()}
)


def _keys(index: Index, length: int, slot: int) -> tuple[Ints, Ints]:
    """Where each run of words begins, and a hash of it without its slot."""
    is_word = (index.tokens >= FIRST_WORD) & (index.tokens != index.word_id("-"))
    return _hash_frames(
        word_hashes(index.vocabulary), index.tokens, is_word, _WEIGHTS[:length], slot
    )


@kernel
def _hash_frames(
    hashes: Ints, tokens: Ints, is_word: Bools, weights: Ints, slot: int
) -> tuple[Ints, Ints]:
    starts, keys = np.empty(len(tokens), np.int32), np.empty(len(tokens), np.uint64)
    size = run = 0
    for last in range(len(tokens)):
        run = run + 1 if is_word[last] else 0
        if run >= len(weights):
            starts[size], key = last + 1 - len(weights), np.uint64(0)
            for at in range(len(weights)):
                key += weights[at] * (
                    np.uint64(1) if at == slot else hashes[tokens[starts[size] + at]]
                )
            keys[size], size = key, size + 1
    return starts[:size], keys[:size]


@kernel
def _tally(buckets: Ints, keys: Ints) -> None:
    for at in range(len(keys)):
        prefetch(buckets, keys[min(at + 2 * LOOKAHEAD, len(keys) - 1)])
        buckets[keys[at]] = min(_SATURATED, buckets[keys[at]] + 1)


def _rows(part: Part, length: int, slot: int, is_frequent: Bools, shift: np.uint64) -> pa.Table:
    index = part.index
    starts, keys = _keys(index, length, slot)
    chosen = np.flatnonzero(is_frequent.take((keys >> shift).view(np.int64)))
    starts, frames = starts[chosen], pa.array(keys[chosen]).dictionary_encode()
    numbers = frames.indices.to_numpy().astype(np.int64)
    pairs, counts = np.unique(numbers << 32 | index.tokens[starts + slot], return_counts=True)
    holders = np.unique(numbers << 32 | index.documents_at(starts), return_counts=True)[0] >> 32
    documents = np.bincount(holders)[pairs >> 32] * (np.diff(pairs >> 32, prepend=-1) > 0)
    instances = np.empty(len(frames.dictionary), np.int64)
    instances[numbers] = starts
    words = [
        SLOT if at == slot else index.vocabulary.take(index.tokens[instances + at])
        for at in range(length)
    ]
    phrases = pc.binary_join_element_wise(*words, " ").take(pairs >> 32)
    return pa.table(
        [phrases, index.vocabulary.take(pairs % 2**32), counts, documents], schema=_ROWS
    )


def list_frames(
    corpus: Corpus, length: int, slots: Sequence[int], min_count: int, fillers: int | None
) -> pa.Table:
    """Unsorted and exact. A count-min sketch first rules out the frames that are too rare."""
    comm, bits = corpus.comm, min(_MOST_BUCKET_BITS, (2 * corpus.words + 1).bit_length())
    shift, tables = np.uint64(64 - bits), []
    for slot in slots:
        buckets = np.zeros(2**bits, np.uint8)
        for part in corpus.parts:
            _tally(buckets, (_keys(part.index, length, slot)[1] >> shift).view(np.int64))
        total = comm.sum([buckets.astype(np.int32)]) if comm.world_size > 1 else buckets
        find = partial(
            _rows,
            length=length,
            slot=slot,
            is_frequent=total >= min(min_count, _SATURATED),
            shift=shift,
        )
        rows = comm.shuffle(pa.concat_tables([_ROWS.empty_table(), *corpus.each(find)]))
        tables.append(_summarised(rows, min_count, fillers, corpus.words))
    return comm.concatenate(pa.concat_tables(tables))


def _summarised(rows: pa.Table, min_count: int, most_fillers: int | None, words: int) -> pa.Table:
    phrases = rows["phrase"].combine_chunks().dictionary_encode()
    names, fillers = sorted_distinct(rows["filler"].combine_chunks())
    frames = phrases.indices.to_numpy().astype(np.int64)
    pairs, owners = np.unique(frames << 32 | fillers, return_inverse=True)
    uses = np.bincount(owners, rows["count"].to_numpy()).astype(np.int64)
    documents = np.bincount(frames, rows["documents"].to_numpy()).astype(np.int64)
    frames = pairs >> 32
    counts, types = np.bincount(frames, uses).astype(np.int64), np.bincount(frames)
    shares = uses / counts[frames]
    order = np.argsort((frames << 32) - uses, kind="stable")
    order = order[np.arange(len(order)) - offsets_of(types)[frames] < (most_fillers or len(order))]
    shown = pa.StructArray.from_arrays(
        [names.take(pairs[order] % 2**32), uses[order]], ["text", "count"]
    )
    clitic = f" ({'|'.join(CLITICS)})\\b"
    table = pa.table(
        {
            "phrase": pc.replace_substring_regex(phrases.dictionary, clitic, r"\1"),
            "count": counts,
            "per_million": counts * 1e6 / max(1, words),
            "documents": documents,
            "types": types,
            "type_token_ratio": types / counts,
            "entropy": np.bincount(frames, -shares * np.log2(shares)).astype(float).round(9) + 0.0,
            "fillers": pa.ListArray.from_arrays(offsets_of(np.bincount(frames[order])), shown),
        }
    )
    return table.filter((counts >= min_count) & (types > 1))
