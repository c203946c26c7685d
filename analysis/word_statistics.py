"""What a model takes from a store: its words, their GloVe vectors and their mutual information."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.embeddings.glove import word_cells
from setphrase.core.arrays import Bools, Floats, Ints, offsets_of, owners_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.counts.measures import association
from setphrase.models.embeddings.cells import Cells, sum_cells
from setphrase.models.embeddings.glove import fit_glove, random_rows, vectors_in
from setphrase.models.identifier.features import UNKNOWN_WORD, WordStatistics

_MAX_WORDS = 40_000
_MAX_EDGES = 500_000
# A pair needs the weight of this many adjacent occurrences: rarer ones have a high NPMI by chance.
_MIN_EDGE_WEIGHT = 2
# Punctuation isn't counted, but it tells a tagger much.
_MARKS = [*".,;:!?\"'()[]/*“”–—", "...", "--", "''"]
_VECTOR_SPREAD = 0.3


def learn_statistics(snapshot: Snapshot, dimensions: int) -> tuple[WordStatistics, Floats]:
    counts = snapshot.counts("words").sort_by([("count", "descending"), ("word", "ascending")])
    frequent = counts.filter(pc.greater(counts["count"], 1))["word"][:_MAX_WORDS].to_pylist()
    words = ["", *_MARKS, *frequent]
    parts, rows = _cells(snapshot, words), random_rows(len(words), dimensions)
    fit_glove(rows, (own.where(_is_known(own)) for own in parts))
    vectors = vectors_in(rows)
    vectors *= _VECTOR_SPREAD * dimensions**0.5 / np.linalg.norm(vectors, axis=1, keepdims=True)
    return _statistics(words, *_edges(len(words), parts)), vectors


def with_associations_from(snapshot: Snapshot, old: WordStatistics) -> WordStatistics:
    """The same words. The store's edges replace the old ones, and those it lacks stay."""
    keys, strengths = _edges(len(old.words), _cells(snapshot, old.words))
    old_keys = owners_of(old.row_offsets).astype(np.int64) << 16 | old.seconds
    others = np.flatnonzero(~np.isin(old_keys, keys))
    others = others[np.argsort(~old.strengths[others], kind="stable")][: 2 * _MAX_EDGES - len(keys)]
    return _statistics(
        old.words, np.append(keys, old_keys[others]), np.append(strengths, old.strengths[others])
    )


def _cells(snapshot: Snapshot, words: list[str]) -> list[Cells]:
    return sum_cells(
        Cells(np.maximum(firsts, UNKNOWN_WORD), np.maximum(seconds, UNKNOWN_WORD), weights)
        for firsts, seconds, weights in word_cells(snapshot, pa.array(words))
    )


def _is_known(cells: Cells) -> Bools:
    return (cells.firsts > UNKNOWN_WORD) & (cells.seconds > UNKNOWN_WORD)


def _edges(size: int, parts: list[Cells]) -> tuple[Ints, Ints]:
    """The best attested pairs of positive NPMI: both words in one key, and the NPMI in 255ths."""
    as_first = np.sum([np.bincount(own.firsts, own.weights, size) for own in parts], axis=0)
    as_second = np.sum([np.bincount(own.seconds, own.weights, size) for own in parts], axis=0)
    solid = (own.where(_is_known(own) & (own.weights >= _MIN_EDGE_WEIGHT)) for own in parts)
    firsts, seconds, weights = map(np.concatenate, zip(*solid, strict=True))
    measures = association(weights, as_first[firsts], as_second[seconds], as_first.sum())
    keys = firsts.astype(np.int64) << 16 | seconds
    best = np.lexsort((keys, -measures["g2"]))[:_MAX_EDGES]
    best = best[measures["npmi"][best] > 0]
    return keys[best], np.rint(255 * measures["npmi"][best]).astype(np.uint8)


def _statistics(words: list[str], keys: Ints, strengths: Ints) -> WordStatistics:
    order = np.argsort(keys)
    row_offsets = offsets_of(np.bincount(keys >> 16, minlength=len(words)))
    return WordStatistics(words, row_offsets, keys[order].astype(np.uint16), strengths[order])
