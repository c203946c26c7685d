"""What a model takes from a store: its words, their GloVe vectors and their mutual information."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.embeddings.glove import word_cells
from setphrase.core.arrays import Floats, Ints, offsets_of, owners_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.counts.measures import association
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
    firsts, seconds, weights = cells = word_cells(snapshot, pa.array(words))
    known = (firsts > UNKNOWN_WORD) & (seconds > UNKNOWN_WORD)
    rows = random_rows(len(words), dimensions)
    fit_glove(rows, firsts[known], seconds[known], weights[known])
    vectors = vectors_in(rows)
    vectors *= _VECTOR_SPREAD * dimensions**0.5 / np.linalg.norm(vectors, axis=1, keepdims=True)
    return _statistics(words, *_edges(len(words), *cells)), vectors


def with_associations_from(snapshot: Snapshot, old: WordStatistics) -> WordStatistics:
    """The same words. The store's edges replace the old ones, and those it lacks stay."""
    keys, strengths = _edges(len(old.words), *word_cells(snapshot, pa.array(old.words)))
    old_keys = owners_of(old.row_offsets).astype(np.int64) << 16 | old.seconds
    others = np.flatnonzero(~np.isin(old_keys, keys))
    others = others[np.argsort(~old.strengths[others], kind="stable")][: 2 * _MAX_EDGES - len(keys)]
    return _statistics(
        old.words, np.append(keys, old_keys[others]), np.append(strengths, old.strengths[others])
    )


def _edges(size: int, firsts: Ints, seconds: Ints, weights: Floats) -> tuple[Ints, Ints]:
    """The best attested pairs of positive NPMI: both words in one key, and the NPMI in 255ths."""
    firsts, seconds = np.maximum(firsts, UNKNOWN_WORD), np.maximum(seconds, UNKNOWN_WORD)
    as_first, as_second = (np.bincount(ids, weights, size) for ids in (firsts, seconds))
    solid = (firsts > UNKNOWN_WORD) & (seconds > UNKNOWN_WORD) & (weights >= _MIN_EDGE_WEIGHT)
    firsts, seconds, weights = firsts[solid], seconds[solid], weights[solid]
    measures = association(weights, as_first[firsts], as_second[seconds], as_first.sum())
    keys = firsts.astype(np.int64) << 16 | seconds
    best = np.lexsort((keys, -measures["g2"]))[:_MAX_EDGES]
    best = best[measures["npmi"][best] > 0]
    return keys[best], np.rint(255 * measures["npmi"][best]).astype(np.uint8)


def _statistics(words: list[str], keys: Ints, strengths: Ints) -> WordStatistics:
    order = np.argsort(keys)
    row_offsets = offsets_of(np.bincount(keys >> 16, minlength=len(words)))
    return WordStatistics(words, row_offsets, keys[order].astype(np.uint16), strengths[order])
