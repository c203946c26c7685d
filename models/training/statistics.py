"""What a model takes from a store: its words, their GloVe vectors and their mutual information."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.corpus.arrays import Floats, offsets_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.counts.measures import association
from setphrase.models.embeddings.glove import fit_glove, random_rows, vectors_in
from setphrase.models.embeddings.store_glove import word_cells
from setphrase.models.identifier.features import UNKNOWN_WORD, WordStatistics
from setphrase.models.training.network import WORD_DIMENSIONS

_MAX_WORDS = 40_000
_MAX_EDGES = 500_000
# A pair needs the weight of this many adjacent occurrences: rarer ones have a high NPMI by chance.
_MIN_EDGE_WEIGHT = 2
# Punctuation isn't counted, but it tells a tagger much.
_MARKS = [*".,;:!?\"'()[]/*“”–—", "...", "--", "''"]
_VECTOR_SPREAD = 0.3


def learn_statistics(snapshot: Snapshot) -> tuple[WordStatistics, Floats]:
    counts = snapshot.counts("words").sort_by([("count", "descending"), ("word", "ascending")])
    frequent = counts.filter(pc.greater(counts["count"], 1))["word"][:_MAX_WORDS].to_pylist()
    words = ["", *_MARKS, *frequent]

    firsts, seconds, weights = word_cells(snapshot, pa.array(words))
    firsts, seconds = np.maximum(firsts, UNKNOWN_WORD), np.maximum(seconds, UNKNOWN_WORD)
    as_first, as_second = (np.bincount(ids, weights, len(words)) for ids in (firsts, seconds))
    known = (firsts > 0) & (seconds > 0)
    firsts, seconds, weights = firsts[known], seconds[known], weights[known]

    rows = random_rows(len(words), WORD_DIMENSIONS)
    fit_glove(rows, firsts, seconds, weights)
    vectors = vectors_in(rows)
    vectors *= (
        _VECTOR_SPREAD * WORD_DIMENSIONS**0.5 / np.linalg.norm(vectors, axis=1, keepdims=True)
    )

    solid = weights >= _MIN_EDGE_WEIGHT
    firsts, seconds, weights = firsts[solid], seconds[solid], weights[solid]
    measures = association(weights, as_first[firsts], as_second[seconds], as_first.sum())
    best = np.lexsort((seconds, firsts, -measures["g2"]))[:_MAX_EDGES]
    best = best[measures["npmi"][best] > 0]
    best = best[np.lexsort((seconds[best], firsts[best]))]
    statistics = WordStatistics(
        words,
        offsets_of(np.bincount(firsts[best], minlength=len(words))),
        seconds[best].astype(np.uint16),
        np.rint(255 * measures["npmi"][best]).astype(np.uint8),
    )
    return statistics, vectors
