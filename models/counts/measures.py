"""Association measures of a two-by-two table, from its first cell, two margins and total."""

import numpy as np
from numpy.typing import ArrayLike

from setphrase.core.arrays import Floats

MEASURES = ("pmi", "npmi", "weighted_mi", "t", "log_dice", "g2", "delta_p", "delta_p_back")


def _ratio(above: Floats, below: Floats, otherwise: float = 0.0) -> Floats:
    return np.divide(above, below, out=np.full_like(above, otherwise), where=below > 0)


def _table(*cells: ArrayLike) -> tuple[Floats, Floats, Floats, Floats]:
    both, x, y, n = np.broadcast_arrays(*(np.atleast_1d(np.asarray(a, np.float64)) for a in cells))
    # In "no no no" each word is counted in both margins, which can leave no room for "neither".
    return both, x, y, np.maximum(n, x + y - both)


def log_likelihood(
    joint: ArrayLike, first: ArrayLike, second: ArrayLike, total: ArrayLike
) -> Floats:
    """G2, signed so that what is rarer than expected sorts last."""
    both, x, y, n = _table(joint, first, second, total)
    g2 = np.zeros_like(both)
    for observed, row, column in (
        (both, x, y),
        (x - both, x, n - y),
        (y - both, n - x, y),
        (n - x - y + both, n - x, n - y),
    ):
        g2 += 2 * observed * np.log(_ratio(observed * n, row * column * observed.astype(bool), 1.0))
    signed: Floats = np.copysign(g2, both - x * y / n)
    return signed


def association(
    joint: ArrayLike, first: ArrayLike, second: ArrayLike, total: ArrayLike
) -> dict[str, Floats]:
    """Every measure, for pairs seen at least once. Logarithms are to base 2, except in G2."""
    both, x, y, n = _table(joint, first, second, total)
    expected = x * y / n
    pmi = np.log2(both / expected)
    return {
        "pmi": pmi,
        "npmi": np.clip(_ratio(pmi, np.log2(n / both), 1.0), -1, 1),
        "weighted_mi": both / n * pmi,
        "t": (both - expected) / np.sqrt(both),
        "log_dice": 14 + np.log2(2 * both / (x + y)),
        "g2": log_likelihood(both, x, y, n),
        "delta_p": both / x - _ratio(y - both, n - x),
        "delta_p_back": both / y - _ratio(x - both, n - y),
    }
