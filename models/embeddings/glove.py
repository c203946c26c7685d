"""GloVe vectors (Pennington, Socher and Manning 2014) from weighted co-occurrence counts.

docs/embeddings.md gives the departures from their method, which matter on small corpora.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from setphrase.core.arrays import Floats, Ints, offsets_of
from setphrase.core.compiled import approximate_kernel
from setphrase.core.executor import usable_cores

PASSES = 16
_X_MAX, _ALPHA, _LEARNING_RATE = 3.0, 0.75, 0.1
# A word that is more than this share of the text counts for less.
_COMMON = 1e-4
# Random cells, for each real one, that are pulled toward independence; and their weight.
_RANDOM_CELLS, _RANDOM_WEIGHT = 0.5, 0.5
# A small corpus gets further passes, until there are this many steps.
_FEWEST_STEPS, _MOST_PASSES = 5_000_000, 200
# Stratified SGD (Gemulla et al. 2011). Cells whose words and contexts lie in different partitions
# share no row, so threads work on them at once, and the result doesn't depend on their number.
_PARTITIONS = 8


def random_rows(words: int, dimensions: int, seed: int = 0) -> Floats:
    """For words, then contexts: a vector and AdaGrad's running sum."""
    shape = (2, words, dimensions + 1)
    rows = (np.random.default_rng(seed).random(shape, np.float32) - 0.5) / dimensions
    rows[:, :, -1] = 1
    return rows


def vectors_in(rows: Floats) -> Floats:
    """w + w̃, whitened, so that no few directions decide every cosine."""
    vectors: Floats = rows[:, :, :-1].sum(axis=0)
    if len(vectors) < 2:
        return vectors
    vectors -= vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    # Directions that hold next to nothing stay that way.
    scales = np.maximum(variances, 0.1 * variances.mean()) ** -0.5
    whitened: Floats = vectors @ (axes * scales) @ axes.T / np.float32(len(axes) ** 0.5)
    return whitened


def _cells(
    size: int, firsts: Ints, seconds: Ints, weights: Floats, random: np.random.Generator
) -> tuple[Any, ...]:
    """Two words, what their product should be, and how much that matters."""
    keys = np.minimum(firsts, seconds).astype(np.int64) * size + np.maximum(firsts, seconds)
    keys, cells = np.unique(keys, return_inverse=True)
    totals = np.bincount(cells, weights).astype(np.float32)
    lower, upper = (part.astype(np.int32) for part in np.divmod(keys, size))
    margins = np.bincount(lower, totals, size) + np.bincount(upper, totals, size) + 1e-3
    biases = np.log(margins / margins.sum() ** 0.5).astype(np.float32)
    discounts = np.minimum(1, _COMMON * margins.sum() / margins).astype(np.float32) ** 0.5
    discounts /= discounts.max()
    importances = np.minimum(1, totals * discounts[lower] * discounts[upper] / _X_MAX) ** _ALPHA
    unigram_table = np.repeat(np.arange(size, dtype=np.int32), np.ceil(margins**0.5).astype(int))
    extra = random.choice(unigram_table, (2, int(_RANDOM_CELLS * len(keys))))
    zeros = np.zeros(extra.shape[1], np.float32)
    return (
        np.append(lower, extra[0]),
        np.append(upper, extra[1]),
        np.append(np.log(totals) - biases[lower] - biases[upper], zeros),
        np.append(importances, zeros + _RANDOM_WEIGHT),
    )


def fit_glove(rows: Floats, firsts: Ints, seconds: Ints, weights: Floats, share: float = 1) -> None:
    """Minimise Σ f(X) (w·w̃ + b + b̃ - log X)², where f(X) = min(1, X / x_max)^α.

    The pairs are directed and X sums both directions. share: of the usual number of passes.
    """
    if not len(weights):
        return
    random = np.random.default_rng(0)
    cells = _cells(rows.shape[1], firsts, seconds, weights, random)
    blocks = (cells[0] % _PARTITIONS * _PARTITIONS + cells[1] % _PARTITIONS).astype(np.uint8)
    offsets = offsets_of(np.bincount(blocks, minlength=_PARTITIONS**2))
    order = np.argsort(blocks, kind="stable")
    for block in np.split(order, offsets[1:-1]):
        random.shuffle(block)
    lower, upper, targets, importances = (column[order] for column in cells)

    def descend(turn: int, shift: int, partition: int) -> None:
        """In a pass, each cell is taken one way round, and in the next the other."""
        other = (partition + shift) % _PARTITIONS
        for block, words, contexts, first in (
            (partition * _PARTITIONS + other, lower, upper, turn % 2),
            (other * _PARTITIONS + partition, upper, lower, 1 - turn % 2),
        ):
            own = slice(offsets[block] + first, offsets[block + 1])
            _descend(words[own], contexts[own], targets[own], importances[own], rows[0], rows[1])

    passes = np.clip(_FEWEST_STEPS // len(order), PASSES, _MOST_PASSES)
    with ThreadPoolExecutor(min(_PARTITIONS, usable_cores())) as pool:
        for turn in range(2 * int(np.ceil(share * passes / 2))):
            for shift in random.permutation(_PARTITIONS).tolist():
                list(pool.map(partial(descend, turn, shift), range(_PARTITIONS)))


@approximate_kernel
def _descend(
    words: Ints, contexts: Ints, targets: Floats, importances: Floats, ours: Floats, theirs: Floats
) -> None:
    """A step for every other cell."""
    size, rate = np.uint64(ours.shape[1] - 1), np.float32(_LEARNING_RATE)
    for cell in range(0, len(targets), 2):
        word, context = np.uint32(words[cell]), np.uint32(contexts[cell])
        error, word_square, context_square = -targets[cell], np.float32(1), np.float32(1)
        for k in range(size):
            error += ours[word, k] * theirs[context, k]
            word_square += ours[word, k] * ours[word, k]
            context_square += theirs[context, k] * theirs[context, k]
        error *= importances[cell]
        ours[word, size] += error * error * context_square / np.float32(size)
        theirs[context, size] += error * error * word_square / np.float32(size)
        word_step = rate * error / np.sqrt(ours[word, size])
        context_step = rate * error / np.sqrt(theirs[context, size])
        for k in range(size):
            before, beside = ours[word, k], theirs[context, k]
            ours[word, k] = before - word_step * beside
            theirs[context, k] = beside - context_step * before
