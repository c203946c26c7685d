"""Counts the words just before and after each term, by which terms are compared."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.embeddings.terms import Terms
from setphrase.analysis.uses import find_uses
from setphrase.core.arrays import Floats, Ints
from setphrase.corpus.store.index import CAPITALISED, FIRST_WORD, LOWER_CASE, SEPARATORS
from setphrase.models.embeddings.profiles import Sparse

_CONTEXT_WORDS = 800


def context_words(terms: Terms) -> pa.StringArray:
    words = terms.words.filter(pc.invert(pc.match_substring_regex(terms.words, r"^\d")))
    return words[:_CONTEXT_WORDS]


def context_counts(
    corpus: Corpus, terms: Terms, chosen: Ints, words: pa.StringArray
) -> tuple[Sparse, Floats]:
    """For each term: what stands before it and after it, and how often it is capitalised."""
    spellings, size = terms.spellings(chosen), FIRST_WORD + len(words) + 2
    known = pa.concat_arrays([pa.array(SEPARATORS), words])

    def tally(part: Part) -> tuple[Ints, Ints, Ints]:
        index, uses = part.index, find_uses(part, spellings)
        ids = pc.index_in(index.vocabulary, known).fill_null(size - 1).to_numpy().copy()
        ids[slice(*index.numbers)] = size - 2
        before, after = ids[index.tokens[uses.firsts - 1]], ids[index.tokens[uses.lasts + 1]]
        rows = uses.rows * (2 * size)
        cells, counts = np.unique(np.append(rows + before, rows + size + after), return_counts=True)
        cases = np.bincount(3 * uses.rows + index.cases[uses.lasts], minlength=3 * len(chosen))
        return cells, counts, cases.reshape(-1, 3)

    found, counts, cases = zip(*corpus.each(tally), strict=True)
    cells, places = np.unique(np.concatenate(found), return_inverse=True)
    totals = np.bincount(places, np.concatenate(counts)).astype(float)
    capitalised, lower = np.sum(cases, axis=0).T[[CAPITALISED, LOWER_CASE]]
    rows, columns = np.divmod(cells.astype(np.int64), 2 * size)
    beside = Sparse(rows, columns, totals, (len(chosen), 2 * size))
    return beside, capitalised / (capitalised + lower + 1)
