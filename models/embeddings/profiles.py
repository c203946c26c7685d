"""Vectors from the words just before and after each term, and from its own ending, by PCA."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import Floats, Ints
from setphrase.core.compiled import approximate_kernel
from setphrase.core.hashing import buckets_of

_DIMENSIONS, _ENDINGS = 64, 256
# Beside a profile of neighbours of length 1. Endings fade for terms that are not rare.
_ENDING_WEIGHT, _CASE_WEIGHT, _RARE = 0.35, 0.4, 40


class Projection(NamedTuple):
    """Turns a term's counts into a vector. Kept, so that later terms are comparable."""

    # The commonest words. Separators come before them, and numbers and all other words after.
    context_words: pa.StringArray
    shares: Floats
    mean: Floats
    axes: Floats


class Sparse(NamedTuple):
    """A matrix in which most cells are empty. Entries for one cell add up."""

    rows: Ints
    columns: Ints
    values: Floats
    shape: tuple[int, int]

    def times(self, dense: Floats) -> Floats:
        product = np.zeros((self.shape[0], dense.shape[1]), np.float32)
        _multiply(self.rows, self.columns, self.values, np.ascontiguousarray(dense), product)
        return product

    def transposed(self) -> "Sparse":
        return Sparse(self.columns, self.rows, self.values, self.shape[::-1])

    def row_sums(self, values: Floats) -> Floats:
        return np.bincount(self.rows, values, self.shape[0]).astype(float)


@approximate_kernel
def _multiply(rows: Ints, columns: Ints, values: Floats, dense: Floats, product: Floats) -> None:
    for entry in range(len(values)):
        value, source, target = values[entry], dense[columns[entry]], product[rows[entry]]
        for axis in range(len(target)):
            target[axis] += value * source[axis]


def _unit(vectors: Floats) -> Floats:
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + np.float32(1e-9)
    return vectors


def _profiles(beside: Sparse, capitals: Floats, shares: Floats, names: pa.StringArray) -> Sparse:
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
    return Sparse(rows, columns, values.astype(np.float32), (terms, width + _ENDINGS + 1))


def _projected(profiles: Sparse, mean: Floats, axes: Floats) -> Floats:
    return profiles.times(axes) - mean @ axes


def fit_projection(
    beside: Sparse,
    capitals: Floats,
    names: pa.StringArray,
    context_words: pa.StringArray,
    random: np.random.Generator,
) -> tuple[Projection, Floats]:
    """Also gives every term's vector. The axes are principal components, by subspace iteration."""
    shares = (beside.transposed().row_sums(beside.values) + 1) ** 0.75
    shares /= shares.sum()
    profiles = _profiles(beside, capitals, shares, names)
    mean = (profiles.transposed().row_sums(profiles.values) / len(names)).astype(np.float32)
    axes: Floats = random.standard_normal((len(mean), _DIMENSIONS), np.float32)
    for _ in range(3):
        # The projections have a mean of zero, so the profiles' own mean drops out of this product.
        axes = np.linalg.qr(profiles.transposed().times(_projected(profiles, mean, axes)))[0]
    return Projection(context_words, shares, mean, axes), _unit(_projected(profiles, mean, axes))


def project(beside: Sparse, capitals: Floats, names: pa.StringArray, by: Projection) -> Floats:
    return _unit(_projected(_profiles(beside, capitals, by.shares, names), by.mean, by.axes))
