"""GloVe vectors (Pennington, Socher and Manning 2014) from weighted co-occurrence counts.

docs/embeddings.md gives the departures from their method, which matter on small corpora.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from setphrase.core.arrays import Floats, Ints, offsets_of
from setphrase.core.compiled import approximate_kernel, prefetch
from setphrase.core.executor import ThreadExecutor, usable_cores
from setphrase.core.spool import Spool
from setphrase.models.embeddings.cells import BYTES_IN_MEMORY, PARTITIONS, Cells, sum_cells

PASSES = 12
_X_MAX, _ALPHA, _LEARNING_RATE = 3.0, 0.75, 0.1
# A word that is more than this share of the text counts for less.
_COMMON = 1e-4
# Random cells, for each real one, that are pulled toward independence; and their weight.
_RANDOM_CELLS, _RANDOM_WEIGHT = 0.5, 0.5
# A small corpus gets further passes, until there are this many steps.
_FEWEST_STEPS, _MOST_PASSES = 5_000_000, 200
# Its multiples are spread evenly, so each pass samples other cells.
_GOLDEN_RATIO = 1.618034
_AHEAD, _FLOATS_A_LINE, _BYTES_A_CELL = 3, 16, 16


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


class _Block(NamedTuple):
    """Two words, what their product should be, and how much that matters."""

    lower: Callable[[], Ints]
    upper: Callable[[], Ints]
    targets: Callable[[], Floats]
    importances: Callable[[], Floats]

    def read(self) -> tuple[Ints, Ints, Floats, Floats]:
        return self.lower(), self.upper(), self.targets(), self.importances()


def _blocks(size: int, parts: list[Cells], spool: Spool) -> list[list[_Block]]:
    """By the partition of each of the two words, and shuffled. It empties `parts`."""
    margins = 1e-3 + sum(np.bincount(own, part.weights, size) for part in parts for own in part[:2])
    biases = np.log(margins / np.sum(margins) ** 0.5).astype(np.float32)
    discounts = np.minimum(1, _COMMON * np.sum(margins) / margins).astype(np.float32) ** 0.5
    discounts /= discounts.max()
    unigram_table = np.repeat(np.arange(size, dtype=np.int32), np.ceil(margins**0.5).astype(int))
    cells = sum(len(part.weights) for part in parts)

    def row_of(partition: int) -> list[_Block]:
        random, (lower, upper, totals) = np.random.default_rng(partition), parts[partition]
        parts[partition] = Cells(lower[:0].copy(), upper[:0].copy(), totals[:0].copy())
        own = unigram_table[unigram_table % PARTITIONS == partition]
        extra = int(_RANDOM_CELLS * cells * len(own) / len(unigram_table))
        importances = np.minimum(1, totals * discounts[lower] * discounts[upper] / _X_MAX) ** _ALPHA
        zeros = np.zeros(extra, np.float32)
        columns = [
            np.append(lower, own[random.integers(max(1, len(own)), size=extra)]),
            np.append(upper, random.choice(unigram_table, extra)),
            np.append(np.log(totals) - biases[lower] - biases[upper], zeros),
            np.append(importances, zeros + _RANDOM_WEIGHT),
        ]
        owners = (columns[1] % PARTITIONS).astype(np.uint8)
        cuts = offsets_of(np.bincount(owners, minlength=PARTITIONS))[1:-1]
        orders = map(random.permutation, np.split(owners.argsort(kind="stable"), cuts))
        return [_Block(*(spool.put(column[order]) for column in columns)) for order in orders]

    threads = 2 if cells * _BYTES_A_CELL < BYTES_IN_MEMORY else 1
    return ThreadExecutor(threads).map(row_of, range(PARTITIONS))


def fit_glove(rows: Floats, pairs: Iterable[Cells], share: float = 1) -> None:
    """Minimise Σ f(X) (w·w̃ + b + b̃ - log X)², where f(X) = min(1, X / x_max)^α.

    The pairs are directed and X sums both directions. share: of the usual number of passes.
    """
    parts = sum_cells(own.undirected() for own in pairs)
    if any(len(part.weights) for part in parts):
        with Spool(BYTES_IN_MEMORY) as spool:
            _fit(rows, _blocks(rows.shape[1], parts, spool), share)


def _fit(rows: Floats, blocks: list[list[_Block]], share: float) -> None:
    random = np.random.default_rng(0)
    steps = sum(float(block.importances().sum()) for row in blocks for block in row)
    passes = np.clip(_FEWEST_STEPS // steps, PASSES, _MOST_PASSES)

    def descend(turn: int, shift: int, partition: int) -> None:
        """In a pass, each cell is taken one way round, and in the next the other."""
        other, phase = (partition + shift) % PARTITIONS, np.float32(turn * _GOLDEN_RATIO % 1)
        forward, backward = blocks[partition][other], blocks[other][partition]
        _descend(*forward.read(), rows[0], rows[1], turn % 2, phase)
        backward = backward._replace(lower=backward.upper, upper=backward.lower)
        _descend(*backward.read(), rows[0], rows[1], 1 - turn % 2, phase)

    # Stratified SGD (Gemulla et al. 2011). Blocks of different partitions share no row, so threads
    # work on them at once, and the result doesn't depend on their number.
    with ThreadPoolExecutor(min(PARTITIONS, usable_cores())) as pool:
        for turn in range(2 * int(np.ceil(share * passes / 2))):
            for shift in random.permutation(PARTITIONS).tolist():
                list(pool.map(partial(descend, turn, shift), range(PARTITIONS)))


@approximate_kernel
def _descend(
    words: Ints,
    contexts: Ints,
    targets: Floats,
    importances: Floats,
    ours: Floats,
    theirs: Floats,
    first: int,
    phase: Any,
) -> None:
    """Of every other cell, a systematic sample in proportion to importance gets a whole step."""
    size, rate = np.uint64(ours.shape[1] - 1), np.float32(_LEARNING_RATE)
    chosen, count, due = np.empty(len(targets) // 2 + 1, np.uint32), 0, phase
    for cell in range(first, len(targets), 2):
        due += importances[cell]
        is_due = due >= 1
        chosen[count] = cell
        count, due = count + is_due, due - is_due
    for at in range(count):
        cell, later = chosen[at], chosen[min(at + _AHEAD, count - 1)]
        for k in range(0, ours.shape[1], _FLOATS_A_LINE):
            prefetch(ours, words[later] * ours.shape[1] + k)
            prefetch(theirs, contexts[later] * ours.shape[1] + k)
        word, context = np.uint32(words[cell]), np.uint32(contexts[cell])
        error, word_square, context_square = -targets[cell], np.float32(1), np.float32(1)
        for k in range(size):
            error += ours[word, k] * theirs[context, k]
            word_square += ours[word, k] * ours[word, k]
            context_square += theirs[context, k] * theirs[context, k]
        ours[word, size] += error * error * context_square / np.float32(size)
        theirs[context, size] += error * error * word_square / np.float32(size)
        word_step = rate * error / np.sqrt(ours[word, size])
        context_step = rate * error / np.sqrt(theirs[context, size])
        for k in range(size):
            before, beside = ours[word, k], theirs[context, k]
            ours[word, k] = before - word_step * beside
            theirs[context, k] = beside - context_step * before
