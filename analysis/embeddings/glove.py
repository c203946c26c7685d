"""GloVe vectors for a store's words and phrases, trained on from where the last run ended."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.collocates import walk
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.embeddings.terms import Terms, keep_run, last_run, terms_of
from setphrase.analysis.uses import find_uses
from setphrase.core.arrays import Floats, Ints, distinct_pairs
from setphrase.corpus.store.manifest import WEIGHT_SCALE
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.embeddings.glove import fit_glove, random_rows, vectors_in
from setphrase.models.embeddings.space import Space

MAX_WORDS, MAX_PHRASES = 200_000, 10_000
_DIMENSIONS = 100
Cells = tuple[Ints, Ints, Floats]


def word_cells(snapshot: Snapshot, words: pa.StringArray) -> Cells:
    """The store's directed pairs with their 1/d weights. A word that isn't given is -1."""

    def numbers(column: pa.ChunkedArray) -> Ints:
        parts = [
            pc.index_in(chunk.dictionary, words).fill_null(-1).to_numpy()[chunk.indices.to_numpy()]
            for chunk in column.chunks
        ]
        return np.concatenate([np.empty(0, np.int32), *parts])

    pairs = snapshot.counts("pairs")
    weights = pairs["weight_2520"].to_numpy() / WEIGHT_SCALE
    return numbers(pairs["first"]), numbers(pairs["second"]), weights


def _phrase_cells(snapshot: Snapshot, terms: Terms) -> list[Cells]:
    first = len(terms.words)
    spellings = terms.spellings(range(first, len(terms.names)))
    cells: list[Cells] = []
    for part in Corpus(snapshot).parts if spellings.size else ():
        uses = find_uses(part, spellings)
        ids = pc.index_in(part.index.vocabulary, terms.words).fill_null(-1).to_numpy()
        for edges, step in ((uses.firsts, -1), (uses.lasts, 1)):
            found = walk(part.index, edges, step, snapshot.manifest.settings.window)
            for distance, (owners, words) in enumerate(found, 1):
                rows, words, counts = distinct_pairs(uses.rows[owners], words)
                cells.append((first + rows, ids[words], counts / distance))
    return cells


def glove_of(
    snapshot: Snapshot, min_count: int, dimensions: int | None, seed: int | None = None
) -> Space:
    """With a seed, new vectors; otherwise the last ones, brought up to date."""
    terms = terms_of(snapshot, min_count, MAX_WORDS, MAX_PHRASES)
    last = last_run(snapshot, "glove") if seed is None else None
    last_dimensions = last[1]["rows"].shape[2] - 1 if last else _DIMENSIONS
    rows, changed = random_rows(len(terms.names), dimensions or last_dimensions, seed or 0), 1.0
    if last and dimensions in (None, last_dimensions) and len(terms.names):
        places = terms.places_in(last[0])
        is_old = places >= 0
        rows[:, is_old] = last[1]["rows"][:, places[is_old]]
        before = np.zeros(len(places))
        before[is_old] = last[1]["counts"][places[is_old]]
        changed = np.minimum(1, abs(terms.counts - before) / terms.counts).mean()
    if changed:
        cells = [word_cells(snapshot, terms.words), *_phrase_cells(snapshot, terms)]
        firsts, seconds, weights = map(np.concatenate, zip(*cells, strict=True))
        known = (firsts >= 0) & (seconds >= 0)
        fit_glove(rows, firsts[known], seconds[known], weights[known], min(1, 2 * changed))
        keep_run(snapshot, "glove", terms.names, {"rows": rows, "counts": terms.counts})
    masses = np.log2(1 + terms.counts).astype(np.float32)
    return Space(terms.names, terms.kinds, terms.counts, vectors_in(rows), masses)
