"""GloVe vectors (Pennington, Socher and Manning 2014) from weighted co-occurrence counts."""

import numpy as np

from setphrase.corpus.arrays import Floats, Ints
from setphrase.corpus.compiled import approximate_kernel

_X_MAX, _ALPHA, _LEARNING_RATE = 10.0, 0.75, 0.1


def train_glove(
    firsts: Ints, seconds: Ints, weights: Floats, *, words: int, dimensions: int, passes: int = 15
) -> Floats:
    """Minimise Σ f(X) (w·w̃ + b + b̃ - log X)², where f(X) = min(1, X / x_max)^α.

    The pairs are directed and X sums both directions. A word's vector is w + w̃.
    """
    lower, upper = np.minimum(firsts, seconds), np.maximum(firsts, seconds)
    keys, cells = np.unique(lower.astype(np.int64) * words + upper, return_inverse=True)
    random = np.random.default_rng(0)
    order = random.permutation(len(keys))
    keys, totals = keys[order], np.bincount(cells, weights)[order].astype(np.float32)
    # A row is a vector, its bias and AdaGrad's running sum. Context rows follow the words' rows.
    rows = ((random.random((2 * words, dimensions + 2)) - 0.5) / dimensions).astype(np.float32)
    rows[:, -1] = 1
    cell_words = np.column_stack(np.divmod(keys, words)).astype(np.int32)
    for _ in range(passes):
        _descend(cell_words, np.log(totals), np.minimum(1, totals / _X_MAX) ** _ALPHA, rows)
    return rows[:words, :dimensions] + rows[words:, :dimensions]


@approximate_kernel
def _descend(cell_words: Ints, logs: Floats, importances: Floats, rows: Floats) -> None:
    words, size = len(rows) // 2, rows.shape[1] - 2
    for cell in range(len(logs)):
        for side in range(2):
            word, context = rows[cell_words[cell, side]], rows[words + cell_words[cell, 1 - side]]
            error = word[size] + context[size] - logs[cell]
            word_square = context_square = np.float32(1)
            for k in range(size):
                error += word[k] * context[k]
                word_square += word[k] * word[k]
                context_square += context[k] * context[k]
            error *= importances[cell]
            word[size + 1] += error * error * context_square / size
            context[size + 1] += error * error * word_square / size
            word_step = np.float32(_LEARNING_RATE * error / np.sqrt(word[size + 1]))
            context_step = np.float32(_LEARNING_RATE * error / np.sqrt(context[size + 1]))
            for k in range(size):
                word[k], context[k] = (
                    word[k] - word_step * context[k],
                    context[k] - context_step * word[k],
                )
            word[size] -= word_step
            context[size] -= context_step
