"""GloVe vectors for a store's words and phrases, trained on from where the last run ended."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.collocates import walk
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.embeddings.terms import Terms, keep_run, last_run, terms_of
from setphrase.analysis.uses import find_uses
from setphrase.core.arrays import Ints, distinct_pairs
from setphrase.corpus.store.manifest import WEIGHT_SCALE
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.embeddings.cells import Cells
from setphrase.models.embeddings.glove import fit_glove, random_rows, vectors_in
from setphrase.models.embeddings.space import Space

MAX_WORDS, MAX_PHRASES = 200_000, 10_000
_DIMENSIONS = 100


def word_cells(snapshot: Snapshot, words: pa.StringArray) -> Iterator[Cells]:
    """The changes to the store's directed pairs' 1/d weights. A word that isn't given is -1."""

    def numbers(column: pa.DictionaryArray) -> Ints:
        known = pc.index_in(column.dictionary, words).fill_null(-1)
        ids: Ints = known.to_numpy().take(column.indices.to_numpy())
        return ids

    for block in snapshot.blocks("pairs", snapshot.manifest.names_in("pairs")):
        weights = block["weight_2520"].to_numpy() / WEIGHT_SCALE
        yield Cells(numbers(block["first"]), numbers(block["second"]), weights)


def _phrase_cells(snapshot: Snapshot, terms: Terms) -> Iterator[Cells]:
    first = len(terms.words)
    spellings = terms.spellings(range(first, len(terms.names)))
    for part in Corpus(snapshot).parts if spellings.size else ():
        uses = find_uses(part, spellings)
        ids = pc.index_in(part.index.vocabulary, terms.words).fill_null(-1).to_numpy()
        for edges, step in ((uses.firsts, -1), (uses.lasts, 1)):
            found = walk(part.index, edges, step, snapshot.manifest.settings.window)
            for distance, (owners, words) in enumerate(found, 1):
                rows, words, counts = distinct_pairs(uses.rows[owners], words)
                yield Cells(first + rows, ids[words], counts / distance)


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
        cells = chain(word_cells(snapshot, terms.words), _phrase_cells(snapshot, terms))
        known = (own.where((own.firsts >= 0) & (own.seconds >= 0)) for own in cells)
        fit_glove(rows, known, min(1, 2 * changed))
        keep_run(snapshot, "glove", terms.names, {"rows": rows, "counts": terms.counts})
    masses = np.log2(1 + terms.counts).astype(np.float32)
    return Space(terms.names, terms.kinds, terms.counts, vectors_in(rows), masses)
