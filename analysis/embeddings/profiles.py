"""How alike terms are, judged by the words just before and after them and by their own endings."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.embeddings.terms import Terms
from setphrase.analysis.uses import find_uses
from setphrase.core.arrays import Floats, Ints
from setphrase.core.compiled import approximate_kernel
from setphrase.core.hashing import buckets_of
from setphrase.corpus.store.index import CAPITALISED, FIRST_WORD, LOWER_CASE, SEPARATORS

DIMENSIONS = 64
_NEIGHBOUR_WORDS, _ENDINGS = 800, 256
# Beside a profile of neighbours of length 1. Endings fade for terms that are not rare.
_ENDING_WEIGHT, _CASE_WEIGHT, _RARE = 0.35, 0.4, 40


class Lens(NamedTuple):
    """Turns a term's counts into a vector. Kept, so that later terms are comparable."""

    # The commonest words. Separators come before them, and numbers and all other words after.
    neighbours: pa.StringArray
    shares: Floats
    mean: Floats
    axes: Floats


class _Sparse(NamedTuple):
    """A matrix in which most cells are empty. Entries for one cell add up."""

    rows: Ints
    columns: Ints
    values: Floats
    shape: tuple[int, int]

    def times(self, dense: Floats) -> Floats:
        product = np.zeros((self.shape[0], dense.shape[1]), np.float32)
        _multiply(self.rows, self.columns, self.values, np.ascontiguousarray(dense), product)
        return product

    def transposed(self) -> "_Sparse":
        return _Sparse(self.columns, self.rows, self.values, self.shape[::-1])

    def row_sums(self, values: Floats) -> Floats:
        return np.bincount(self.rows, values, self.shape[0]).astype(float)


@approximate_kernel
def _multiply(rows: Ints, columns: Ints, values: Floats, dense: Floats, product: Floats) -> None:
    for entry in range(len(values)):
        value, source, target = values[entry], dense[columns[entry]], product[rows[entry]]
        for axis in range(len(target)):
            target[axis] += value * source[axis]


def _neighbour_counts(
    corpus: Corpus, terms: Terms, chosen: Ints, words: pa.StringArray
) -> tuple[_Sparse, Floats]:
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
    beside = _Sparse(rows, columns, totals, (len(chosen), 2 * size))
    return beside, capitalised / (capitalised + lower + 1)


def _unit(vectors: Floats) -> Floats:
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + np.float32(1e-9)
    return vectors


def _profiles(beside: _Sparse, capitals: Floats, shares: Floats, names: pa.StringArray) -> _Sparse:
    """log(1 + observed / expected) for each neighbour: like positive PMI, but smooth near zero."""
    (terms, width), totals = beside.shape, beside.row_sums(beside.values)
    values = np.log1p(beside.values / shares[beside.columns] / totals[beside.rows])
    values /= np.sqrt(beside.row_sums(values**2))[beside.rows]
    entries, each = [(beside.rows, beside.columns, values)], np.arange(terms)
    shapes = pc.replace_substring_regex(names, r"\d", "0")
    weights = _ENDING_WEIGHT / np.sqrt(1 + totals / (2 * _RARE))
    for length in (2, 3):
        endings = buckets_of(pc.utf8_slice_codeunits(shapes, -length), _ENDINGS)
        entries.append((each, width + endings, weights))
    entries.append((each, np.full(terms, width + _ENDINGS), _CASE_WEIGHT * capitals))
    rows, columns, values = map(np.concatenate, zip(*entries, strict=True))
    return _Sparse(rows, columns, values.astype(np.float32), (terms, width + _ENDINGS + 1))


def fit_lens(corpus: Corpus, terms: Terms, random: np.random.Generator) -> tuple[Lens, Floats]:
    """Also gives every term's vector. The axes are principal components, by subspace iteration."""
    words = terms.words.filter(pc.invert(pc.match_substring_regex(terms.words, r"^\d")))
    words = words[:_NEIGHBOUR_WORDS]
    beside, capitals = _neighbour_counts(corpus, terms, np.arange(len(terms.names)), words)
    shares = (beside.transposed().row_sums(beside.values) + 1) ** 0.75
    shares /= shares.sum()
    profiles = _profiles(beside, capitals, shares, terms.names)
    mean = (profiles.transposed().row_sums(profiles.values) / len(terms.names)).astype(np.float32)
    axes: Floats = random.standard_normal((len(mean), DIMENSIONS), np.float32)
    for _ in range(3):
        # The projections have a mean of zero, so the profiles' own mean drops out of this product.
        axes = np.linalg.qr(profiles.transposed().times(_projected(profiles, mean, axes)))[0]
    return Lens(words, shares, mean, axes), _unit(_projected(profiles, mean, axes))


def _projected(profiles: _Sparse, mean: Floats, axes: Floats) -> Floats:
    return profiles.times(axes) - mean @ axes


def vectors_of(corpus: Corpus, terms: Terms, chosen: Ints, lens: Lens) -> Floats:
    beside, capitals = _neighbour_counts(corpus, terms, chosen, lens.neighbours)
    profiles = _profiles(beside, capitals, lens.shares, terms.names.take(chosen))
    return _unit(_projected(profiles, lens.mean, lens.axes))
